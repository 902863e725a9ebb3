#pragma once

#include <twill/core/types.hpp>

/// Expands MACRO(T) for each scalar type, for explicit instantiation.
#define TWILL_FOR_EACH_SCALAR(MACRO) \
  MACRO(float) MACRO(double) MACRO(Kokkos::complex<float>) MACRO(Kokkos::complex<double>)

#define TWILL_FOR_EACH_REAL(MACRO) MACRO(float) MACRO(double)

namespace twill::detail {

template <class T>
KOKKOS_INLINE_FUNCTION T conjugate(T value) {
  return value;
}

template <class T>
KOKKOS_INLINE_FUNCTION Kokkos::complex<T> conjugate(const Kokkos::complex<T>& value) {
  return {value.real(), -value.imag()};
}

template <class T>
KOKKOS_INLINE_FUNCTION T real_part(T value) {
  return value;
}

template <class T>
KOKKOS_INLINE_FUNCTION T real_part(const Kokkos::complex<T>& value) {
  return value.real();
}

template <class T>
KOKKOS_INLINE_FUNCTION T imaginary_part(T /*value*/) {
  return 0;
}

template <class T>
KOKKOS_INLINE_FUNCTION T imaginary_part(const Kokkos::complex<T>& value) {
  return value.imag();
}

/// |value|².
template <class T>
KOKKOS_INLINE_FUNCTION Real<T> squared_size(const T& value) {
  return real_part(conjugate(value) * value);
}

}  // namespace twill::detail
