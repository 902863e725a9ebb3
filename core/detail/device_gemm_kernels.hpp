#pragma once

#include <twill/core/detail/scalar.hpp>
#include <twill/core/lanes.hpp>

// C(i, j) ← α·Σₗ X(i, l)·Y(j, l) + β·C(i, j), with l below the depth. A warp keeps a small block of sums in registers,
// and its lanes run along i or along l, whichever lies together in memory. Neighbouring warps share their rows of X
// through the cache. When C is too small to fill the device, the depth is cut into slices, whose sums a last kernel
// adds in a fixed order.
namespace twill::detail {

/// X or Y.
template <class T>
struct GemmFactor {
  const T* data;
  Index rows;
  Index row_step;
  Index depth_step;
  bool conjugates;

  /// Beyond the end it gives the last row again, so that loops need no mask.
  KOKKOS_FORCEINLINE_FUNCTION const T* row(Index i) const { return data + smaller(i, rows - 1) * row_step; }

  KOKKOS_FORCEINLINE_FUNCTION T at(const T* start, Index l) const {
    const T value = start[l * depth_step];
    return is_complex<T> && conjugates ? conjugate(value) : value;
  }
};

template <class T>
struct GemmWork {
  GemmFactor<T> x;
  GemmFactor<T> y;
  Index depth;
  T alpha;
  T beta;
  T* c;
  Index c_row_step;
  Index c_column_step;
  Index slice_depth = depth;
  /// A matrix like C for each slice, if there are several.
  T* slice_sums = nullptr;

  /// The same product as Cᵀ = Y·Xᵀ.
  GemmWork transposed() const { return {y, x, depth, alpha, beta, c, c_column_step, c_row_step}; }

  KOKKOS_FORCEINLINE_FUNCTION void update(Index i, Index j, const T& sum) const {
    T& entry = c[i * c_row_step + j * c_column_step];
    entry = beta == T(0) ? alpha * sum : alpha * sum + beta * entry;
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(Index i, Index j, Index slice, const T& sum) const {
    if (i >= x.rows || j >= y.rows) return;
    if (slice_sums == nullptr) return update(i, j, sum);
    slice_sums[i + x.rows * (j + y.rows * slice)] = sum;
  }
};

/// Memory bounds a product with one column, whose warps must leave registers for others. With these rows
/// nvcc then spills none.
template <class T, int Columns>
inline constexpr int gemm_block_rows = Columns > 1 || sizeof(T) == 8 ? 4 : (sizeof(T) < 8 ? 2 : 1);

template <class T, int Columns>
struct alignas(16) GemmSums {
  T of[gemm_block_rows<T, Columns>][Columns] = {};

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const GemmSums& other) {
    TWILL_UNROLL
    for (int i = 0; i < gemm_block_rows<T, Columns>; ++i) {
      TWILL_UNROLL
      for (int j = 0; j < Columns; ++j) of[i][j] += other.of[i][j];
    }
  }
};

/// A few entries of C: rows `spacing` apart, and neighbouring columns.
template <class T, int Columns>
class GemmBlock {
 public:
  KOKKOS_FORCEINLINE_FUNCTION GemmBlock(const GemmWork<T>& work, Index first_row, Index spacing, Index first_column)
      : work_(work), first_row_(first_row), spacing_(spacing), first_column_(first_column) {
    TWILL_UNROLL
    for (int i = 0; i < gemm_block_rows<T, Columns>; ++i) x_[i] = work.x.row(first_row + i * spacing);
    TWILL_UNROLL
    for (int j = 0; j < Columns; ++j) y_[j] = work.y.row(first_column + j);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_term(Index l, GemmSums<T, Columns>& sums) const {
    T x[gemm_block_rows<T, Columns>];
    TWILL_UNROLL
    for (int i = 0; i < gemm_block_rows<T, Columns>; ++i) x[i] = work_.x.at(x_[i], l);
    TWILL_UNROLL
    for (int j = 0; j < Columns; ++j) {
      const T y = work_.y.at(y_[j], l);
      TWILL_UNROLL
      for (int i = 0; i < gemm_block_rows<T, Columns>; ++i) sums.of[i][j] += x[i] * y;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(Index slice, const GemmSums<T, Columns>& sums) const {
    TWILL_UNROLL
    for (int j = 0; j < Columns; ++j) {
      TWILL_UNROLL
      for (int i = 0; i < gemm_block_rows<T, Columns>; ++i) {
        work_.deliver(first_row_ + i * spacing_, first_column_ + j, slice, sums.of[i][j]);
      }
    }
  }

 private:
  const GemmWork<T>& work_;
  Index first_row_;
  Index spacing_;
  Index first_column_;
  const T* x_[gemm_block_rows<T, Columns>];
  const T* y_[Columns];
};

enum class LanesAlong { rows, depth };

/// An item is a slice of a tile of C. Along the rows each lane has a block of it, and along the depth they share one.
template <class T, LanesAlong Along, int Columns>
struct GemmTiles {
  static constexpr bool is_memory_bound = Columns == 1;
  GemmWork<T> work;
  /// The lanes that have blocks of their own.
  Index spacing;

  KOKKOS_INLINE_FUNCTION Index row_tiles() const {
    return divide_up(work.x.rows, gemm_block_rows<T, Columns> * spacing);
  }
  KOKKOS_INLINE_FUNCTION Index column_tiles() const { return divide_up(work.y.rows, Columns); }

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<Real<T>>& lanes, Index item) const {
    const Index first_column = item % column_tiles() * Columns;
    const Index first_row = item / column_tiles() % row_tiles() * gemm_block_rows<T, Columns> * spacing;
    const Index slice = item / column_tiles() / row_tiles();
    const Index first = slice * work.slice_depth;
    const Index end = smaller(work.depth, first + work.slice_depth);
    if constexpr (Along == LanesAlong::rows) {
      lanes.for_each(spacing, [&](Index lane) {
        const GemmBlock<T, Columns> block(work, first_row + lane, spacing, first_column);
        GemmSums<T, Columns> sums;
        for (Index l = first; l < end; ++l) block.add_term(l, sums);
        block.deliver(slice, sums);
      });
    } else {
      const GemmBlock<T, Columns> block(work, first_row, 1, first_column);
      const auto sums = lanes.template sum<GemmSums<T, Columns>>(
          end - first, [&](Index l, GemmSums<T, Columns>& own) { block.add_term(first + l, own); });
      lanes.once([&] { block.deliver(slice, sums); });
    }
  }
};

/// An item is an entry of C.
template <class T>
struct AddGemmSlices {
  GemmWork<T> work;
  Index slices;

  KOKKOS_INLINE_FUNCTION void operator()(Index entry) const {
    T sum = 0;
    for (Index slice = 0; slice < slices; ++slice) sum += work.slice_sums[entry + work.x.rows * work.y.rows * slice];
    work.update(entry % work.x.rows, entry / work.x.rows, sum);
  }
};

}  // namespace twill::detail
