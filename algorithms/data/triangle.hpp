#pragma once

namespace twill {

/// Of a square matrix, with the diagonal.
enum class Triangle { lower, upper };

namespace detail {

inline Triangle opposite(Triangle triangle) {
  return triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
}

}  // namespace detail
}  // namespace twill
