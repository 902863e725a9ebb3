#pragma once

#include <optional>
#include <twill/algorithms/data/vector.hpp>

namespace twill {

/// Means over the observations. All but the coverage are in the target's units, and lower is better.
struct Scores {
  Index observations = 0;
  double mae = 0;
  double rmse = 0;
  /// These need deviations. The continuous ranked probability score is that of a normal distribution.
  std::optional<double> crps = std::nullopt;
  /// The width of the central 95% interval, plus 40 times the distance by which it misses.
  std::optional<double> interval_score = std::nullopt;
  /// The share of the observations inside that interval.
  std::optional<double> coverage = std::nullopt;
};

/// Collective. The vectors share a Distribution, and have one column. A row whose observation is not finite is left
/// out; with no other rows, the means are NaN.
template <class T>
[[nodiscard]] Scores scores_of(const Vector<T>& predictions, const detail::NotDeduced<Vector<const T>>& observations,
                               const detail::NotDeduced<std::optional<Vector<const T>>>& deviations = std::nullopt);

}  // namespace twill
