#pragma once

#include <twill/algorithms/eigen/detail/tridiagonal.hpp>

namespace twill::detail {

/// Collective. The wanted eigenvalues, on the host and the device. Each rank finds a slice, and gets them all.
Mirrored<double> bisect(const TridiagonalProblem& problem);

}  // namespace twill::detail
