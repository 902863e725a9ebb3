#pragma once

#include <cstdint>
#include <twill/core/types.hpp>

namespace twill {

/// Entries uniform in [-1, 1), for Matrix::fill. Each is a function of the seed and its global indices alone, so a
/// matrix is the same on every grid and backend. Not for statistics or cryptography.
template <class T>
class RandomEntries {
 public:
  KOKKOS_INLINE_FUNCTION explicit RandomEntries(std::uint64_t seed) : key_(mix(seed)) {}

  KOKKOS_INLINE_FUNCTION T operator()(Index row, Index column) const {
    const std::uint64_t bits = mix(mix(key_ + static_cast<std::uint64_t>(column)) + static_cast<std::uint64_t>(row));
    if constexpr (is_complex<T>) {
      return T(uniform(bits), uniform(mix(bits)));
    } else {
      return uniform(bits);
    }
  }

 private:
  // One step of SplitMix64.
  KOKKOS_INLINE_FUNCTION static std::uint64_t mix(std::uint64_t x) {
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31U);
  }

  // No more bits than the type holds, so that rounding cannot reach 1.
  KOKKOS_INLINE_FUNCTION static Real<T> uniform(std::uint64_t bits) {
    constexpr unsigned digits = sizeof(Real<T>) == sizeof(float) ? 24 : 53;
    return static_cast<Real<T>>(bits >> (64 - digits)) / static_cast<Real<T>>(std::uint64_t{1} << (digits - 1)) - 1;
  }

  std::uint64_t key_;
};

}  // namespace twill
