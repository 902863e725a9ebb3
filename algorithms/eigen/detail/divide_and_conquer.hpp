#pragma once

#include <twill/algorithms/dense/detail/spread.hpp>
#include <twill/algorithms/eigen/detail/tridiagonal.hpp>

namespace twill::detail {

/// Collective. Cuppen's method. `values` are on the host, and `vectors` may be null.
template <class T>
void divide_and_conquer(const TridiagonalProblem& problem, double* values, const Spread<T>* vectors);

}  // namespace twill::detail
