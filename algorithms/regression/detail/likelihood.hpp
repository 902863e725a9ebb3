#pragma once

#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/kernel/kernel.hpp>
#include <twill/algorithms/regression/detail/small_matrix.hpp>

// With the likeliest trend and variance σ² put in, a target's log likelihood is −(N·log(2πσ²) + N + log det A)/2, where
// A = K + ridge·I. It then depends only on the metric and the ridge. Derivatives are taken where those stand, so that
// no unit of the data enters the search: by the ridge's relative change, and by the entries of a lower triangle E. An
// entry on its diagonal stretches an axis of the scaled points by exp(E/2), and one below adds E times one axis to
// another.
namespace twill::detail::regression {

/// Less counts as this in a likelihood and in kriging, so that repeated points leave a factor.
inline constexpr double least_ridge_of_factor = 1e-13;

struct Covariance {
  KernelFamily family;
  /// A point, as a row, times this is in length scales.
  SmallMatrix transform;
  double ridge;
};

/// Local.
PointSet<double> in_length_scales(const Points<double>& points, const Covariance& covariance);

/// A metric's length scales, with the longest first, and a unit column for the direction of each.
struct PrincipalLengths {
  std::vector<double> lengths;
  SmallMatrix directions;
};

PrincipalLengths principal_lengths(const SmallMatrix& transform);

/// An entry of E at a row and a column.
struct MetricEntry {
  int axis;
  int other_axis;
  int parameter;
};

/// Those that are estimated: first the metric's, and then the ridge. With none, a likelihood has only its value.
struct FreeParameters {
  std::vector<MetricEntry> metric;
  int metric_count = 0;
  bool has_ridge = false;

  int count() const { return metric_count + (has_ridge ? 1 : 0); }
};

struct Likelihood {
  /// Its logarithm, summed over the targets. It is −∞ where the matrix has no factor.
  double value;
  std::vector<double> variances = {};
  std::vector<double> gradient = {};
  /// Fisher's.
  SmallMatrix information = {};
};

struct Profile {
  Likelihood likelihood;
  /// [H, y] times this is y − Hβ.
  SmallMatrix residuals;
};

/// The value and the variances. Of `products` = [H, y]ᵀA⁻¹[H, y] it reads the first `terms` rows, and the diagonal.
Profile profile_of(const SmallMatrix& products, Index terms, double log_determinant, Index points);

}  // namespace twill::detail::regression
