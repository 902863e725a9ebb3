#include <algorithm>
#include <twill/algorithms/data/detail/cholesky_qr.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/comm/session.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/small_factors.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail {
namespace {

/// Replaces A by L⁻¹. `lower` gets L, unless it is empty.
template <class T>
void factor_on_first(const Communicator& communicator, Workspace& workspace, const LocalMatrix<T>& a, double shift,
                     const LocalMatrix<T>& lower) {
  if (communicator.rank() == 0) {
    const BorrowedMatrix<double> factor = workspace.take<double>(row_count(a), row_count(a));
    for (double raise = 0; raise < 10; raise = std::max<double>(10 * raise, std::numeric_limits<T>::epsilon())) {
      copy_lower_triangle(factor.view, a, shift, 1 + raise);
      if (factor_cholesky(factor.view, workspace)) break;
    }
    copy_lower_triangle(lower, factor.view);
    invert_lower_triangle(factor.view, workspace);
    copy_lower_triangle(a, factor.view);
  }
  if (lower.size() > 0) share_from_first(communicator, lower);
  share_from_first(communicator, a);
}

/// Over the lower triangle. An item is a column.
template <class T>
struct SquaredGapFromIdentity {
  LocalMatrix<T> gram;

  KOKKOS_INLINE_FUNCTION void operator()(Index j, double& sum) const {
    for (Index i = j; i < static_cast<Index>(gram.extent(0)); ++i) {
      const double gap = static_cast<double>(gram(i, j)) - (i == j ? 1 : 0);
      sum += gap * gap;
    }
  }
};

}  // namespace

template <class T>
void share_from_first(const Communicator& communicator, const LocalMatrix<T>& matrix) {
  // Only the ring hands device memory to MPI.
  const BroadcastMethod method = uses_gpu_aware_mpi() ? BroadcastMethod::ring : BroadcastMethod::mpi;
  begin_broadcast(communicator, buffer_of(matrix), 0, {method}).finish();
}

template <class T>
void gram_matrix(const Communicator& communicator, const LocalMatrix<T>& f, const LocalMatrix<T>& gram) {
  constexpr Index width = 256;
  const Index n = column_count(f);
  // The sum takes the other triangle too, which therefore must hold numbers.
  if (n > width) local_axpby<T>(0, gram, 0, gram);
  for (Index j = 0; j < n; j += width) {
    const Index count = smaller(width, n - j);
    local_gemm(1, column_range(f, j, n - j), op_transpose, column_range(f, j, count), op_none, 0,
               part(gram, j, j, n - j, count));
  }
  sum_over_ranks(communicator, gram.data(), n * n);
}

template <class T>
void invert_cholesky_factor(const Communicator& communicator, const LocalMatrix<T>& a, double shift) {
  Workspace workspace("twill::data::small_factor");
  factor_on_first(communicator, workspace, a, shift, {});
}

template <class T>
double cholesky_qr(const Communicator& communicator, Workspace& workspace, const LocalMatrix<T>& f,
                   const LocalMatrix<T>& lower) {
  const Index n = column_count(f);
  const BorrowedMatrix<T> square = workspace.take<T>(n, n);
  gram_matrix(communicator, f, square.view);
  double squares = 0;
  if (communicator.rank() == 0) {
    Kokkos::parallel_reduce("twill::data::gram_gap", indices_below(n), SquaredGapFromIdentity<T>{square.view}, squares);
  }
  factor_on_first(communicator, workspace, square.view, 0, lower);

  // gemm cannot work in place, so a slab of rows at a time is copied.
  const Index height = std::min({row_count(f), machine().launch_bytes / 256, Index{1} << 16U});
  const BorrowedMatrix<T> copy = workspace.take<T>(height, n);
  for (Index first = 0; first < row_count(f); first += height) {
    const LocalMatrix<T> rows = row_range(f, first, smaller(height, row_count(f) - first));
    const LocalMatrix<T> old(copy.view.data(), row_count(rows), n);
    local_copy(rows, op_none, old);
    local_gemm(1, old, op_none, square.view, op_transpose, 0, rows);
  }
  return broadcast_value(communicator, squares, 0);
}

#define TWILL_INSTANTIATE(T)                                                                    \
  template void share_from_first(const Communicator&, const LocalMatrix<T>&);                   \
  template void gram_matrix(const Communicator&, const LocalMatrix<T>&, const LocalMatrix<T>&); \
  template void invert_cholesky_factor(const Communicator&, const LocalMatrix<T>&, double);     \
  template double cholesky_qr(const Communicator&, Workspace&, const LocalMatrix<T>&, const LocalMatrix<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
