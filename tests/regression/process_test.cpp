#include <twill/algorithms/regression/model_file.hpp>
#include <twill/algorithms/regression/scores.hpp>
#include <twill/tests/regression/dense_process.hpp>
#include <twill/tests/support/shared_folder.hpp>

namespace twill::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

template <class T = double>
GaussianProcessFit<T> fitted(const Cloud& cloud, const Cloud& targets, const GaussianProcessOptions& options = {}) {
  const Distribution rows = lopsided(world(), static_cast<Index>(cloud.size()));
  const auto values =
      vector_of<T>(rows, static_cast<Index>(targets.size()), [&](Index i, Index j) { return targets[j][i]; });
  GaussianProcessFit<T> result = fit_gaussian_process(points_of<T>(rows, cloud), values, options);
  EXPECT_TRUE(result.report.solve.converged());
  return result;
}

Numbers field_on(const Cloud& cloud, const Function& k, double ridge, std::uint64_t seed = 7) {
  return HostFactor(covariance_of(k, cloud, ridge)).drawn(seed);
}

template <class T>
void expect_posterior(const KernelModel<T>& model, const Cloud& fresh, const std::vector<DenseProcess>& wanted,
                      double tolerance, const Cloud& as_axes = {}) {
  const Cloud& places = as_axes.empty() ? fresh : as_axes;
  const Vector<T> points = points_of<T>(lopsided(world(), static_cast<Index>(fresh.size())), fresh);
  EXPECT_TRUE(holds(
      predict(model, points), [&](Index i, Index j) { return wanted[j].mean_at(places[i]); }, tolerance));
  EXPECT_TRUE(holds(
      predict_deviations(model, points), [&](Index i, Index j) { return wanted[j].deviation_at(places[i]); },
      tolerance));
}

template <class T>
class Process : public testing::Test {};
TYPED_TEST_SUITE(Process, Reals);

TYPED_TEST(Process, WithGivenParametersIsTheDenseOneForEachTarget) {
  const double tolerance = sizeof(TypeParam) == 8 ? 1e-7 : 3e-3;
  const Cloud cloud = random_cloud(40, 2, 1);
  Cloud targets{random_numbers(40, 2), random_numbers(40, 3)};
  for (std::size_t i = 0; i < cloud.size(); ++i) targets[1][i] += 5 - 3 * cloud[i][1];
  for (const Trend trend : {Trend::constant, Trend::linear, Trend::zero}) {
    GaussianProcessOptions options{KernelFamily::matern52, {0.3, 0.6}, 0.25, Anisotropy::none, trend};
    // The dense method takes the likelihood from its factor.
    if (trend == Trend::linear) options.matrix.method = KernelMethod::dense;
    const auto [model, report] = fitted<TypeParam>(cloud, targets, options);
    std::vector<DenseProcess> wanted;
    for (const Numbers& y : targets) wanted.emplace_back(by_definition(Matern52{0.3, 0.6}), cloud, 0.25, y, trend);
    expect_posterior(model, random_cloud(70, 2, 4), wanted, tolerance);
    EXPECT_EQ(report.reason, EstimationStop::all_given);
    EXPECT_NEAR(report.log_likelihood.value_or(0), wanted[0].log_likelihood + wanted[1].log_likelihood, 10 * tolerance);
  }
}

TYPED_TEST(Process, EndsAtAMaximumOfTheExactLikelihoodAndReportsItInTheTablesUnits) {
  const double tolerance = sizeof(TypeParam) == 8 ? 1e-5 : 2e-2;
  const auto in_table = [](Cloud cloud) {
    for (Coordinates& point : cloud) point = {64 + 16 * point[0], point[1] / 8};
    return cloud;
  };
  const Cloud unit = random_cloud(60, 2, 1);
  const Cloud cloud = in_table(unit);
  const Numbers y =
      field_on(unit, kernel_from({KernelFamily::matern32, 0, {0.5, 0.15}, {{0.8, 0.6}, {-0.6, 0.8}}}), 0.05);
  GaussianProcessOptions options{KernelFamily::matern32, {}, {}, Anisotropy::full, Trend::linear, {}, true};
  Index told = 0;
  options.estimation.progress = [&](const EstimationProgress& step) { told = step.iteration; };
  const auto [model, report] = fitted<TypeParam>(cloud, {y}, options);
  EXPECT_EQ(report.reason, EstimationStop::converged);
  EXPECT_TRUE(report.likelihood_is_exact);
  EXPECT_EQ(told, report.iterations);

  const auto dense = [&](const ProcessParameters& at) {
    return DenseProcess(kernel_from(at), cloud, at.ridge, y, Trend::linear);
  };
  const ProcessParameters found = parameters_of(model);
  const DenseProcess wanted = dense(found);
  expect_posterior(model, in_table(random_cloud(9, 2, 4)), {wanted}, tolerance);
  EXPECT_NEAR(report.log_likelihood.value_or(0), wanted.log_likelihood, tolerance);
  EXPECT_NEAR(found.variances.at(0), wanted.variance, tolerance);
  EXPECT_THAT((Numbers{found.intercepts.at(0), found.slopes.at(0).at(0), found.slopes[0].at(1)}),
              Pointwise(DoubleNear(10 * tolerance), wanted.beta));
  for (int which = 0; which < 6; ++which) {
    ProcessParameters other = found;
    (which < 2 ? other.ridge : other.length_scales[which / 2 - 1]) *= which % 2 == 0 ? 1.1 : 0.9;
    EXPECT_LT(dense(other).log_likelihood, wanted.log_likelihood) << which;
  }
}

TEST(DrawnFields, GiveBackTheirParametersByVecchiasLikelihood) {
  if (detail::imitates_gpu) GTEST_SKIP() << "the points that it takes are too many for the sanitizers";
  const Cloud cloud = random_cloud(1500, 2, 1);
  Numbers y = field_on(cloud, kernel_from({KernelFamily::matern32, 0, {0.12, 0.04}, {{0.8, 0.6}, {-0.6, 0.8}}}), 0.04);
  for (double& value : y) value = 100 + 3 * value;
  GaussianProcessOptions options{KernelFamily::matern32, {}, {}, Anisotropy::full};
  options.estimation.most_exact_points = 0;
  const auto [model, report] = fitted(cloud, {y}, options);
  EXPECT_EQ(report.reason, EstimationStop::converged);
  const ProcessParameters found = parameters_of(model);
  // About three standard errors.
  EXPECT_THAT(found.length_scales, ElementsAre(DoubleNear(0.12, 0.025), DoubleNear(0.04, 0.008)));
  EXPECT_THAT(found.directions.at(0), ElementsAre(DoubleNear(0.8, 0.04), DoubleNear(0.6, 0.05)));
  EXPECT_NEAR(found.variances.at(0), 9, 3);
  EXPECT_NEAR(found.variances[0] * found.ridge, 0.36, 0.09);
}

TEST(DrawnFields, GiveBackTheirKernel) {
  const Cloud cloud = random_cloud(detail::imitates_gpu ? 50 : 500, 1, 1);
  GaussianProcessOptions options;
  options.estimation.most_exact_points = 0;
  if (detail::imitates_gpu) options.estimation.neighbours = 8;
  for (const KernelFamily family : {KernelFamily::matern12, KernelFamily::gaussian}) {
    const auto [model, report] = fitted(cloud, {field_on(cloud, by_definition({family, {0.05}}), 1e-5)}, options);
    EXPECT_EQ(parameters_of(model).kernel, family);
    EXPECT_EQ(report.kernels.size(), 4);
  }
}

TEST(Estimates, OnAGridAreTheSameOnAnyRanks) {
  Cloud grid;
  for (int i = 0; i < 144; ++i) grid.push_back({std::floor(i / 12.0), i % 12 * 1.0});
  const Numbers y = field_on(grid, by_definition(Matern32{2, 4}), 0.1);
  GaussianProcessOptions options{KernelFamily::matern32, {}, {}, Anisotropy::axes};
  options.estimation.most_exact_points = 0;
  options.estimation.neighbours = 6;
  const auto likelihood_on = [&](const Communicator& ranks) {
    const Distribution rows(ranks, 144);
    return fit_gaussian_process(points_of(rows, grid), vector_of<double>(rows, 1, from_numbers(y)), options)
        .report.log_likelihood.value_or(not_a_number);
  };
  EXPECT_NEAR(likelihood_on(world()), likelihood_on(world().split(world().rank())), 1e-7);
}

TEST(Deviations, ByKrigingAreNearTheExactOnesInAGap) {
  Cloud cloud;
  for (const Coordinates& point : random_cloud(detail::imitates_gpu ? 300 : 1500, 2, 1)) {
    if (std::hypot(point[0] - 0.5, point[1] - 0.5) > 0.3) cloud.push_back(point);
  }
  const Numbers y = random_numbers(cloud.size(), 2);
  const Cloud fresh{{0.5, 0.5}, {0.6, 0.5}, {0.5, 0.25}, {0.05, 0.9}, {1.2, 0.5}, cloud[0], {1e9, 0}};
  // A smooth field learns more from the points that are left out.
  for (const auto& [family, most] :
       {std::pair(KernelFamily::matern12, 1.02), std::pair(KernelFamily::matern32, 1.08)}) {
    const DenseProcess wanted(by_definition({family, {0.4}}), cloud, 0.01, y, Trend::constant);
    const auto model = fitted(cloud, {y}, {family, {0.4}, 0.01}).model;
    const Numbers found = numbers_of(predict_deviations(model, points_of(fresh), {0}));
    for (std::size_t i = 0; i < fresh.size(); ++i)
      EXPECT_THAT(found[i] / wanted.deviation_at(fresh[i]), testing::AllOf(testing::Ge(1 - 1e-6), testing::Le(most)))
          << i;
  }
}

TEST(Spheres, MeasureChordsInDegreesAcrossTheDateLine) {
  Cloud angles = random_cloud(30, 3, 1);
  for (Coordinates& point : angles) point = {80 * point[0], point[1], 150 + 60 * point[2]};
  const auto on_sphere = [](Cloud cloud) {
    for (Coordinates& point : cloud) {
      const double north = point[0] * M_PI / 180;
      const double east = point[2] * M_PI / 180;
      point = {std::cos(north) * std::sin(east), point[1], std::cos(north) * std::cos(east), std::sin(north)};
      for (const int axis : {0, 2, 3}) point[axis] *= 180 / M_PI;
    }
    return cloud;
  };
  const Numbers y = field_on(on_sphere(angles), by_definition(Matern32{30, 1, 30, 30}), 0.01);
  const GaussianProcessOptions options{KernelFamily::matern32, {}, 0.01, Anisotropy::axes, Trend::linear, Sphere{2, 0}};
  const auto model = fitted(angles, {y}, options).model;
  Numbers lengths = parameters_of(model).length_scales;
  ASSERT_THAT(lengths, ElementsAre(lengths.back(), testing::_, testing::_));
  lengths.push_back(double{lengths[0]});
  const Cloud fresh{{40, 0.5, 190}, {40, 0.5, -170}, {90, 0.1, 0}};
  expect_posterior(model, fresh, {{by_definition(Matern32(lengths)), on_sphere(angles), 0.01, y, Trend::linear}}, 1e-5,
                   on_sphere(fresh));
  EXPECT_ERROR((void)predict(model, points_of(Cloud{{190, 0, 40}})),
               "a latitude must lie from -90 to 90 degrees, and one is 190");
}

TEST(Spheres, FindNoSlopeAcrossAMeridianThatHasAllThePoints) {
  const GaussianProcessOptions options{KernelFamily::matern12, {10}, 0.1, {}, Trend::linear, Sphere{}};
  const auto model = fitted({{90, 0}, {90, 10}, {90, 20}, {90, 30}, {90, 40}}, {{0, 1, 2, 3, 4}}, options).model;
  EXPECT_TRUE(holds(predict(model, points_of(Cloud{{90.1, 20}})), all_equal(2), 0.01));
}

class AwkwardData : public testing::Test {
 protected:
  template <class Value>
  Numbers values_by(const Value& value) const {
    Numbers y;
    for (const Coordinates& point : cloud) y.push_back(value(point));
    return y;
  }

  const Cloud cloud = random_cloud(30, 2, 1);
  const Cloud middle{{0.5, 0.5}};
  const Numbers noisy = field_on(cloud, by_definition(Matern32{0.5}), 0.05);
  GaussianProcessOptions options{KernelFamily::matern32};
};

TEST_F(AwkwardData, ATargetThatIsItsTrendHasNoVariance) {
  options.trend = Trend::linear;
  const Numbers plane = values_by([](const Coordinates& x) { return 0.1 + 0.3 * x[0] - 7 * x[1]; });
  const auto [model, report] = fitted(cloud, {Numbers(30, 0.1), plane}, options);
  EXPECT_EQ(report.reason, EstimationStop::exact_trend);
  EXPECT_FALSE(report.log_likelihood);
  EXPECT_TRUE(holds(
      predict(model, points_of(middle)), [](Index, Index j) { return j == 0 ? 0.1 : -3.25; }, 1e-13));
  EXPECT_TRUE(holds(predict_deviations(model, points_of(middle)), all_equal(0)));
  EXPECT_NEAR(fitted(cloud, {plane, noisy}, options).model.ridge, fitted(cloud, {noisy}, options).model.ridge, 1e-9);
}

TEST_F(AwkwardData, AConstantOrRedundantColumnChangesNothing) {
  options.trend = Trend::linear;
  Cloud wider = cloud;
  for (Coordinates& point : wider) point = {point[0], point[1], point[0] < 0.5 ? 0.3 : 0.1 + 0.2, point[1]};
  for (const Anisotropy anisotropy : {Anisotropy::axes, Anisotropy::full}) {
    options.anisotropy = anisotropy;
    EXPECT_THAT(
        numbers_of(predict(fitted(wider, {noisy}, options).model, points_of(Cloud{{0.5, 0.5, 1.3, 0.5}}))),
        Pointwise(DoubleNear(0.01), numbers_of(predict(fitted(cloud, {noisy}, options).model, points_of(middle)))));
  }
}

TEST_F(AwkwardData, CopiedRowsAreNoSignOfLowNoiseButNewMeasurementsAre) {
  Cloud twice = cloud;
  twice.insert(twice.end(), cloud.begin(), cloud.end());
  Numbers y = noisy;
  y.insert(y.end(), noisy.begin(), noisy.end());
  const ProcessParameters once = parameters_of(fitted(cloud, {noisy}, options).model);
  const auto [model, report] = fitted(twice, {y}, options);
  EXPECT_EQ(report.copied_rows, 30);
  EXPECT_NEAR(model.ridge / once.ridge, 1, 1e-4);
  EXPECT_NEAR(parameters_of(model).variances.at(0) / once.variances.at(0), 1, 1e-4);

  for (int i = 0; i < 30; ++i) y[i] += i % 2 == 0 ? 0.02 : -0.02;
  const ProcessParameters measured = parameters_of(fitted(twice, {y}, options).model);
  EXPECT_NEAR(measured.variances.at(0) * measured.ridge, 2e-4, 2e-5);
}

TEST_F(AwkwardData, WithoutNoiseAreInterpolated) {
  const auto smooth = [](const Coordinates& x) { return std::sin(2 * x[0] + x[1]); };
  const auto model = fitted(cloud, {values_by(smooth)}, {KernelFamily::gaussian}).model;
  EXPECT_LT(model.ridge, 1e-7);
  EXPECT_TRUE(holds(predict(model, points_of(middle)), all_equal(smooth(middle[0])), 1e-4));
  EXPECT_TRUE(holds(predict_deviations(model, points_of(middle)), all_equal(0), 1e-3));
}

TEST_F(AwkwardData, TwoPointsGiveTheirMeanAndSpread) {
  const auto model = fitted({{0}, {1}}, {{1, 3}}).model;
  EXPECT_TRUE(holds(predict(model, points_of(Cloud{{0.5}})), all_equal(2), 1e-6));
  EXPECT_TRUE(holds(predict_deviations(model, points_of(Cloud{{0.5}})), all_equal(1), 0.02));
  options.trend = Trend::linear;
  EXPECT_ERROR(fitted({{0}, {1}}, {{1, 3}}, options), "2 points leave nothing to estimate");
  EXPECT_ERROR(fitted({{0}}, {{1}}), "1 point leaves nothing to estimate");
}

TEST_F(AwkwardData, BadOptionsAreNamedOnEveryRank) {
  EXPECT_ERROR(fitted(cloud, {noisy}, {{}, {1, 2, 3}}), "3 length scales, but the points have 2 axes");
  EXPECT_ERROR(fitted(cloud, {noisy}, {{}, {}, -1}), "the ridge must be finite and 0 or more, and is -1");
  EXPECT_ERROR(fitted(cloud, {noisy}, {KernelFamily::laplacian, {}, {}, Anisotropy::full}), "takes no full metric");
  EXPECT_ERROR(fitted(cloud, {noisy}, {{}, {}, {}, {}, {}, Sphere{1, 2}}), "a sphere needs two of the 2 features");
  EXPECT_ERROR(fitted(cloud, {noisy}, {{}, {1, 2}, {}, {}, {}, Sphere{}}), "share a length scale, and have 1 and 2");
  options.estimation.max_iterations = 1;
  EXPECT_EQ(fitted(cloud, {noisy}, options).report.reason, EstimationStop::max_iterations);
  options.estimation.neighbours = 10 + world().rank();
  if (world().size() > 1) {
    EXPECT_ERROR(fitted(cloud, {noisy}, options), "the neighbours of the estimation");
  }
}

using ProcessFile = InSharedFolder;

TEST_F(ProcessFile, KeepsEveryPartOfAModel) {
  const Cloud cloud = random_cloud(20, 3, 1);
  GaussianProcessOptions options{KernelFamily::matern12, {}, 0.1, Anisotropy::full, Trend::linear, Sphere{0, 2}, true};
  options.estimation.max_iterations = 2;
  const auto model = fitted(cloud, {random_numbers(20, 2), random_numbers(20, 3)}, options).model;
  save_model(model, folder / "m");
  const auto loaded = load_model<double>(ranks, folder / "m");
  const Vector<double> fresh = points_of(random_cloud(5, 3, 4));
  EXPECT_THAT(numbers_of(predict(loaded, fresh).column_window(1)),
              Pointwise(DoubleNear(1e-12), numbers_of(predict(model, fresh).column_window(1))));
  EXPECT_THAT(numbers_of(predict_deviations(loaded, fresh).column_window(1)),
              Pointwise(DoubleNear(1e-12), numbers_of(predict_deviations(model, fresh).column_window(1))));
}

// Never replace this file: users have models like it.
TEST_F(ProcessFile, OfVersion2OpensWhole) {
  const auto model = load_model<double>(ranks, TWILL_TEST_FOLDER "/regression/version-2.model");
  const ProcessParameters found = parameters_of(model);
  EXPECT_EQ(found.kernel, KernelFamily::matern12);
  EXPECT_THAT(found.length_scales, ElementsAre(DoubleNear(8, 1e-13), DoubleNear(4, 1e-13), DoubleNear(2, 1e-13)));
  EXPECT_THAT(found.variances, ElementsAre(9));
  // (0°, 90°) is the pole, 4 above the center. The rotation makes that 4 along the longest scale, from the only point.
  const Vector<double> pole = points_of(Cloud{{0, 90}});
  EXPECT_TRUE(holds(predict(model, pole), all_equal(100 + 0.25 * 4 + 2 * std::exp(-0.5)), 1e-12));
  EXPECT_TRUE(holds(predict_deviations(model, pole), all_equal(3 * std::sqrt(1.5 - std::exp(-1) / 1.5)), 1e-12));
}

TEST_F(ProcessFile, OfVersion1HasNoDeviationsEvenIfSavedAgain) {
  save_model(load_model<double>(ranks, TWILL_TEST_FOLDER "/kernel/version-1.model"), folder / "m");
  const auto model = load_model<double>(ranks, folder / "m");
  EXPECT_THAT(parameters_of(model).length_scales, ElementsAre(3, 0.375));
  EXPECT_ERROR((void)predict_deviations(model, points_of(Cloud{{1, 2}})), "format version 1");
}

TEST(ScoresOfPredictions, AreThoseOfTheirDefinitions) {
  const auto column = [](const Numbers& numbers) {
    return vector_of<double>(lopsided(world(), 4), 1, from_numbers(numbers));
  };
  const Scores scores = scores_of(column({0, 1, 2, 5}), column({1, not_a_number, -1, 5.5}), column({2, 1, 1, 0}));
  // The integral of (F(x) − [x > y])² over x, for each row.
  double crps = 0.5;
  for (const auto& [error, deviation] : {std::pair(1.0, 2.0), std::pair(-3.0, 1.0)}) {
    for (int i = -20000; i < 20000; ++i) {
      const double x = (i + 0.5) / 1000;
      crps += std::pow(std::erfc(-x / deviation * M_SQRT1_2) / 2 - (x > error ? 1 : 0), 2) / 1000;
    }
  }
  EXPECT_THAT(
      scores,
      testing::FieldsAre(3, 1.5, DoubleNear(std::sqrt(10.25 / 3), 1e-15), testing::Optional(DoubleNear(crps / 3, 1e-6)),
                         testing::Optional(DoubleNear((6 * 1.959964 + 40 * 1.540036) / 3, 1e-5)), 1.0 / 3));
}

}  // namespace
}  // namespace twill::test
