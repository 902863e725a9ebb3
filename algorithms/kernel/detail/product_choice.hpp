#pragma once

#include <twill/algorithms/kernel/detail/costs.hpp>
#include <twill/algorithms/kernel/detail/matrix_state.hpp>

// What products cost on all ranks together, in flops of gemm, and whether compression pays. All are collective.
namespace twill::detail::kernel {

struct ProductCost {
  KernelMethod method;
  double set_up;
  double each;
};

/// For a solve: the method that the matrix was given or, if that is automatic, the cheaper one.
template <class T>
ProductCost product_for_solve(const KernelMatrixState<T>& matrix, const Costs& costs, double tolerance);

}  // namespace twill::detail::kernel
