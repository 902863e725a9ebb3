#pragma once

#include <twill/algorithms/dense/detail/ordered_panels.hpp>

namespace twill::detail::dense {

/// Overwrites some columns B of a matrix with B·op(M)⁻¹ for a small triangular M, and shares the result as a panel. If
/// one column of the grid owns B, it solves while the others work on. Otherwise each rank solves a slice of its row's
/// rows.
template <class T>
class PanelSolve {
 public:
  /// Whether this rank needs M.
  static bool takes_part(const Placement& b) { return !has_one_owner(b.columns) || b.columns.source == b.my_column; }

  /// Collective in a row of the grid. M is as for solve_rows.
  PanelSolve(const GemmContext& context, const DistributedView<T>& b, const LocalMatrix<T>& m, bool m_is_lower, Op op);

  /// Waits for the panel, and completes B.
  Oriented<const T> finish();

  /// What other work must keep moving until then.
  RequestQueue& pending() { return is_sender_ ? panel_.leaving : panel_.arriving; }

  /// Before it is dropped.
  void finish_sending() { panel_.leaving.finish(); }

 private:
  Workspace* pool_;
  /// This row's part of B, in the ranks of the row.
  DistributedView<T> b_;
  bool is_sender_;
  OrderedPanel<T> panel_;
  std::vector<Oriented<T>> slices_;
};

}  // namespace twill::detail::dense
