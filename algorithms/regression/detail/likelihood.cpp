#include <algorithm>
#include <numeric>
#include <twill/algorithms/regression/detail/likelihood.hpp>

namespace twill::detail::regression {

PointSet<double> in_length_scales(const Points<double>& points, const Covariance& covariance) {
  PointSet<double> scaled(points.count, points.axes);
  multiply_rows<double>(1, as_matrix(points), covariance.transform, 0, scaled.matrix());
  return scaled;
}

PrincipalLengths principal_lengths(const SmallMatrix& transform) {
  const Index axes = transform.rows;
  const SmallMatrix vectors = eigenpairs_of(transform * transform.transposed()).vectors;
  // Unlike an eigenvalue, which rounding could make negative, this is a sum of squares.
  const SmallMatrix images = transform.transposed() * vectors;
  std::vector<double> inverses(axes);
  for (Index j = 0; j < axes; ++j) {
    for (Index i = 0; i < axes; ++i) inverses[j] = std::hypot(inverses[j], images(i, j));
  }
  std::vector<Index> order(axes);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return inverses[a] < inverses[b]; });
  PrincipalLengths principal{{}, {axes, axes}};
  for (Index j = 0; j < axes; ++j) {
    principal.lengths.push_back(1 / inverses[order[j]]);
    const double sign = vectors(0, order[j]) < 0 ? -1 : 1;
    for (Index i = 0; i < axes; ++i) principal.directions(i, j) = sign * vectors(i, order[j]);
  }
  return principal;
}

Profile profile_of(const SmallMatrix& products, Index terms, double log_determinant, Index points) {
  const Index targets = products.columns - terms;
  const SmallMatrix beta =
      pseudo_inverse(products.block(0, 0, terms, terms)) * products.block(0, terms, terms, targets);
  const auto n = static_cast<double>(points);
  Profile profile{{0}, {products.columns, targets}};
  for (Index j = 0; j < targets; ++j) {
    double squares = products(terms + j, terms + j);
    profile.residuals(terms + j, j) = 1;
    for (Index i = 0; i < terms; ++i) {
      squares -= beta(i, j) * products(i, terms + j);
      profile.residuals(i, j) = -beta(i, j);
    }
    profile.likelihood.variances.push_back(squares / n);
    profile.likelihood.value -= (n * std::log(2 * M_PI * squares / n) + n + log_determinant) / 2;
  }
  if (!std::isfinite(profile.likelihood.value)) profile.likelihood.value = -std::numeric_limits<double>::infinity();
  return profile;
}

}  // namespace twill::detail::regression
