#pragma once

#include <twill/algorithms/kernel/detail/system.hpp>

namespace twill::detail::kernel {

/// Collective. Gᵀ·G ≈ (K + ridge·I)⁻¹, where row i of G is the last row of the inverse Cholesky factor for point i and
/// its earlier neighbours (FSAI, or Vecchia's approximation). It maps the rows of the stretch, which has the system's
/// points. `progress` may be empty, and learns the share of this rank's rows that is done.
template <class T>
RowMap<T> sparse_inverse(const KernelSystem<T>& system, const Stretch<T>& stretch, int neighbours,
                         const std::function<void(double)>& progress = {});

/// About the most that it and the stretch allocate on a rank.
template <class T>
double sparse_inverse_bytes(const KernelSystem<T>& system, int neighbours) {
  const double for_each_point = 96 + sizeof(T) * (4 + 3.0 * system.axes());
  return static_cast<double>(system.rows().count(0)) * ((neighbours + 1.0) * (16 + 2 * sizeof(T)) + for_each_point);
}

}  // namespace twill::detail::kernel
