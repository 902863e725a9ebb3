#pragma once

#include <twill/algorithms/kronecker/detail/fibre_transfer.hpp>
#include <twill/algorithms/kronecker/detail/prefetcher.hpp>
#include <twill/core/tile.hpp>

// A step multiplies one axis of a tile. It reads that axis's rows from consecutive slots, a panel, and writes them
// where the next step's panels need them.
namespace twill::detail::kronecker {

/// The rows whose sums fit in registers. A wide team leaves its sums 64 bytes for each lane, so that four teams fit.
template <class T>
inline constexpr int most_step_height = Machine::team_width > 1 ? smaller(6, 32 / sizeof(T))
                                        : is_complex<T>         ? 4
                                                                : 6;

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

/// Blocks of fibres that lie side by side, in scratch memory or in the tensor.
template <class T>
struct TileRows {
  T* data;
  Index block_stride;
  Index pitch;

  KOKKOS_FORCEINLINE_FUNCTION T* at(int block, int row) const { return data + block * block_stride + row * pitch; }
};

template <class T>
struct StepWork {
  using Block = FibreBlock<T>;
  using Entries = InterleavedPack<T>;

  Block shape;
  /// A single lane takes a copy, which its stores cannot alias. A wide team has no registers to spare for one.
  std::conditional_t<(Machine::team_width > 1), const TileStep<T>&, TileStep<T>> step;
  int blocks;
  T* input;
  /// If there is a source, each panel is first copied from it to the start of `input`, which stays in the first cache.
  TileRows<const T> source;
  const int* source_rows;
  TileRows<T> output;
  Blend<T> blend;
  /// Only a step that writes the tensor does.
  bool blends;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team, Prefetchers& prefetcher) const {
    if (step.height == 0) return sparse(team, prefetcher);
    if (step.height == 2) return dense<2>(team, prefetcher);
    if constexpr (most_step_height<T> >= 6) {
      if (step.height == 5) return dense<5>(team, prefetcher);
      if (step.height == 6) return dense<6>(team, prefetcher);
    }
    if constexpr (most_step_height<T> >= 4) dense<4>(team, prefetcher);
  }

  /// Calls body(the panel's first row, where its first result goes, item, thread) for `items` items of every panel.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_panels([[maybe_unused]] const Tile& team,
                                              [[maybe_unused]] Prefetchers& prefetcher, int items,
                                              const Body& body) const {
    const auto slots_of = [&](int block, int panel) {
      return input + shape.pitch() * (block * step.panels + panel) * step.columns;
    };
    // Two schedules: many lanes share out all the items, and a single one goes panel by panel, in its first cache.
    if constexpr (Machine::team_width > 1) {
      team.for_each(blocks * step.panels * items * shape.threads(), [&](int lane) {
        const int number = lane >> shape.shift();
        const int block = number / items / step.panels;
        const int panel = number / items % step.panels;
        body(slots_of(block, panel), output.at(block, step.first_slots[panel]), number % items,
             lane - number * shape.threads());
      });
    } else {
      for (int panel = 0; panel < step.panels; ++panel) {
        for (int block = 0; block < blocks; ++block) {
          const T* const rows = source.data != nullptr ? fetched(block, panel) : slots_of(block, panel);
          T* const result = output.at(block, step.first_slots[panel]);
          for (int item = 0; item < items; ++item) body(rows, result, item, 0);
          prefetcher.take_turns();
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION const T* fetched(int block, int panel) const {
    for (int j = 0; j < step.columns; ++j) {
      const T* const row = source.at(block, source_rows[panel * step.columns + j]);
      TWILL_UNROLL
      for (int pack = 0; pack < Block::packs; ++pack) {
        Entries::load(row + pack * Block::width).store(input + j * shape.pitch() + pack * Block::width);
      }
    }
    return input;
  }

  template <int Height>
  KOKKOS_FORCEINLINE_FUNCTION void add_column(Entries (&sums)[Height][Block::packs], const T* factor, const T* row,
                                              int thread) const {
    Entries entries[Block::packs];
    TWILL_UNROLL
    for (int pack = 0; pack < Block::packs; ++pack) {
      entries[pack] = Entries::load_once(row + shape.first_fibre(thread, pack));
    }
    TWILL_UNROLL
    for (int i = 0; i < Height; ++i) {
      TWILL_UNROLL
      for (int pack = 0; pack < Block::packs; ++pack) add_multiple(sums[i][pack], factor[i], entries[pack]);
    }
  }

  template <int Height>
  TWILL_HOT_FUNCTION void dense(const Tile& team, Prefetchers& shared_prefetcher) const {
    constexpr int per_tick = columns_per_tick;
    Prefetchers prefetcher = shared_prefetcher;
    const int groups = (step.rows + Height - 1) / Height;
    // These groups' rows are stored without a test for each. In a wide team, a second path would cost too many
    // registers.
    const int plain_groups = overwrites() ? step.rows / Height : 0;
    const Index row_step = output.pitch * step.slot_step;
    for_panels(team, prefetcher, groups, [&](const T* row, T* result, int group, int thread) {
      const T* factor = step.values + group * Height * step.columns;
      Entries sums[Height][Block::packs] = {};
      int left = step.columns;
      for (; left >= per_tick; left -= per_tick) {
        prefetcher.current.tick();
        TWILL_UNROLL
        for (int j = 0; j < per_tick; ++j, factor += Height, row += shape.pitch())
          add_column(sums, factor, row, thread);
      }
      for (; per_tick > 1 && left > 0; --left, factor += Height, row += shape.pitch()) {
        prefetcher.current.tick();
        add_column(sums, factor, row, thread);
      }
      T* const first_row = result + row_step * group * Height;
      if (Machine::team_width == 1 && group < plain_groups) {
        TWILL_UNROLL
        for (int i = 0; i < Height; ++i) put_row(Overwrite<T>(), sums[i], first_row + i * row_step, thread);
        return;
      }
      TWILL_UNROLL
      for (int i = 0; i < Height; ++i) {
        if (group * Height + i < step.rows) store_row(sums[i], first_row + i * row_step, thread);
      }
    });
    shared_prefetcher = prefetcher;
  }

  KOKKOS_INLINE_FUNCTION void sparse(const Tile& team, Prefetchers& shared_prefetcher) const {
    Prefetchers prefetcher = shared_prefetcher;
    for_panels(team, prefetcher, step.rows, [&](const T* panel, T* result, int i, int thread) {
      Entries sums[Block::packs] = {};
      TWILL_UNROLL
      for (int pack = 0; pack < Block::packs; ++pack) prefetcher.current.tick();
      for (int k = step.row_starts[i]; k < step.row_starts[i + 1]; ++k) {
        const T* const row = panel + shape.pitch() * step.column_indices[k];
        TWILL_UNROLL
        for (int pack = 0; pack < Block::packs; ++pack) {
          add_multiple(sums[pack], step.values[k], Entries::load(row + shape.first_fibre(thread, pack)));
        }
      }
      store_row(sums, result + output.pitch * i * step.slot_step, thread);
    });
    shared_prefetcher = prefetcher;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool overwrites() const { return !blends || (blend.alpha == T(1) && blend.beta == T(0)); }

  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void put_row(const Put& put, const Entries (&sums)[Block::packs], T* row,
                                           int thread) const {
    TWILL_UNROLL
    for (int pack = 0; pack < Block::packs; ++pack) put(row + shape.first_fibre(thread, pack), sums[pack]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_row(const Entries (&sums)[Block::packs], T* row, int thread) const {
    overwrites() ? put_row(Overwrite<T>(), sums, row, thread) : put_row(blend, sums, row, thread);
  }
};

}  // namespace twill::detail::kronecker
