#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/algorithms/dense/gemm.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/hermitian_entries.hpp>
#include <twill/perf/triangle_input.hpp>

namespace twill::perf {

template <class T>
TriangleInput<T>::TriangleInput(const Communicator& communicator, TriangleTask task, Index order)
    : communicator_(communicator), task_(task), order_(order) {
  constexpr double matrices_of_all_contenders = 14;
  detail::require_memory(communicator, detail::text("a triangular problem of order ", order),
                         matrices_of_all_contenders * std::pow(order, 2) * sizeof(T) / communicator.size());
}

template <class T>
Problem TriangleInput<T>::problem() const {
  const auto n = static_cast<double>(order_);
  const bool factors = task_ == TriangleTask::cholesky;
  Problem problem;
  problem.flops = n * n * n / (factors ? 3 : 1);
  problem.memory_bytes = n * n * (factors ? 1 : 2.5) * sizeof(T);
  problem.tolerance = (10 + n) * std::numeric_limits<T>::epsilon();
  return problem;
}

template <class T>
TriangleOperands<T> TriangleInput<T>::operands(const Grid& grid, const MatrixLayout& layout) const {
  const Matrix<T> a = positive_definite_matrix<T>(grid, order_, layout);
  if (task_ == TriangleTask::cholesky) return {a, a, a.clone()};
  const Matrix<T> b(grid, order_, order_, layout);
  b.fill(RandomEntries<T>(3));
  return {a, b, b.clone()};
}

template <class T>
double TriangleInput<T>::error_of(const TriangleOperands<T>& operands, Triangle triangle) const {
  const bool factors = task_ == TriangleTask::cholesky;
  const Matrix<T> stored = (factors ? operands.result : operands.a).clone();
  detail::clear_outside(stored.local(), detail::mask_of(stored, triangle));
  const Operand<T> lower(stored, triangle == Triangle::upper);
  const Matrix<T> probes(stored.grid(), order_, 4);
  probes.fill(RandomEntries<T>(4));
  const HostMatrix<T> found = gather(matmul(lower, matmul(factors ? transposed(lower) : operands.result, probes)));
  const HostMatrix<T> expected = gather(matmul(operands.start, probes));
  double gap = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    gap += std::pow(found.data()[i] - expected.data()[i], 2);
    size += std::pow(expected.data()[i], 2);
  }
  return detail::broadcast_value(communicator_, size > 0 ? std::sqrt(gap / size) : 0, 0);
}

template class TriangleInput<float>;
template class TriangleInput<double>;

}  // namespace twill::perf
