#include <twill/algorithms/regression/regression.hpp>
#include <twill/tests/kernel/clouds.hpp>

namespace twill::test {
namespace {

/// The flat form and nested bases.
class CompressedSolve : public testing::TestWithParam<KernelMethod> {
 protected:
  static KernelMatrixOptions options(std::optional<double> tolerance) {
    return GetParam() == KernelMethod::nested ? nesting(tolerance) : compressing(tolerance);
  }
};

INSTANTIATE_TEST_SUITE_P(Hierarchical, CompressedSolve,
                         testing::Values(KernelMethod::hierarchical, KernelMethod::nested),
                         [](const auto& method) { return std::string(name(method.param)); });

TEST_P(CompressedSolve, MatchesDenseCholeskyWithEveryPreconditioner) {
  const Cloud cloud = cloud_of(Shape::repeated, detail::imitates_gpu ? 120 : 500, 2, 1);
  const Numbers b = random_numbers(cloud.size(), 2);
  for (const auto& [kernel, k] :
       {std::pair<Kernel<double>, Function>(Matern12{0.2}, by_definition(Matern12{0.2})),
        std::pair<Kernel<double>, Function>(Multiquadric{0.1}, Multiquadric{0.1}.on_host())}) {
    const Numbers wanted = dense_cholesky_solve(k, cloud, 0.1, b);
    for (const KernelPreconditioner preconditioner :
         {KernelPreconditioner::pivoted_cholesky, KernelPreconditioner::sparse_inverse}) {
      const auto [report, w] =
          solved(matrix_of(cloud, kernel, 0.1, options(std::nullopt)), b, {1e-8, 500, preconditioner});
      EXPECT_TRUE(report.converged());
      EXPECT_EQ(report.method, GetParam());
      EXPECT_FALSE(report.residual_is_estimated);
      EXPECT_NEAR(report.residual, relative_gap(dense_product(k, cloud, cloud, w, 0.1), b), 1e-12);
      EXPECT_LT(relative_gap(w, wanted), 1e-7);
    }
  }
}

TEST(HierarchicalSolve, FindsFarBlocksEmptyAtATinyLengthScale) {
  const Cloud grid = cloud_of(Shape::gridded, 1024, 2, 1);
  Numbers b = random_numbers(grid.size(), 2);
  const auto [report, w] =
      solved(matrix_of(grid, Gaussian{1e-6}, 0.25, compressing(1e-8)), b, {1e-12, 10, KernelPreconditioner::none});
  for (double& entry : b) entry /= 1.25;
  EXPECT_LT(relative_gap(w, b), 1e-14);
  const Compression compression = report.compression.value_or(Compression{});
  EXPECT_GT(compression.zero_blocks, 0);
  EXPECT_EQ(compression.max_rank, 0);
}

TEST_P(CompressedSolve, SaysWhenNoCompressionReachesTheTolerance) {
  const Cloud cloud = random_cloud(100, 2, 1);
  const Numbers b = random_numbers(cloud.size(), 2);
  const auto [report, w] = solved(matrix_of(cloud, Gaussian{1}, 1e-12, options(std::nullopt)), b, {1e-14, 20});
  EXPECT_FALSE(report.converged());
  EXPECT_GT(report.residual, 1e-10);
}

TEST_P(CompressedSolve, EstimatesTheTrueResidualAndNestedIsChosenForManyPointsInAPlane) {
  if (detail::imitates_gpu && world().size() == 1) GTEST_SKIP() << "teams of several threads are too slow";
  const Cloud cloud = random_cloud(detail::imitates_gpu ? 450 : 40000, 2, 1);
  const Numbers b = random_numbers(cloud.size(), 2);
  const KernelMethod method =
      detail::imitates_gpu || GetParam() != KernelMethod::nested ? GetParam() : KernelMethod::automatic;
  const auto [report, w] = solved(matrix_of(cloud, Matern12{0.05}, 0.01, {method}), b, {1e-6});
  EXPECT_TRUE(report.converged());
  EXPECT_EQ(report.method, GetParam());
  EXPECT_TRUE(report.residual_is_estimated);
  const double exact = relative_gap(times(matrix_of(cloud, Matern12{0.05}, 0.01, {KernelMethod::fused}), w), b);
  EXPECT_THAT(report.residual, testing::AllOf(testing::Gt(0.8 * exact), testing::Lt(3 * exact)));
}

TEST_P(CompressedSolve, PredictionKeepsItsToleranceWhereWeightsCancel) {
  const Index count = detail::imitates_gpu ? 100 : 800;
  const Cloud known = random_cloud(count, 2, 1);
  const Cloud unknown = cloud_of(Shape::gridded, count, 2, 2);
  const Vector<double> points = points_of(known);
  const auto values = vector_of<double>(points.distribution(), 1, from_numbers(random_numbers(count, 3)));
  const KernelModel<double> model = fit(points, values, Matern32{0.5}, 1e-4, {false, false}).model;
  const Numbers wanted = dense_product(by_definition(Matern32{0.5}), unknown, known, numbers_of(model.weights));
  EXPECT_LT(relative_gap(numbers_of(predict(model, points_of(unknown), options(1e-5))), wanted), 1e-4);
}

}  // namespace
}  // namespace twill::test
