#pragma once

#include <cstring>
#include <twill/core/types.hpp>

namespace twill::detail {

#if TWILL_DETAIL_PACK_BYTES > 0
template <class T>
struct RegisterOf {
  using Type __attribute__((vector_size(TWILL_DETAIL_PACK_BYTES))) = T;
};
#else
template <class T>
struct RegisterOf {
  using Type = T;
};
#endif

/// The float or double values that one instruction works on: a vector register on a CPU, one lane on a GPU.
template <class T>
struct Pack {
  using Register = typename RegisterOf<T>::Type;
  static constexpr int width = sizeof(Register) / sizeof(T);  // NOLINT(bugprone-sizeof-expression): 1 on a GPU

  Register lanes;

  KOKKOS_FORCEINLINE_FUNCTION static Pack all(T value) { return {value - Register{}}; }

  /// Needs no alignment beyond T's.
  KOKKOS_FORCEINLINE_FUNCTION static Pack load(const T* address) {
    Pack pack;
    if constexpr (width == 1) {
      pack.lanes = *address;
    } else {
      std::memcpy(&pack.lanes, address, sizeof(Register));
    }
    return pack;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(T* address) const {
    if constexpr (width == 1) {
      *address = lanes;
    } else {
      std::memcpy(address, &lanes, sizeof(Register));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION T sum() const {
    T values[width];
    store(values);
    T total = 0;
    for (const T value : values) total += value;
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack operator+(const Pack& other) const { return {lanes + other.lanes}; }
  KOKKOS_FORCEINLINE_FUNCTION Pack operator-(const Pack& other) const { return {lanes - other.lanes}; }
  KOKKOS_FORCEINLINE_FUNCTION Pack operator*(const Pack& other) const { return {lanes * other.lanes}; }
  KOKKOS_FORCEINLINE_FUNCTION Pack operator/(const Pack& other) const { return {lanes / other.lanes}; }
};

}  // namespace twill::detail
