#pragma once

#include <twill/algorithms/eigen/detail/band.hpp>
#include <twill/algorithms/eigen/detail/cyclic_triangle.hpp>

// The O(n³) part of the reduction to a band, on one rank's columns U of the triangle: the last panel's update, and then
// the two products U·V and Uᴴ·V that the next panel needs. U has zeros below the diagonal, before and after.
namespace twill::detail::eigen {

/// The same columns, by local row and by local column. Those by row go on with zeros to a whole pack.
template <class T>
struct RowsAndColumns {
  LocalMatrix<T> by_rows;
  LocalMatrix<T> by_columns;
};

/// U ← U − by_rows·by_columnsᴴ in the local columns [first, end). An empty update does nothing.
template <class T>
void update_columns(const CyclicTriangle<T>& triangle, const RowsAndColumns<T>& update, Index first, Index end);

/// The same for all the columns that V has. `terms` gets U·V by row, and Uᴴ·V by column.
template <class T>
void update_and_multiply(const CyclicTriangle<T>& triangle, const RowsAndColumns<T>& update, const RowsAndColumns<T>& v,
                         const RowsAndColumns<T>& terms, Workspace& pool);

}  // namespace twill::detail::eigen
