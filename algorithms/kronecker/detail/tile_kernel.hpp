#pragma once

#include <twill/algorithms/kronecker/detail/pass.hpp>
#include <twill/algorithms/kronecker/detail/tile_step.hpp>
#include <twill/core/tile.hpp>

namespace twill::detail::kronecker {

/// A tile is some blocks of fibres in scratch memory, a row to a slot, and takes a step for each factor.
template <class T>
struct TileKernel {
  using Block = FibreBlock<T>;
  /// Arithmetic bounds it in complex double.
  static constexpr bool is_memory_bound = sizeof(T) <= 8;

  FibreProduct<T> product;
  Block shape;
  const TileStep<T>* steps;
  int step_count;
  /// The slot, within its block, of each row of the input, and the reverse. The output's rows are in order.
  const int* input_slots;
  const int* input_rows;
  int blocks;
  /// Of one of the two buffers.
  int slots;
  /// How often a Prefetcher ticks for each block.
  int ticks;

  KOKKOS_INLINE_FUNCTION Index tile_fibres() const { return Index{blocks} * shape.fibres(); }
  KOKKOS_INLINE_FUNCTION Index scratch_entries() const { return Index{2} * shape.pitch() * slots; }

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    const ScratchIndex pitch = shape.pitch();
    const Index first = team.index() * tile_fibres();
    const int fibres = static_cast<int>(smaller(tile_fibres(), product.count - first));
    const int used_blocks = static_cast<int>(divide_up(fibres, shape.fibres()));
    T* const scratch = team.scratch<T>(scratch_entries());
    const auto input_of = [&](int step) { return scratch + step % 2 * pitch * slots; };

    // Where whole blocks lie side by side in the tensor, the first step can read it and the last can write it.
    const auto has_whole_blocks = [&](const auto& tensor) {
      return fibres % shape.fibres() == 0 && tensor.side_by_side(first) >= fibres;
    };
    const bool reads_tensor = Machine::team_width == 1 && product.ring.count == 1 && has_whole_blocks(product.from);
    // A step's lanes would write a narrow block in pieces too short for memory.
    const bool writes_tensor = shape.fibres() >= Block{}.fibres() && has_whole_blocks(product.to);
    if (!reads_tensor) load(team, first, fibres, input_of(0));
    Prefetchers prefetcher;
    if constexpr (Machine::prefetches) prefetcher = prefetchers_after(first, fibres, Index{used_blocks} * ticks);

    for (int i = 0; i < step_count; ++i) {
      const TileStep<T>& step = steps[i];
      StepWork<T> work{shape,
                       step,
                       used_blocks,
                       input_of(i),
                       {},
                       input_rows,
                       {input_of(i + 1), Index{pitch} * step.panels * step.rows, pitch},
                       {product.alpha, product.beta},
                       false};
      if (i == 0 && reads_tensor) work.source = {product.from.start(first), shape.fibres(), product.from.inner};
      if (i + 1 == step_count && writes_tensor) {
        work.output = {product.to.start(first), shape.fibres(), product.to.inner};
        work.blends = true;
      }
      team.barrier();
      work(team, prefetcher);
    }
    team.barrier();
    if (!writes_tensor) store(team, first, fibres, input_of(step_count));
  }

  TWILL_HOT_FUNCTION void load(const Tile& team, Index first, int fibres, T* tile) const {
    const RingBlocks<T>& ring = product.ring;
    const int rows_each = static_cast<int>(product.from.rows);
    const int rows = rows_each * ring.count;
    for (int place = 0; place < ring.count; ++place) {
      const int* const slot_of = input_slots + Index{place} * rows_each;
      const Fibres<const T> tensor =
          place == ring.own ? product.from
                            : Fibres<const T>{ring.others + place * ring.entries, rows_each, product.from.inner};
      transfer_fibres(
          team, shape, tensor.from(first), fibres, rows_each,
          [=, own = shape](int block, int row) { return tile + (block * rows + slot_of[row]) * own.pitch(); },
          Overwrite<T>());
    }
    // What else lay there could be subnormal, and slow.
    if (const int used = fibres % shape.fibres(); used != 0) {
      team.for_each(rows, shape.fibres() - used, [&](int row, int lane) {
        tile[(fibres / shape.fibres() * rows + row) * shape.pitch() + used + lane] = 0;
      });
    }
  }

  TWILL_HOT_FUNCTION void store(const Tile& team, Index first, int fibres, const T* tile) const {
    const auto rows = static_cast<ScratchIndex>(product.to.rows);
    transfer_fibres(
        team, shape, product.to.from(first), fibres, static_cast<int>(rows),
        [=, own = shape](int block, int row) { return tile + (block * rows + row) * own.pitch(); },
        Blend<T>{product.alpha, product.beta});
  }

  /// A CPU thread takes consecutive tiles.
  KOKKOS_INLINE_FUNCTION Prefetchers prefetchers_after(Index first, int fibres, Index tile_ticks) const {
    const bool has_two = product.to.data != product.from.data;
    const auto ahead = [&](const auto& tensor, Index next, Index end) {
      if (next >= end) return Prefetcher(product.from.from(first), 1, tile_ticks);
      return Prefetcher(tensor.from(next), smaller(tile_fibres(), end - next), divide_up(tile_ticks, has_two ? 2 : 1));
    };
    return {product.upcoming.data != nullptr ? ahead(product.upcoming, first, product.upcoming_count)
                                             : ahead(product.from, first + fibres, product.count),
            ahead(product.to, first + fibres, product.count), has_two};
  }
};

}  // namespace twill::detail::kronecker
