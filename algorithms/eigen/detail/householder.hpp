#pragma once

#include <cmath>
#include <limits>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::eigen {

/// H = I − τ·v·vᴴ, whose adjoint takes a vector x to β·e for one of its axes e and a real β. It has v = (x −
/// β·e)·scale, which is 1 on that axis. x comes from a matrix whose largest entry is about 1.
template <class T>
struct Householder {
  using R = Real<T>;
  /// Below this the squares of x lose digits. It is then far below the rounding of the matrix, and counts as 0.
  static constexpr R least_squared_norm = std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();

  R beta = 0;
  T tau = 0;
  T scale = 0;

  /// `alpha` is x's entry on the axis.
  KOKKOS_FORCEINLINE_FUNCTION Householder(const T& alpha, R squared_norm) {
    if (!(squared_norm > least_squared_norm)) return;
    beta = -std::copysign(std::sqrt(squared_norm), real_part(alpha));
    tau = (beta - alpha) / beta;
    if constexpr (is_complex<T>) {
      scale = conjugate(alpha - beta) / squared_size(alpha - beta);
    } else {
      scale = 1 / (alpha - beta);
    }
  }
};

}  // namespace twill::detail::eigen
