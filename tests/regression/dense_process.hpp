#pragma once

#include <twill/algorithms/regression/gaussian_process.hpp>
#include <twill/tests/kernel/reference.hpp>

// Gaussian processes on the host, straight from their definitions.
namespace twill::test {

inline double inner_of(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Row by row.
inline Cloud covariance_of(const Function& k, const Cloud& points, double ridge) {
  Cloud a(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < points.size(); ++j) a[i].push_back(k(points[i], points[j]) + (i == j ? ridge : 0));
  }
  return a;
}

class HostFactor {
 public:
  explicit HostFactor(const Cloud& a) : rows_(a.size()) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        const double rest = a[i][j] - inner_of(rows_[i], rows_[j]);
        rows_[i].push_back(i == j ? std::sqrt(rest) : rest / rows_[j][j]);
      }
    }
  }

  /// L⁻¹·b.
  Numbers whitened(const Numbers& b) const {
    Numbers z;
    for (const Numbers& row : rows_) z.push_back((b[z.size()] - inner_of(z, row)) / row.back());
    return z;
  }

  Numbers solved(const Numbers& b) const {
    Numbers x = whitened(b);
    for (std::size_t i = x.size(); i-- > 0;) {
      x[i] /= rows_[i][i];
      for (std::size_t j = 0; j < i; ++j) x[j] -= rows_[i][j] * x[i];
    }
    return x;
  }

  double log_determinant() const {
    double sum = 0;
    for (const Numbers& row : rows_) sum += 2 * std::log(row.back());
    return sum;
  }

  /// A field with this covariance. The normal numbers are Box and Muller's, so that every library draws the same.
  Numbers drawn(std::uint64_t seed) const {
    const RandomEntries<double> uniform(seed);
    Numbers normal;
    Numbers field;
    for (const Numbers& row : rows_) {
      const auto i = static_cast<Index>(normal.size());
      normal.push_back(std::sqrt(-2 * std::log((1 - uniform(i, 0)) / 2)) * std::cos(M_PI * uniform(i, 1)));
      field.push_back(inner_of(row, normal));
    }
    return field;
  }

 private:
  Cloud rows_;
};

/// With its likeliest trend and variance.
class DenseProcess {
 public:
  DenseProcess(Function k, const Cloud& points, double ridge, const Numbers& y, Trend trend)
      : k_(std::move(k)), points_(points), ridge_(ridge), factor_(covariance_of(k_, points, ridge)) {
    Cloud terms(trend == Trend::linear ? points[0].size() + 1 : trend == Trend::constant ? 1 : 0);
    for (std::size_t j = 0; j < terms.size(); ++j) {
      for (const Coordinates& point : points) terms[j].push_back(j == 0 ? 1 : point[j - 1]);
      terms[j] = factor_.whitened(terms[j]);
    }
    Numbers products;
    for (const Numbers& term : terms) products.push_back(inner_of(term, factor_.whitened(y)));
    beta = HostFactor(covariance_of(inner_of, terms, 0)).solved(products);
    Numbers residuals = y;
    for (std::size_t i = 0; i < y.size(); ++i) residuals[i] -= trend_at(points[i]);
    weights_ = factor_.solved(residuals);
    const auto n = static_cast<double>(y.size());
    variance = inner_of(residuals, weights_) / n;
    log_likelihood = -(n * std::log(2 * M_PI * variance) + n + factor_.log_determinant()) / 2;
  }

  double mean_at(const Coordinates& x) const { return trend_at(x) + inner_of(row_at(x), weights_); }

  double deviation_at(const Coordinates& x) const {
    const Numbers z = factor_.whitened(row_at(x));
    return std::sqrt(variance * (1 + ridge_ - inner_of(z, z)));
  }

  Numbers beta;
  double variance;
  double log_likelihood;

 private:
  double trend_at(const Coordinates& x) const {
    double sum = 0;
    for (std::size_t j = 0; j < beta.size(); ++j) sum += beta[j] * (j == 0 ? 1 : x[j - 1]);
    return sum;
  }

  Numbers row_at(const Coordinates& x) const {
    Numbers row;
    for (const Coordinates& point : points_) row.push_back(k_(x, point));
    return row;
  }

  Function k_;
  Cloud points_;
  double ridge_;
  HostFactor factor_;
  Numbers weights_;
};

/// The kernel that a report of the parameters describes.
inline Function kernel_from(const ProcessParameters& parameters) {
  Function k = by_definition({parameters.kernel, parameters.length_scales});
  if (parameters.directions.empty()) return k;
  return [k, directions = parameters.directions](const Coordinates& x, const Coordinates& y) {
    const auto turned = [&](const Coordinates& point) {
      Coordinates result;
      for (const Numbers& direction : directions) result.push_back(inner_of(direction, point));
      return result;
    };
    return k(turned(x), turned(y));
  };
}

}  // namespace twill::test
