#pragma once

#include <twill/algorithms/kronecker/detail/fibre_transfer.hpp>
#include <twill/algorithms/kronecker/detail/pass.hpp>

// A tile is some blocks of fibres in scratch memory, a row to a slot. Each step multiplies one axis, whose rows lie in
// consecutive slots, a panel, and writes them where the next step's panels need them.
namespace twill::detail {

template <class T>
struct TileStep {
  int rows;
  int columns;
  /// For each block.
  int panels;
  /// The rows of a dense factor that are summed together; 0 for a sparse one.
  int height;
  /// Dense: [rows / height][columns][height], padded with zeros.
  const T* values;
  const int* row_starts;
  const int* column_indices;
  /// Row i of a panel's result goes to first_slots[panel] + i·slot_step.
  const int* first_slots;
  int slot_step;
};

/// Fetches the memory of some fibres into a CPU's cache, a few lines at a time.
class Lookahead {
 public:
  Lookahead() = default;

  template <class T>
  KOKKOS_INLINE_FUNCTION Lookahead(const Fibres<T>& tensor, Index count, int portions) {
    if (count <= 0) return;
    const bool by_rows = tensor.inner >= count && tensor.inner > 1;
    const Index entries = by_rows ? smaller(count, tensor.side_by_side(0)) : count * tensor.rows;
    row_ = reinterpret_cast<std::uintptr_t>(tensor.start(0));
    stride_ = tensor.inner * sizeof(T);
    row_lines_ = static_cast<int>(divide_up(row_ % cache_line_bytes + entries * sizeof(T), cache_line_bytes));
    lines_left_ = row_lines_ * static_cast<int>(by_rows ? tensor.rows : 1);
    portion_ = static_cast<int>(divide_up(lines_left_, portions));
  }

  KOKKOS_FORCEINLINE_FUNCTION void fetch_portion() {
    const int lines = portion_ < lines_left_ ? portion_ : lines_left_;
    lines_left_ -= lines;
    for (int i = 0; i < lines; ++i) {
      prefetch(row_ + static_cast<std::uintptr_t>(line_) * cache_line_bytes);
      if (++line_ < row_lines_) continue;
      line_ = 0;
      row_ += stride_;
    }
  }

 private:
  std::uintptr_t row_ = 0;
  std::uintptr_t stride_ = 0;
  int row_lines_ = 0;
  int line_ = 0;
  int lines_left_ = 0;
  int portion_ = 0;
};

template <class T>
struct TileKernel {
  using Block = FibreBlock<T>;
  using Entries = EntryPack<T>;
  static constexpr Index pitch = Block::pitch;

  FibreProduct<T> product;
  TileStep<T> steps[most_tile_steps];
  int step_count;
  /// The slot, within its block, of each row of the input. The output's rows are in order.
  const int* input_slots;
  int blocks;
  /// Of one of the two buffers.
  int slots;
  /// Calls of the innermost kernel for each block.
  int portions;

  KOKKOS_INLINE_FUNCTION Index tile_fibres() const { return Index{blocks} * Block::fibres; }
  KOKKOS_INLINE_FUNCTION std::size_t buffer_bytes() const { return 2 * pitch * slots * sizeof(T); }

  struct Lookaheads {
    Lookahead input;
    Lookahead output;

    KOKKOS_FORCEINLINE_FUNCTION void fetch_portion() {
      if constexpr (!gpu_shaped) {
        input.fetch_portion();
        output.fetch_portion();
      }
    }
  };

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Index first = team.league_rank() * tile_fibres();
    const int fibres = static_cast<int>(smaller(tile_fibres(), product.count - first));
    const int used_blocks = static_cast<int>(divide_up(fibres, Block::fibres));
    T* input =
        static_cast<T*>(team.team_scratch(Tiles::scratch_level).get_shmem_aligned(buffer_bytes(), cache_line_bytes));
    T* output = input + pitch * slots;

    load(team, first, fibres, input);
    Lookaheads lookaheads;
    if constexpr (!gpu_shaped) lookaheads = lookaheads_for(first, fibres, used_blocks * portions);
    for (int i = 0; i < step_count; ++i) {
      team.team_barrier();
      take_step(team, steps[i], used_blocks * steps[i].panels, input, output, lookaheads);
      T* const result = output;
      output = input;
      input = result;
    }
    team.team_barrier();
    const Index rows = product.to.rows;
    const T* const result = input;
    transfer_fibres(
        team, product.to.from(first), fibres, static_cast<int>(rows),
        [=](int block, int row) { return result + (block * rows + row) * pitch; },
        Blend<T>{product.alpha, product.beta});
  }

  KOKKOS_INLINE_FUNCTION void load(const Team& team, Index first, int fibres, T* tile) const {
    const int rows = static_cast<int>(product.from.rows);
    const int* const slot_of = input_slots;
    const auto row_of = [=](int block, int row) { return tile + (block * rows + slot_of[row]) * pitch; };
    transfer_fibres(team, product.from.from(first), fibres, rows, row_of, Overwrite<T>());
    // What else lay there could be subnormal, and slow.
    if (const int used = fibres % Block::fibres; used != 0) {
      for_box_in_team(team, 1, rows, Block::fibres - used,
                      [&](int, int row, int lane) { row_of(fibres / Block::fibres, row)[used + lane] = 0; });
    }
  }

  /// A CPU thread takes consecutive tiles.
  KOKKOS_INLINE_FUNCTION Lookaheads lookaheads_for(Index first, int fibres, int tile_portions) const {
    const bool has_upcoming = product.upcoming.data != nullptr;
    const Index next = has_upcoming ? first : first + fibres;
    const Index next_count = smaller(tile_fibres(), (has_upcoming ? product.upcoming_count : product.count) - next);
    return {{(has_upcoming ? product.upcoming : product.from).from(next), next_count, tile_portions},
            {product.to.from(first), product.to.data == product.from.data ? 0 : fibres, tile_portions}};
  }

  KOKKOS_INLINE_FUNCTION static void take_step(const Team& team, const TileStep<T>& step, int panels, const T* input,
                                               T* output, Lookaheads& lookaheads) {
    if (step.height == 0) return sparse_step(team, step, panels, input, output, lookaheads);
    if (step.height == 2) return dense_step<2>(team, step, panels, input, output, lookaheads);
    // Complex numbers need more registers.
    if constexpr (!is_complex<T>) {
      if (step.height == 5) return dense_step<5>(team, step, panels, input, output, lookaheads);
      if (step.height == 6) return dense_step<6>(team, step, panels, input, output, lookaheads);
    }
    dense_step<4>(team, step, panels, input, output, lookaheads);
  }

  template <int Height>
  KOKKOS_INLINE_FUNCTION static void dense_step(const Team& team, const TileStep<T> step, int panels, const T* input,
                                                T* output, Lookaheads& lookaheads) {
    const int groups = (step.rows + Height - 1) / Height;
    for_box_in_team(team, panels, groups, Block::threads, [&](int panel, int group, int thread) {
      lookaheads.fetch_portion();
      const T* factor = step.values + group * Height * step.columns;
      const T* row = input + pitch * panel * step.columns;
      Entries sums[Height][Block::packs] = {};
      for (int j = 0; j < step.columns; ++j, factor += Height, row += pitch) {
        Entries entries[Block::packs];
        TWILL_UNROLL
        for (int pack = 0; pack < Block::packs; ++pack)
          entries[pack] = Entries::load(row + Block::first_fibre(thread, pack));
        TWILL_UNROLL
        for (int i = 0; i < Height; ++i) {
          TWILL_UNROLL
          for (int pack = 0; pack < Block::packs; ++pack) add_multiple(sums[i][pack], factor[i], entries[pack]);
        }
      }
      T* const result = output + pitch * (step.first_slots[panel] + group * Height * step.slot_step);
      TWILL_UNROLL
      for (int i = 0; i < Height; ++i) {
        if (group * Height + i < step.rows) store_row(sums[i], result + pitch * i * step.slot_step, thread);
      }
    });
  }

  KOKKOS_INLINE_FUNCTION static void sparse_step(const Team& team, const TileStep<T> step, int panels, const T* input,
                                                 T* output, Lookaheads& lookaheads) {
    for_box_in_team(team, panels, step.rows, Block::threads, [&](int panel, int i, int thread) {
      lookaheads.fetch_portion();
      Entries sums[Block::packs] = {};
      for (int k = step.row_starts[i]; k < step.row_starts[i + 1]; ++k) {
        const T* const row = input + pitch * (panel * step.columns + step.column_indices[k]);
        TWILL_UNROLL
        for (int pack = 0; pack < Block::packs; ++pack) {
          add_multiple(sums[pack], step.values[k], Entries::load(row + Block::first_fibre(thread, pack)));
        }
      }
      store_row(sums, output + pitch * (step.first_slots[panel] + i * step.slot_step), thread);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void store_row(const Entries (&sums)[Block::packs], T* row, int thread) {
    TWILL_UNROLL
    for (int pack = 0; pack < Block::packs; ++pack) sums[pack].store(row + Block::first_fibre(thread, pack));
  }
};

}  // namespace twill::detail
