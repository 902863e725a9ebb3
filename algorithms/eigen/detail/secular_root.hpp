#pragma once

#include <limits>
#include <twill/algorithms/eigen/detail/deflation.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail::eigen {

/// Finds a pack of roots of f(λ) = 1 + Σ weight²/(pole - λ), while a warp's lanes share the sums. A root is kept
/// as an offset from the nearer of its two poles, so that its distance to every pole has full relative accuracy.
class SecularRoots {
  using P = Pack<double>;

 public:
  /// The roots above the poles from `place` on. Elements beyond the last root repeat it.
  KOKKOS_INLINE_FUNCTION SecularRoots(const Lanes<double>& lanes, const double* poles, const double* weights,
                                      const Merge& merge, Index place)
      : lanes_(lanes), poles_(poles), weights_(weights), first_(merge.first), end_(merge.first + merge.kept) {
    const auto below = [&](int lane) { return smaller(place + lane, end_ - 1); };
    const auto is_last = [&](int lane) { return place + lane + 1 >= end_; };
    const P left = P::generate([&](int lane) { return poles[below(lane)]; });
    const P right = P::generate([&](int lane) { return is_last(lane) ? 0 : poles[below(lane) + 1]; });
    const P left_weight = P::generate([&](int lane) { return weights[below(lane)]; });
    const P right_weight = P::generate([&](int lane) { return is_last(lane) ? 0 : weights[below(lane) + 1]; });
    // The last root gets a pole of no weight, far above it.
    gap_ = P::generate([&](int lane) { return is_last(lane) ? 4 * merge.reach : right[lane] - left[lane]; });

    const P half = gap_ * 0.5;
    const Terms terms = other_terms(left, half);
    const P at_middle = one() + terms.below + terms.above - left_weight * left_weight / half;
    origin_ = select(at_middle < zero(), right, left);
    direction_ = select(at_middle < zero(), -one(), one());
    const P near = select(at_middle < zero(), right_weight, left_weight);
    const P far = select(at_middle < zero(), left_weight, right_weight);
    square_ = near * near;

    const P rest = abs(at_middle) + square_ / half;
    low_ = square_ / rest * 0.5;
    high_ = gap_ * 0.75;
    const P constant = rest - far * far / half;
    distance_ = in_bracket(model_root(constant, constant * gap_ + square_ + far * far, square_ * gap_));
    refine();
  }

  KOKKOS_INLINE_FUNCTION P origins() const { return origin_; }
  KOKKOS_INLINE_FUNCTION P offsets() const { return direction_ * distance_; }

 private:
  static constexpr double epsilon = std::numeric_limits<double>::epsilon();
  /// No pole is much nearer than the origin, so the error after a relative step of this size is about its square.
  static constexpr double last_step = 0x1p-28;
  /// After this many steps every other one bisects, which ends within `most_steps`.
  static constexpr int trusted_steps = 16;
  static constexpr int most_steps = 150;

  /// Sums over the poles below a point and over those above it, and their derivatives.
  struct Terms {
    P below = {};
    P above = {};
    P below_slope = {};
    P above_slope = {};

    KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Terms& other) {
      below += other.below;
      above += other.above;
      below_slope += other.below_slope;
      above_slope += other.above_slope;
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static P zero() { return P(0); }
  KOKKOS_FORCEINLINE_FUNCTION static P one() { return P(1); }

  /// At origin + offset, without the origin's own term.
  KOKKOS_INLINE_FUNCTION Terms other_terms(const P& origin, const P& offset) const {
    return lanes_.sum<Terms>(end_ - first_, [&](Index i, Terms& terms) TWILL_INLINED {
      const P apart = P(poles_[first_ + i]) - origin;
      const P inverse = one() / (apart - offset);
      const double weight = weights_[first_ + i];
      const P term = select(zero() < apart * apart, inverse * (weight * weight), zero());
      const P below = min(term, zero());
      const P above = max(term, zero());
      terms += {below, above, below * inverse, above * inverse};
    });
  }

  /// The root of c·x² - a·x + b between the two poles, without cancellation.
  KOKKOS_INLINE_FUNCTION static P model_root(const P& c, const P& a, const P& b) {
    const P root = sqrt(abs(a * a - b * c * 4.0));
    return select(zero() < a, b + b, a - root) / select(zero() < a, a + root, c + c);
  }

  KOKKOS_INLINE_FUNCTION P bracket_middle() const { return sqrt(low_ * high_); }

  KOKKOS_INLINE_FUNCTION P in_bracket(const P& x) const {
    const P middle = bracket_middle();
    return select(low_ < x, select(x < high_, x, middle), middle);
  }

  /// Each step solves a model with two poles that matches f and its slope. The other poles on the origin's side count
  /// towards the far one or towards the origin (Li's fixed weight and middle way), and change sides if progress is
  /// slow.
  KOKKOS_INLINE_FUNCTION void refine() {
    const double noise = epsilon * (2 + std::sqrt(static_cast<double>(end_ - first_)) / 2);
    P done = zero();
    P to_origin = zero();
    P previous = zero();
    for (int step = 0; step < most_steps && done.sum() < P::width; ++step) {
      const P x = distance_;
      const Terms terms = other_terms(origin_, offsets());
      const P own = square_ / x;
      const P others = direction_ * (one() + terms.below + terms.above);
      const P value = others - own;
      low_ = select(value < zero(), x, low_);
      high_ = select(value < zero(), high_, x);
      to_origin = select(previous * previous * 0.1 < previous * value, one() - to_origin, to_origin);
      previous = value;

      const P near_slope = select(zero() < direction_, terms.below_slope, terms.above_slope);
      const P far_slope =
          select(zero() < direction_, terms.above_slope, terms.below_slope) + (one() - to_origin) * near_slope;
      const P square = square_ + to_origin * near_slope * x * x;
      const P rest = others + to_origin * near_slope * x;
      const P far_term = far_slope * (gap_ - x);
      const P next = model_root(rest - far_term, gap_ * rest - x * far_term + square, square * gap_);

      const P safe = step >= trusted_steps && step % 2 == 0 ? bracket_middle() : in_bracket(next);
      const P arrived = select(abs(next - x) < x * last_step, one(), zero());
      done = select(abs(value) < (one() + terms.above - terms.below + own) * noise, one(), done);
      distance_ = select(zero() < done, x, select(zero() < arrived, next, safe));
      done = max(done, arrived);
    }
  }

  const Lanes<double>& lanes_;
  const double* poles_;
  const double* weights_;
  Index first_;
  Index end_;
  P gap_ = {};
  P origin_ = {};
  /// 1 if the root lies above its origin, and -1 if below.
  P direction_ = {};
  /// The origin's squared weight.
  P square_ = {};
  /// From the origin, within (low_, high_).
  P distance_ = {};
  P low_ = {};
  P high_ = {};
};

}  // namespace twill::detail::eigen
