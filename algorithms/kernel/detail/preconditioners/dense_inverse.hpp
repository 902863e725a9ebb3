#pragma once

#include <twill/algorithms/data/matrix.hpp>
#include <twill/algorithms/kernel/detail/system.hpp>

namespace twill::detail::kernel {

template <class T>
struct DenseFactor {
  /// L, in the lower triangle.
  Matrix<T> lower;
  /// Empty if rounding made the matrix indefinite, so that L is the factor of one with a slightly larger diagonal.
  std::optional<double> log_determinant;
};

/// Collective. K + ridge·I = L·Lᵀ. Throws an Error on every rank if there is no room, or no such factor.
template <class T>
DenseFactor<T> dense_factor(const KernelSystem<T>& system);

/// Collective. (L·Lᵀ)⁻¹.
template <class T>
EvenMap<T> dense_inverse(const KernelSystem<T>& system, const DenseFactor<T>& factor);

/// Of the factor, on a rank.
template <class T>
double dense_bytes(const KernelSystem<T>& system) {
  const auto n = static_cast<double>(system.size());
  return n * n * sizeof(T) / system.communicator.size();
}

}  // namespace twill::detail::kernel
