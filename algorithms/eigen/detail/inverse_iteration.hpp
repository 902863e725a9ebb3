#pragma once

#include <twill/algorithms/dense/detail/spread.hpp>
#include <twill/algorithms/eigen/detail/tridiagonal.hpp>

namespace twill::detail {

/// Collective. The vectors of the wanted `values`, in blocks of rows. They need a check.
Spread<double> inverse_iteration(const TridiagonalProblem& problem, const Mirrored<double>& values);

}  // namespace twill::detail
