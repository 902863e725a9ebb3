#pragma once

#include <cmath>
#include <limits>
#include <twill/algorithms/data/vector.hpp>
#include <twill/core/detail/mirrored.hpp>
#include <vector>

namespace twill::detail {

/// The largest real or imaginary part in each column of each of some vectors in turn, with NaN as infinity.
class LargestParts {
 public:
  /// Collective, with one reduction. A single rank does not wait for the device.
  template <class T>
  explicit LargestParts(const std::vector<Vector<const T>>& vectors);
  ~LargestParts() {
    if (!has_arrived_) finish_kernels();
  }
  LargestParts(const LargestParts&) = delete;
  LargestParts& operator=(const LargestParts&) = delete;

  /// For kernels that are launched from now on.
  const double* on_device() const { return parts_.device(); }

  /// The first call waits for the device.
  std::vector<double> values() const;

 private:
  Index count_;
  Mirrored<double> parts_;
  mutable bool has_arrived_ = false;
};

template <class T>
std::vector<double> largest_parts(const std::vector<Vector<const T>>& vectors) {
  return LargestParts(vectors).values();
}

/// A power of two, finite in T, that brings a number near 1.
template <class T>
KOKKOS_INLINE_FUNCTION double scale_towards_one(double size) {
  constexpr int limit = std::numeric_limits<Real<T>>::max_exponent - 2;
  if (!(size > 0 && std::isfinite(size))) return 1;
  return std::ldexp(1.0, static_cast<int>(larger(-limit, smaller(-std::ilogb(size), limit))));
}

}  // namespace twill::detail
