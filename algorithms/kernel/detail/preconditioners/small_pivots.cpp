#include <algorithm>
#include <twill/algorithms/data/detail/cholesky_qr.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/small_pivots.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/small_factors.hpp>
#include <twill/core/detail/views.hpp>

namespace twill::detail::kernel {

template <class T>
SmallPivots<T> small_pivots(const Communicator& communicator, const LocalMatrix<T>& a, double noise, Index most) {
  const Index n = row_count(a);
  std::vector<Index> rows;
  Workspace& workspace = shared_workspace(communicator);
  const BorrowedMatrix<double> factor = workspace.take<double>(n, n);
  if (communicator.rank() == 0) {
    copy_lower_triangle(factor.view, a);
    // A block of small spread has a factor whose inverse is accurate, so gemm can stand in for a triangular solve.
    rows = factor_pivoted_cholesky(factor.view, noise, 0.01, workspace);
    rows.resize(std::min(most, static_cast<Index>(rows.size())));
  }
  rows.resize(broadcast_value(communicator, rows.size(), 0));
  begin_broadcast(communicator, buffer_at(rows.data(), rows.size()), 0, {BroadcastMethod::mpi}).finish();

  const auto count = static_cast<Index>(rows.size());
  const auto inverse = allocate<LocalMatrix<T>>("twill::kernel::small_factor", count, count);
  if (communicator.rank() == 0) {
    const BorrowedMatrix<double> kept = workspace.take<double>(count, count);
    copy_lower_triangle(kept.view, factor.view);
    invert_lower_triangle(kept.view, workspace);
    copy_lower_triangle(inverse, kept.view);
  }
  share_from_first(communicator, inverse);
  return {rows, inverse};
}

#define TWILL_INSTANTIATE(T) \
  template SmallPivots<T> small_pivots(const Communicator&, const LocalMatrix<T>&, double, Index);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
