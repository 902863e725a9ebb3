#pragma once

#include <twill/core/types.hpp>

namespace twill {

/// nx × ny evenly spaced points, those on the boundary included. Point (i, j) is row i·ny + j of a Vector.
struct Rectangle {
  Index nx = 0;
  Index ny = 0;
  double x_min = -1;
  double x_max = 1;
  double y_min = -1;
  double y_max = 1;

  KOKKOS_INLINE_FUNCTION double dx() const { return (x_max - x_min) / static_cast<double>(nx - 1); }
  KOKKOS_INLINE_FUNCTION double dy() const { return (y_max - y_min) / static_cast<double>(ny - 1); }
  KOKKOS_INLINE_FUNCTION double x(Index i) const { return i == nx - 1 ? x_max : x_min + static_cast<double>(i) * dx(); }
  KOKKOS_INLINE_FUNCTION double y(Index j) const { return j == ny - 1 ? y_max : y_min + static_cast<double>(j) * dy(); }

  KOKKOS_INLINE_FUNCTION bool on_boundary(Index i, Index j) const {
    return i == 0 || j == 0 || i == nx - 1 || j == ny - 1;
  }
};

}  // namespace twill
