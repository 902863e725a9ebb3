#pragma once

#include <twill/algorithms/data/detail/largest_parts.hpp>
#include <twill/algorithms/stencil/detail/block_halo.hpp>

namespace twill::detail::stencil {

/// Several sweeps in one pass over memory. A point's residual is
/// u + x_ratio·(north + south) + y_ratio·(west + east) + f_ratio·f, and a sweep takes omega times that from it.
template <class T>
struct JacobiPass {
  /// With ghosts and corners as deep as there are sweeps.
  GhostedBlock<T> from;
  GhostedBlock<T> f;
  T* to;
  /// Counted from the block's first point.
  Patch rectangle;
  int sweeps;
  T x_ratio;
  T y_ratio;
  T f_ratio;
  T omega;
  /// Of f and of u, in the backend's memory. Unless both are finite, the pass does nothing.
  const double* largest;
  /// Whether the caller wants the last sweep's residual, which it must wait for.
  bool is_watched;

  /// Residuals are multiplied by it before they are squared, which would halve their range.
  KOKKOS_INLINE_FUNCTION double residual_scale(double largest_f, double largest_u) const {
    const double from_f = largest_f * std::fabs(double{f_ratio});
    return scale_towards_one<T>(from_f > largest_u ? from_f : largest_u);
  }
};

/// Writes a patch of the block, which reads only points within `sweeps` of it. Returns the sum of the squared residuals
/// of its last sweep if the pass is watched, and else 0.
template <class T>
double sweep_patch(const JacobiPass<T>& pass, const Patch& patch);

}  // namespace twill::detail::stencil
