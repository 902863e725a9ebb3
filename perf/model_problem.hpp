#pragma once

#include <twill/algorithms/stencil/helmholtz.hpp>

// On [−1, 1]², u = (1 − x²)(1 − y²). The five-point stencil is exact for it.
namespace twill::perf {

/// As the classic benchmark counts them, for each interior point.
inline constexpr double flops_per_jacobi_update = 13;

struct ModelSolution {
  KOKKOS_INLINE_FUNCTION double operator()(double x, double y) const { return (1 - x * x) * (1 - y * y); }
};

struct ModelSource {
  double alpha;

  KOKKOS_INLINE_FUNCTION double operator()(double x, double y) const {
    return -alpha * ModelSolution()(x, y) - 2 * (1 - x * x) - 2 * (1 - y * y);
  }
};

inline double jacobi_flops(const Rectangle& points, Index sweeps) {
  return flops_per_jacobi_update * static_cast<double>((points.nx - 2) * (points.ny - 2)) * static_cast<double>(sweeps);
}

}  // namespace twill::perf
