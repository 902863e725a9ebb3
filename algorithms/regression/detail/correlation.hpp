#pragma once

#include <twill/algorithms/kernel/kernel.hpp>
#include <twill/core/pack_math.hpp>

namespace twill::detail::regression {

/// A built-in kernel with its derivative, for points that are measured in length scales. It depends on them through a
/// sum over the axes, of the squares of their steps or, for the Laplacian, of their sizes.
struct Correlation {
  using P = Pack<double>;

  KernelFamily family;

  KOKKOS_FORCEINLINE_FUNCTION P term(const P& step) const {
    return family == KernelFamily::laplacian ? abs(step) : step * step;
  }

  /// The sum's derivative by an entry of likelihood.hpp's E, or half of it for one below the diagonal.
  KOKKOS_FORCEINLINE_FUNCTION P change(const P& step, const P& other_step) const {
    return family == KernelFamily::laplacian ? abs(step) * 0.5 : step * other_step;
  }

  /// The values, and their derivatives by the sums.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void evaluate(const P (&sums)[Count], P (&values)[Count], P (&slopes)[Count]) const {
    // Beyond it an entry is 0, since products of tiny ones would be slow subnormal numbers.
    constexpr double farthest = 60;
    const bool is_matern = family != KernelFamily::gaussian && family != KernelFamily::laplacian;
    const double factor = family == KernelFamily::gaussian   ? 0.5
                          : family == KernelFamily::matern32 ? 3
                          : family == KernelFamily::matern52 ? 5
                                                             : 1;
    P a[Count];
    P exponents[Count];
    P decays[Count];
    TWILL_UNROLL
    for (int c = 0; c < Count; ++c) {
      a[c] = min(is_matern ? sqrt(sums[c] * factor) : sums[c] * factor, P(farthest));
      exponents[c] = a[c] * -M_LOG2E;
    }
    fast_exp2(exponents, decays);
    TWILL_UNROLL
    for (int c = 0; c < Count; ++c) {
      const P decay = select(a[c] < P(farthest), decays[c], P{});
      if (family == KernelFamily::matern12) {
        values[c] = decay;
        slopes[c] = decay * -0.5 / max(a[c], P(1e-100));
      } else if (family == KernelFamily::matern32) {
        values[c] = (a[c] + 1) * decay;
        slopes[c] = decay * -1.5;
      } else if (family == KernelFamily::matern52) {
        values[c] = (a[c] * (a[c] * (1.0 / 3) + 1) + 1) * decay;
        slopes[c] = (a[c] + 1) * decay * (-5.0 / 6);
      } else {
        values[c] = decay;
        slopes[c] = decay * -factor;
      }
    }
  }
};

}  // namespace twill::detail::regression
