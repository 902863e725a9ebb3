#pragma once

#include <twill/algorithms/kronecker/detail/fibres.hpp>
#include <twill/core/tile.hpp>

// How a team moves fibres between a tensor and rows in which they lie side by side.
namespace twill::detail::kronecker {

template <class T>
struct Overwrite {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(T* to, const InterleavedPack<T>& values) const { values.store(to); }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(T* to, const T& value) const { write_at(to, value); }
};

template <class T>
struct Blend {
  T alpha;
  T beta;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(T* to, const InterleavedPack<T>& values) const {
    InterleavedPack<T> result = multiple(alpha, values);
    if (beta != T(0)) add_multiple(result, beta, InterleavedPack<T>::load(to));
    result.store(to);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(T* to, const T& value) const {
    write_at(to, beta == T(0) ? alpha * value : alpha * value + beta * read_at(to));
  }
};

/// Reads the tensor if its Entry is const, and else writes it. row_of(block, row) is the other side's address of a
/// block's first fibre, and `put` writes a value.
template <class Entry, class RowOf, class Put>
struct FibreTransfer {
  using T = std::remove_const_t<Entry>;
  using Block = FibreBlock<T>;
  static constexpr bool reads = std::is_const_v<Entry>;
  static constexpr int width = Block::width;

  Block shape;
  Fibres<Entry> tensor;
  int fibres;
  int rows;
  RowOf row_of;
  Put put;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Tile& team) const {
    const auto count = [](int size, int unit) { return static_cast<int>(divide_up(size, unit)); };
    if (tensor.inner == 1) {
      team.for_each(count(fibres, width), count(rows, width),
                    [&](int pack, int square) { move_square(pack * width, square * width); });
    } else if constexpr (Machine::team_width > 1) {
      // Two schedules: neighbouring lanes take neighbouring fibres, and a single one goes block by block in packs.
      const int sharers = count(Machine::team_width, fibres);
      team.for_each(sharers, fibres, [&](int first_row, int fibre) { move_fibre(fibre, first_row, sharers); });
    } else {
      team.for_each(count(fibres, shape.fibres()), [&](int block) { move_block(block); });
    }
  }

  /// Every `step`-th row. It loads several before it stores any, so that their delays overlap.
  KOKKOS_FORCEINLINE_FUNCTION void move_fibre(int fibre, int first_row, int step) const {
    constexpr int together = sizeof(T) > 8 ? 2 : 4;
    Entry* const own = tensor.start(fibre);
    const auto other = [&](int row) { return row_of(shape.block_of(fibre), row) + shape.place_in_block(fibre); };
    for (int row = first_row; row < rows; row += together * step) {
      T values[together] = {};
      TWILL_UNROLL
      for (int k = 0; k < together; ++k) {
        const int at = row + k * step;
        if (at < rows) values[k] = read_at<T>(reads ? own + at * tensor.inner : other(at));
      }
      TWILL_UNROLL
      for (int k = 0; k < together; ++k) {
        const int at = row + k * step;
        if (at >= rows) break;
        if constexpr (reads) {
          put(other(at), values[k]);
        } else {
          put(own + at * tensor.inner, values[k]);
        }
      }
    }
  }

  template <class Other>
  KOKKOS_FORCEINLINE_FUNCTION void move_entry(Entry* own, Other* other) const {
    if constexpr (reads) {
      put(other, read_at(own));
    } else {
      put(own, read_at(other));
    }
  }

  template <class Other>
  KOKKOS_FORCEINLINE_FUNCTION void move_pack(Entry* own, Other* other) const {
    if constexpr (reads) {
      put(other, InterleavedPack<T>::load(own));
    } else {
      put(own, InterleavedPack<T>::load(other));
    }
  }

  /// Each fibre is contiguous, so a square of entries is turned in registers.
  KOKKOS_FORCEINLINE_FUNCTION void move_square(int fibre, int row) const {
    Entry* const corner = tensor.data + (tensor.first + fibre) * tensor.rows + row;
    const auto own = [&](int i) { return corner + i * tensor.rows; };
    const auto other = [&](int i) { return row_of(shape.block_of(fibre), row + i) + shape.place_in_block(fibre); };
    if (fibre + width > fibres || row + width > rows) {
      for (int i = 0; i < smaller(width, fibres - fibre); ++i) {
        for (int j = 0; j < smaller(width, rows - row); ++j) move_entry(own(i) + j, other(j) + i);
      }
      return;
    }
    InterleavedPack<T> square[width];
    TWILL_UNROLL
    for (int i = 0; i < width; ++i) square[i] = InterleavedPack<T>::load(reads ? own(i) : other(i));
    transpose(square);
    TWILL_UNROLL
    for (int i = 0; i < width; ++i) {
      if constexpr (reads) {
        put(other(i), square[i]);
      } else {
        put(own(i), square[i]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void move_block(int block) const {
    const int first = block * shape.fibres();
    const Index inner = tensor.inner;
    const auto lie_together = [&](int fibre, int count) {
      return fibre + count <= fibres && tensor.side_by_side(fibre) >= count;
    };
    if (lie_together(first, shape.fibres())) {
      Entry* const own = tensor.start(first);
      for (int row = 0; row < rows; ++row) {
        auto* const other = row_of(block, row);
        TWILL_UNROLL
        for (int pack = 0; pack < Block::packs; ++pack) {
          move_pack(own + row * inner + pack * width, other + pack * width);
        }
      }
      return;
    }
    for (int pack = 0; pack < Block::packs; ++pack) {
      const int offset = pack * width;
      if (lie_together(first + offset, width)) {
        Entry* const own = tensor.start(first + offset);
        for (int row = 0; row < rows; ++row) move_pack(own + row * inner, row_of(block, row) + offset);
        continue;
      }
      for (int lane = offset; lane < smaller(offset + width, fibres - first); ++lane) {
        Entry* const own = tensor.start(first + lane);
        for (int row = 0; row < rows; ++row) move_entry(own + row * inner, row_of(block, row) + lane);
      }
    }
  }
};

template <class Entry, class RowOf, class Put>
KOKKOS_FORCEINLINE_FUNCTION void transfer_fibres(const Tile& team, const FibreBlock<std::remove_const_t<Entry>>& shape,
                                                 const Fibres<Entry>& tensor, int fibres, int rows, const RowOf& row_of,
                                                 const Put& put) {
  FibreTransfer<Entry, RowOf, Put>{shape, tensor, fibres, rows, row_of, put}(team);
}

}  // namespace twill::detail::kronecker
