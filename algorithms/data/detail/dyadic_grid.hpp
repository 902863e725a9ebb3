#pragma once

#include <cstdint>
#include <cstring>
#include <twill/algorithms/data/point.hpp>
#include <twill/core/detail/scalar.hpp>

// The cells of level L are the boxes whose side along an axis is 2^(L + shift), and whose corners are multiples of it.
// The grid is fixed to the origin and not to the points' box. So all ranks have the same cells without asking, a far
// outlier costs the other points no digits, and the cell of two points can be read from their bits. Morton's order
// visits the cells of every level one after another.
namespace twill::detail {

/// Below every other level: that of equal points.
inline constexpr int point_level = -1200;
/// Above every other: no cell reaches across 0.
inline constexpr int sign_level = 1100;
/// Of an axis, so that cells stay near cubes in length scales.
inline constexpr int most_shift = 60;

KOKKOS_FORCEINLINE_FUNCTION double power_of_two(int exponent) {
  const std::uint64_t bits = static_cast<std::uint64_t>(exponent + 1023) << 52U;
  double power = 0;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/// A coordinate's size is digits·2^exponent. A negative one is made a little smaller, since a cell includes its lower
/// side.
struct BinaryDigits {
  std::uint64_t digits;
  int exponent;

  KOKKOS_FORCEINLINE_FUNCTION explicit BinaryDigits(double x) {
    const std::uint64_t leading_one = std::uint64_t{1} << 52U;
    std::uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    bits = (bits << 1U >> 1U) - (x < 0 ? 1 : 0);
    const auto field = static_cast<int>(bits >> 52U);
    digits = bits % leading_one + (field > 0 ? leading_one : 0);
    exponent = (field > 0 ? field : 1) - 1075;
  }

  /// The digit that is worth 2^place.
  KOKKOS_FORCEINLINE_FUNCTION bool at(int place) const {
    const auto position = static_cast<unsigned>(place - exponent);
    return position < 53 && (digits >> position & 1U) != 0;
  }
};

/// The lowest level at which two coordinates share a cell.
KOKKOS_FORCEINLINE_FUNCTION int shared_level(double x, double y, int shift) {
  if (x == y) return point_level;
  if ((x < 0) != (y < 0)) return sign_level;
  const BinaryDigits a(x);
  const BinaryDigits b(y);
  if (a.exponent != b.exponent) return (a.exponent > b.exponent ? a.exponent : b.exponent) + 53 - shift;
  const BinaryDigits difference(static_cast<double>(static_cast<Index>(a.digits ^ b.digits)));
  return a.exponent + difference.exponent + 53 - shift;
}

/// The same for two points, and whether the first comes before the second in Morton's order.
struct Meeting {
  int level = point_level;
  bool is_before = false;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Meeting meeting_of(const Point<T>& a, const Point<T>& b, const int* shifts) {
  Meeting meeting;
  for (int axis = 0; axis < a.size(); ++axis) {
    const int level = shared_level(a[axis], b[axis], shifts[axis]);
    if (level > meeting.level) meeting = {level, a[axis] < b[axis]};
  }
  return meeting;
}

/// The lower side of the cell, 2^exponent wide, that holds x. It is exact in x's own precision.
KOKKOS_FORCEINLINE_FUNCTION double cell_corner(double x, int exponent) {
  if (BinaryDigits(x).exponent >= exponent) return x;
  const double cells = std::floor(x * power_of_two(-exponent));
  // The product may underflow.
  return (x < 0 && cells == 0 ? -1 : cells) * power_of_two(exponent);
}

}  // namespace twill::detail
