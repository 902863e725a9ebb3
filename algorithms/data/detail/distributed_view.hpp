#pragma once

#include <twill/algorithms/data/detail/placement.hpp>
#include <twill/algorithms/data/operand.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/workspace.hpp>

namespace twill::detail {

/// The local matrix op(stored). Transposing it is free, so each algorithm is written for one orientation only.
template <class T>
struct Oriented {
  LocalMatrix<T> stored;
  Op op;
  /// Set when `stored` is borrowed from a workspace.
  Lease lease;

  Index rows() const { return op.transpose ? column_count(stored) : row_count(stored); }
  Index columns() const { return op.transpose ? row_count(stored) : column_count(stored); }

  Oriented transposed() const { return {stored, {!op.transpose, op.conjugate}, lease}; }
  Oriented<const T> read_only() const { return {stored, op, lease}; }

  Oriented window(Index first_row, Index first_column, Index height, Index width) const {
    if (op.transpose) return transposed().window(first_column, first_row, width, height).transposed();
    return {part(stored, first_row, first_column, height, width), op, lease};
  }
};

/// Contiguous, with unspecified entries.
template <class T>
Oriented<T> borrow(Workspace& pool, Index rows, Index columns, bool stored_transposed = false) {
  const BorrowedMatrix<T> memory = stored_transposed ? pool.take<T>(columns, rows) : pool.take<T>(rows, columns);
  return {memory.view, {stored_transposed, false}, memory.lease};
}

/// A distributed matrix as the algorithms see it: `placement` describes the matrix after its op.
template <class T>
struct DistributedView {
  Placement placement;
  Oriented<T> local;

  Index rows() const { return placement.rows.size; }
  Index columns() const { return placement.columns.size; }

  DistributedView transposed() const { return {placement.transposed(), local.transposed()}; }
  DistributedView adjoint() const {
    DistributedView result = transposed();
    result.local.op.conjugate = is_complex<T> && !local.op.conjugate;
    return result;
  }
  DistributedView<const T> read_only() const { return {placement, local.read_only()}; }

  DistributedView window(Index first_row, Index first_column, Index height, Index width) const {
    const Placement& whole = placement;
    const Placement part =
        whole.with_axes(whole.rows.window(first_row, height), whole.columns.window(first_column, width));
    if (!whole.includes_me()) return {part, local};
    return {part, local.window(whole.rows.count_below(first_row, whole.my_row),
                               whole.columns.count_below(first_column, whole.my_column), part.local_rows(),
                               part.local_columns())};
  }

  DistributedView column_window(Index first, Index count) const { return window(0, first, rows(), count); }
};

template <class T>
DistributedView<T> borrow(Workspace& pool, const Placement& placement, bool stored_transposed = false) {
  return {placement, borrow<T>(pool, placement.local_rows(), placement.local_columns(), stored_transposed)};
}

template <class T>
DistributedView<T> view_of(const Matrix<T>& matrix, const Communicator& communicator) {
  return {placement_on(matrix.grid(), matrix.row_map(), matrix.column_map(), communicator),
          {matrix.local(), {}, nullptr}};
}

template <class T>
DistributedView<const T> view_of(const Operand<T>& operand, const Communicator& communicator) {
  DistributedView<const T> spread = view_of(operand.matrix(), communicator);
  spread.local.op.conjugate = operand.is_conjugated();
  return operand.is_transposed() ? spread.transposed() : spread;
}

}  // namespace twill::detail
