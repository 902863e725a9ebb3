#include <twill/algorithms/regression/detail/estimation.hpp>
#include <twill/algorithms/regression/detail/exact_likelihood.hpp>
#include <twill/algorithms/regression/detail/vecchia.hpp>
#include <twill/tests/regression/dense_process.hpp>

namespace twill::test {
namespace {

using namespace detail::regression;

/// Two targets with a linear trend, on points of three axes.
class Likelihoods : public testing::Test {
 protected:
  static constexpr Index n = 23;

  Sample make_sample() const {
    const Distribution rows = lopsided(world(), n);
    const Vector<double> points = points_of(rows, cloud);
    const auto values = vector_of<double>(rows, 2, [&](Index i, Index j) { return targets[j][i]; });
    return sample_of<double>(points, detrended<double>(Trend::linear, points, values, {{}, {}}), {true, true});
  }

  static FreeParameters all_free(KernelFamily family) {
    GaussianProcessOptions options;
    options.anisotropy = family == KernelFamily::laplacian ? Anisotropy::axes : Anisotropy::full;
    return free_parameters(options, 3);
  }

  static Covariance sheared(KernelFamily family) { return {family, {3, 3, {2, 1, -1, 0, 3, 0.5, 0, 0, 1}}, 0.2}; }

  static Function kernel_of(const Covariance& covariance) {
    return [covariance](const Coordinates& x, const Coordinates& y) {
      const auto scaled = [&](const Coordinates& point) {
        return (SmallMatrix{1, 3, point} * covariance.transform).entries;
      };
      return by_definition({covariance.family, {1}})(scaled(x), scaled(y));
    };
  }

  double dense_value(const Covariance& covariance) const {
    double sum = 0;
    for (const Numbers& y : targets)
      sum += DenseProcess(kernel_of(covariance), cloud, covariance.ridge, y, Trend::linear).log_likelihood;
    return sum;
  }

  /// The covariances at which a central difference is taken.
  static constexpr double step = 1e-5;
  static std::pair<Covariance, Covariance> around(const Covariance& covariance, const FreeParameters& free, int p) {
    Numbers change(free.count());
    change[p] = step;
    const Covariance ahead = stepped(covariance, free, change);
    change[p] = -step;
    return {ahead, stepped(covariance, free, change)};
  }

  template <class Value>
  static void expect_gradient(const Likelihood& found, const Covariance& covariance, const Value& value_at) {
    const FreeParameters free = all_free(covariance.family);
    ASSERT_EQ(found.gradient.size(), free.count());
    for (int p = 0; p < free.count(); ++p) {
      const auto [ahead, behind] = around(covariance, free, p);
      EXPECT_NEAR(found.gradient[p], (value_at(ahead) - value_at(behind)) / (2 * step), 1e-6) << p;
    }
  }

  const Cloud cloud = random_cloud(n, 3, 1);
  const Cloud targets{random_numbers(n, 2), random_numbers(n, 3)};
  const Sample sample = make_sample();
};

TEST_F(Likelihoods, AndTheirGradientsAreThoseOfTheDenseFormulas) {
  const ExactLikelihood exact(sample);
  const VecchiaLikelihood with_all_neighbours(sample, sheared({}), n - 1);
  for (const KernelFamily family : all_families) {
    SCOPED_TRACE(name(family));
    const Covariance covariance = sheared(family);
    for (const Likelihood& found :
         {exact(covariance, all_free(family)), with_all_neighbours(covariance, all_free(family))}) {
      EXPECT_NEAR(found.value + sample.change_of_units, dense_value(covariance), 1e-10);
      expect_gradient(found, covariance, [&](const Covariance& at) { return dense_value(at); });
    }
  }
}

TEST_F(Likelihoods, HaveFishersInformation) {
  const Covariance covariance = sheared(KernelFamily::matern32);
  const FreeParameters free = all_free(covariance.family);
  const auto matrix_at = [&](const Covariance& at) { return covariance_of(kernel_of(at), cloud, at.ridge); };
  const HostFactor factor(matrix_at(covariance));
  // A⁻¹·D for each parameter, column by column.
  std::vector<Cloud> products;
  Numbers traces(free.count());
  for (int p = 0; p < free.count(); ++p) {
    const auto [ahead, behind] = around(covariance, free, p);
    const Cloud lower = matrix_at(behind);
    Cloud& product = products.emplace_back(matrix_at(ahead));
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) product[j][i] = (product[j][i] - lower[j][i]) / (2 * step);
      product[j] = factor.solved(product[j]);
      traces[p] += product[j][j];
    }
  }
  const SmallMatrix found = VecchiaLikelihood(sample, covariance, n - 1)(covariance, free).information;
  for (int p = 0; p < free.count(); ++p) {
    for (int q = 0; q < free.count(); ++q) {
      double trace = 0;
      for (Index i = 0; i < n * n; ++i) trace += products[p][i / n][i % n] * products[q][i % n][i / n];
      // Each of the two targets has half of it.
      EXPECT_NEAR(found(p, q), trace - traces[p] * traces[q] / n, 1e-6);
    }
  }
}

TEST_F(Likelihoods, OfVecchiaConditionOnTheNearestEarlierPoints) {
  constexpr std::size_t neighbours = 4;
  const Covariance covariance = sheared(KernelFamily::matern12);
  const Function k = kernel_of(covariance);
  Cloud sorted(n);
  for (int axis = 0; axis < 3; ++axis) {
    const Numbers coordinates = detail::downloaded(sample.table.everywhere().axis(axis), n);
    for (Index i = 0; i < n; ++i) sorted[i].push_back(coordinates[i]);
  }
  // With the bits of the places reversed.
  Cloud earlier;
  double log_determinant = 0;
  for (Index turn = 0; turn < 32; ++turn) {
    Index place = 0;
    for (int bit = 0; bit < 5; ++bit) place = 2 * place + (turn >> bit & 1);
    if (place >= n) continue;
    const Coordinates& x = sorted[place];
    std::sort(earlier.begin(), earlier.end(), [&](const auto& a, const auto& b) { return k(x, a) > k(x, b); });
    Cloud near(earlier.begin(), earlier.begin() + static_cast<Index>(std::min(neighbours, earlier.size())));
    log_determinant -= HostFactor(covariance_of(k, near, covariance.ridge)).log_determinant();
    near.push_back(x);
    log_determinant += HostFactor(covariance_of(k, near, covariance.ridge)).log_determinant();
    earlier.push_back(x);
  }

  const VecchiaLikelihood vecchia(sample, covariance, neighbours);
  const Likelihood found = vecchia(covariance, all_free(covariance.family));
  const double variance_terms = n * (std::log(2 * M_PI * std::sqrt(found.variances[0] * found.variances[1])) + 1);
  EXPECT_NEAR(found.value, -variance_terms - log_determinant, 1e-10);
  expect_gradient(found, covariance, [&](const Covariance& at) { return vecchia(at, {}).value; });
}

}  // namespace
}  // namespace twill::test
