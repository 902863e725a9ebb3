#pragma once

#include <twill/algorithms/kernel/detail/costs.hpp>
#include <twill/algorithms/kernel/detail/matrix_state.hpp>

// What products cost on all ranks together, in flops of gemm, and whether compression pays.
namespace twill::detail::kernel {

struct ProductCost {
  KernelMethod method;
  double set_up;
  double each;
};

/// Local. Whether a solve or a prediction may compress a matrix whose method was left open. Only a built-in kernel is
/// known to be smooth enough. In more dimensions or with fewer points, even the forecast would cost too much.
template <class T>
bool may_compress(const KernelMatrixState<T>& matrix) {
  const KernelSystem<T>& system = matrix.system;
  return matrix.options.method == KernelMethod::automatic && system.entries.formula() != nullptr &&
         system.axes() <= 4 && std::min(system.targets.count(), system.size()) >= 8192;
}

/// Collective. For a solve: the method that the matrix was given or, if that is automatic, the cheaper one.
template <class T>
ProductCost product_for_solve(const KernelMatrixState<T>& matrix, const Costs& costs, double tolerance);

/// Collective. Whether a direct solve should be checked with nested bases, since one exact product would take far
/// longer.
template <class T>
bool nested_check_pays(const KernelMatrixState<T>& matrix, const Costs& costs, double tolerance);

}  // namespace twill::detail::kernel
