#pragma once

#include <twill/algorithms/data/detail/distributed_view.hpp>
#include <twill/algorithms/data/triangle.hpp>

namespace twill::detail {

/// Which entries of a rank's stored array lie in a triangle. The diagonal starts at the matrix's first entry.
struct TriangleMask {
  BlockCyclic rows;
  BlockCyclic columns;
  int my_row;
  int my_column;
  bool is_lower;
  /// Where a part of the array starts.
  Index first_row = 0;
  Index first_column = 0;

  /// How many rows of local column j lie above the diagonal, and how many above or on it.
  KOKKOS_INLINE_FUNCTION Index above(Index j) const { return rows_before(global_column(j)); }
  KOKKOS_INLINE_FUNCTION Index through(Index j) const { return rows_before(global_column(j) + 1); }

  KOKKOS_INLINE_FUNCTION Index global_column(Index j) const { return columns.to_global(first_column + j, my_column); }
  KOKKOS_INLINE_FUNCTION Index rows_before(Index global) const {
    return rows.count_below(smaller(global, rows.size), my_row) - first_row;
  }

  TriangleMask from(Index row, Index column) const {
    return {rows, columns, my_row, my_column, is_lower, first_row + row, first_column + column};
  }
};

/// For view.local.stored.
template <class T>
TriangleMask mask_of(const DistributedView<T>& view, Triangle triangle) {
  if (view.local.op.transpose) return mask_of(view.transposed(), opposite(triangle));
  const Placement& at = view.placement;
  return {at.rows, at.columns, at.my_row, at.my_column, triangle == Triangle::lower};
}

template <class T>
TriangleMask mask_of(const Matrix<T>& matrix, Triangle triangle) {
  return mask_of(view_of(matrix, matrix.grid().communicator()), triangle);
}

/// For a square matrix that this rank holds whole.
inline TriangleMask whole_mask(Index order, Triangle triangle) {
  return {{order}, {order}, 0, 0, triangle == Triangle::lower};
}

/// How many columns to take at a time along a diagonal, for a product of this inner size. Half of such a strip's square
/// is wasted, so it is only as wide as repays a launch.
Index diagonal_strip(Index depth);

/// What becomes of the diagonal.
enum class OnDiagonal { as_the_rest, real_part, half_real_part, untouched, one };

/// to ← keep·to + from within the triangle, where an empty `from` counts as 0. With keep = 0, `to` is not read.
template <class T>
void combine_triangle(const LocalMatrix<T>& to, const TriangleMask& mask, NotDeduced<T> keep,
                      const NotDeduced<LocalMatrix<const T>>& from = {}, OnDiagonal diagonal = OnDiagonal::as_the_rest);

/// Makes a triangular matrix of it, with a diagonal of ones if it `is_unit`.
template <class T>
void clear_outside(const LocalMatrix<T>& matrix, TriangleMask mask, bool is_unit = false) {
  mask.is_lower = !mask.is_lower;
  combine_triangle(matrix, mask, 0, {}, is_unit ? OnDiagonal::one : OnDiagonal::untouched);
}

}  // namespace twill::detail
