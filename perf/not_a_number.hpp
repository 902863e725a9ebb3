#pragma once

#include <limits>
#include <twill/core/types.hpp>

namespace twill::perf {

/// Spoils a result, so that a contender cannot pass on an earlier one.
template <class T>
struct NotANumber {
  T value = std::numeric_limits<Real<T>>::quiet_NaN();
  KOKKOS_INLINE_FUNCTION T operator()(Index /*row*/, Index /*column*/) const { return value; }
};

}  // namespace twill::perf
