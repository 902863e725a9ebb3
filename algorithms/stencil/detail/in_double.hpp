#pragma once

#include <twill/core/pack.hpp>

// Packs of double, from and to arrays of either precision.
namespace twill::detail::stencil {

using Doubles = Pack<double>;

/// As Pack::load.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Doubles load_doubles(const T* from, Index count = Doubles::width) {
  if constexpr (std::is_same_v<T, double>) {
    return Doubles::load(from, count);
  } else {
    if (count >= Doubles::width) return Doubles::generate([&](int e) { return from[e]; });
    return Doubles::generate([&](int e) { return e < count ? from[e] : T(0); });
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_doubles(T* to, const Doubles& values, Index count) {
  if constexpr (std::is_same_v<T, double>) {
    values.store(to, count);
  } else if (count >= Doubles::width) {
    TWILL_UNROLL
    for (int e = 0; e < Doubles::width; ++e) to[e] = static_cast<T>(values[e]);
  } else {
    for (int e = 0; e < count; ++e) to[e] = static_cast<T>(values[e]);
  }
}

}  // namespace twill::detail::stencil
