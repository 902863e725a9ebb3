#pragma once

#include <twill/algorithms/eigen/detail/tridiagonal.hpp>

// By Sylvester's law of inertia, T − x·I = L·D·Lᵀ has as many negative pivots as T has eigenvalues below x. That count
// costs O(n), so halving an interval finds any one eigenvalue apart from the others.
namespace twill::detail::eigen {

/// Collective. The wanted eigenvalues, on the host and the device. Each rank finds a slice, and gets them all.
Mirrored<double> bisect(const TridiagonalProblem& problem);

/// Local. How many eigenvalues are at most x, which may be infinite.
Index count_up_to(const Tridiagonal& matrix, double x);

}  // namespace twill::detail::eigen
