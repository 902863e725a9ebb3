#include <twill/algorithms/regression/model_file.hpp>
#include <twill/tests/kernel/reference.hpp>
#include <twill/tests/support/shared_folder.hpp>

namespace twill::test {
namespace {

Vector<double> values_of(const Numbers& numbers) {
  return vector_of<double>(Distribution(world(), static_cast<Index>(numbers.size())), 1, from_numbers(numbers));
}

double mean_of(const Numbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
}

TEST(Regression, StandardizesAndCentersAsTheDefinitionDoes) {
  const Cloud unit = random_cloud(70, 2, 1);
  const Cloud fresh = random_cloud(11, 2, 2);
  const auto in_table = [](Cloud cloud) {
    for (Coordinates& point : cloud) point = {0x1p28 + point[0], 0.1, -1e200 * point[1]};
    return cloud;
  };
  Numbers deviations;
  for (const int axis : {0, 1}) {
    Numbers column;
    for (const Coordinates& point : unit) column.push_back(point[axis]);
    const double mean = mean_of(column);
    for (double& value : column) value = std::pow(value - mean, 2);
    deviations.push_back(std::sqrt(mean_of(column)));
  }
  Numbers y = random_numbers(70, 3);
  const double mean = mean_of(y);
  Numbers centered = y;
  for (double& value : centered) value -= mean;
  const Function k = by_definition(Matern32(deviations));
  const Numbers wanted = dense_product(k, fresh, unit, dense_cholesky_solve(k, unit, 0.01, centered));

  const Distribution rows = lopsided(world(), 70);
  const auto values = vector_of<double>(rows, 2, [&](Index i, Index j) { return j == 0 ? y[i] : 1e6 - 2 * y[i]; });
  const KernelFit<double> fitted = fit(points_of(rows, in_table(unit)), values, Matern32{1}, 0.01, {true});
  EXPECT_TRUE(fitted.report.converged());
  EXPECT_TRUE(holds(
      predict(fitted.model, points_of(in_table(fresh))),
      [&](Index i, Index j) { return j == 0 ? mean + wanted[i] : 1e6 - 2 * (mean + wanted[i]); }, 1e-6));
}

TEST(Regression, InterpolatesAlongAConstantFeature) {
  const Vector<double> points = points_of({{1, 4}, {2, 4}, {3, 4}});
  for (const bool standardize : {false, true}) {
    const KernelModel<double> model = fit(points, values_of({5, -1, 2}), Gaussian{}, 0, {standardize}).model;
    EXPECT_TRUE(holds(predict(model, points), from_numbers({5, -1, 2}), 1e-9));
  }
}

TEST(Regression, AveragesEqualPointsWithoutCentering) {
  const KernelModel<double> model =
      fit(points_of({{2}, {2}}), values_of({1, 3}), Multiquadric{1}, 0.5, {false, false}).model;
  EXPECT_TRUE(holds(predict(model, points_of(Cloud{{2}})), from_numbers({4 / 2.5}), 1e-9));
}

TEST(Regression, NamesBadArgumentsOnEveryRank) {
  const Vector<double> points = points_of({{1}, {2}});
  EXPECT_ERROR((void)fit(points, values_of({1, 2, 3}), Gaussian{}, 1), "values has 3 rows, but points has 2");
  EXPECT_ERROR((void)fit(points, values_of({1, not_a_number}), Gaussian{}, 1),
               "values must be finite, and entry (1, 0)");
  EXPECT_ERROR((void)fit(values_of({}), values_of({}), Gaussian{}, 1), "no points");
  KernelModel<double> model = fit(points, values_of({1, 2}), Gaussian{}, 1).model;
  EXPECT_ERROR((void)predict(model, points_of({{1, 2}, {3, 4}})), "points has 2 columns, but the model has 1");
  model.features.clear();
  EXPECT_ERROR((void)predict(model, points), "list of features");
}

using ModelFile = InSharedFolder;

TEST_F(ModelFile, OpensOnOtherRanksAndInTheOtherPrecision) {
  const Cloud cloud = random_cloud(23, 2, 1);
  KernelModel<double> model =
      fit(points_of(cloud), values_of(random_numbers(23, 2)), Matern52{0.5, 2}, 0.1, {true}).model;
  model.features[1].name = "größe";
  save_model(model, folder / "m");
  const Numbers wanted = numbers_of(predict(model, points_of(cloud)));

  const Communicator some = ranks.split(ranks.rank() % 3 == 0 ? 0 : 1);
  const KernelModel<double> loaded = load_model<double>(some, folder / "m");
  EXPECT_TRUE(holds(predict(loaded, points_of(Distribution(some, 23), cloud)), from_numbers(wanted), 1e-13));
  EXPECT_EQ(loaded.features[1].name, "größe");
  EXPECT_EQ(loaded.ridge, 0.1);
  EXPECT_TRUE(
      holds(predict(load_model<float>(ranks, folder / "m"), points_of<float>(cloud)), from_numbers(wanted), 1e-4));
}

// Never replace this file: users have models like it.
TEST_F(ModelFile, OfVersion1OpensWhole) {
  const KernelModel<double> model = load_model<double>(ranks, TWILL_TEST_FOLDER "/kernel/version-1.model");
  EXPECT_EQ(model.ridge, 0.125);
  EXPECT_EQ(model.table_columns, 4);
  EXPECT_THAT(model.features,
              testing::ElementsAre(testing::FieldsAre("depth", 3, 10, 2), testing::FieldsAre("width", 0, -1, 0.5)));
  EXPECT_THAT(model.targets, testing::ElementsAre(testing::FieldsAre("load", 1, 100, 1)));
  const double sum =
      dense_product(by_definition(Matern32{1.5, 0.75}), {{0.5, 1}}, {{0, 1}, {1, -1}, {-2, 0.5}}, {3, -4, 0.25})[0];
  EXPECT_TRUE(holds(predict(model, points_of(Cloud{{11, -0.5}})), from_numbers({100 + sum}), 1e-13));
}

TEST_F(ModelFile, IsRefusedIfDamagedOrNewer) {
  const std::string sound = content_of(TWILL_TEST_FOLDER "/kernel/version-1.model");
  const auto open = [&](const std::string& content) { (void)load_model<double>(ranks, file("m", content)); };
  for (std::size_t place = 0; place < sound.size(); place += 19) {
    std::string changed = sound;
    changed[place] ^= 4;
    EXPECT_ERROR(open(changed), "damaged");
    EXPECT_ERROR(open(sound.substr(0, place)), "damaged");
  }
  EXPECT_ERROR(open(sound.substr(0, 12)), "cut short");
  EXPECT_ERROR(open(sound + '\n'), "damaged");
  EXPECT_ERROR(open(sound.substr(0, 8) + '\3' + sound.substr(9)),
               "format version 3, and this Twill reads up to version 2");
  EXPECT_ERROR((void)load_model<double>(ranks, folder / "missing"), "missing");
}

TEST_F(ModelFile, IsLeftAloneByAModelThatCannotBeSaved) {
  const std::string path = file("m", "old");
  EXPECT_ERROR(save_model(fit(points_of(Cloud{{1}}), values_of({1}), Multiquadric{1}, 1).model, path), "not a functor");
  const KernelModel<double> spoiled = fit(points_of(Cloud{{1}}), values_of({1}), Gaussian{}, 1).model;
  spoiled.weights.fill(Constant<double>{not_a_number});
  EXPECT_ERROR(save_model(spoiled, path), "weights must be finite");
  EXPECT_EQ(content_of(path), "old");
}

}  // namespace
}  // namespace twill::test
