#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/tests/kernel/reference.hpp>

namespace twill::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

struct Way {
  KernelMethod method;
  KernelPreconditioner preconditioner;

  KernelSolveOptions options(double tolerance) const { return {tolerance, 2000, preconditioner}; }
};

const std::vector<Way> all_ways{{KernelMethod::automatic, KernelPreconditioner::automatic},
                                {KernelMethod::stored, KernelPreconditioner::pivoted_cholesky},
                                {KernelMethod::fused, KernelPreconditioner::sparse_inverse},
                                {KernelMethod::dense, KernelPreconditioner::automatic}};

double true_residual(const Function& k, const Cloud& cloud, double ridge, const Numbers& b, const Numbers& w) {
  return relative_gap(dense_product(k, cloud, cloud, w, ridge), b);
}

template <class T>
class KernelSolve : public testing::Test {};
TYPED_TEST_SUITE(KernelSolve, Reals);

TYPED_TEST(KernelSolve, MatchesDenseCholesky) {
  using T = TypeParam;
  const double tolerance = sizeof(T) == 8 ? 1e-11 : 1e-4;
  const Cloud cloud = random_cloud(130, 3, 1);
  const Numbers b = random_numbers(cloud.size(), 2);
  const auto points = points_of<T>(lopsided(world(), 130), cloud).local();
  for (const auto& [kernel, k] :
       {std::pair<Kernel<T>, Function>(Matern32{0.3, 0.5, 1}, by_definition(Matern32{0.3, 0.5, 1})),
        std::pair<Kernel<T>, Function>(Multiquadric{0.3}, Multiquadric{0.3}.on_host())}) {
    const Numbers wanted = dense_cholesky_solve(k, cloud, 0.125, b);
    for (const Way& way : all_ways) {
      KernelSolveOptions options = way.options(tolerance);
      if (way.method == KernelMethod::stored) options.rank = 70;
      const auto [report, w] = solved(KernelMatrix<T>(world(), points, kernel, 0.125, {way.method}), b, options);
      EXPECT_TRUE(report.converged()) << name(way.preconditioner);
      EXPECT_LT(report.iterations, 35) << name(way.preconditioner);
      EXPECT_LT(relative_gap(w, wanted), 20 * tolerance) << name(way.preconditioner);
      EXPECT_NEAR(report.residual, true_residual(k, cloud, 0.125, b, w), 200 * epsilon_of<T>);
    }
  }
}

TEST(KernelSolver, SolvesSeveralColumnsAndLendsItsPreconditioner) {
  const Cloud cloud = random_cloud(50, 2, 1);
  const std::vector<Numbers> b{random_numbers(50, 1), Numbers(50), random_numbers(50, 2)};
  const Function k = by_definition(Laplacian{0.5});
  const std::vector<Numbers> wanted{dense_cholesky_solve(k, cloud, 0.01, b[0]), b[1],
                                    dense_cholesky_solve(k, cloud, 0.01, b[2])};
  for (const Way& way : all_ways) {
    const KernelMatrix<double> matrix = matrix_of(cloud, Laplacian{0.5}, 0.01, {way.method});
    const KernelSolver<double> solver(matrix, way.options(1e-12));
    const auto columns = vector_of<double>(matrix.range(), 3, [&](Index i, Index j) { return b[j][i]; });
    const Vector<double> w(matrix.domain(), 3);
    EXPECT_TRUE(solver.solve(columns, w).converged());
    EXPECT_TRUE(holds(
        w, [&](Index i, Index j) { return wanted[j][i]; }, 1e-9));
    EXPECT_TRUE(holds(w.column_window(1), from_numbers(b[1])));
    EXPECT_LT(cg(matrix, solver.preconditioner(), columns, Vector<double>(matrix.domain(), 3)).iterations, 10);
  }
}

TEST(KernelSolver, ReportsAnIterationLimitWithoutAPreconditioner) {
  const Cloud cloud = random_cloud(40, 2, 1);
  const Numbers b = random_numbers(40, 2);
  const auto [report, w] = solved(matrix_of(cloud, Matern12{}, 0.01), b, {1e-9, 3, KernelPreconditioner::none});
  EXPECT_EQ(report.reason, StopReason::max_iterations);
  EXPECT_EQ(report.preconditioner, KernelPreconditioner::none);
  EXPECT_NEAR(report.residual, true_residual(by_definition(Matern12{}), cloud, 0.01, b, w), 1e-12);
}

TEST(KernelSolver, FactorsASmoothKernelDirectlyAtAnyRidge) {
  const Cloud cloud = random_cloud(600, 2, 1);
  const Gaussian kernel{M_SQRT1_2};
  for (const double ridge : {0.0, 1e-12, 1e-3}) {
    const Numbers b = dense_product(by_definition(kernel), cloud, cloud, random_numbers(600, 2), ridge);
    const auto [report, w] = solved(matrix_of(cloud, kernel, ridge), b, {1e-9});
    EXPECT_EQ(report.method, KernelMethod::low_rank);
    EXPECT_EQ(report.iterations, 0);
    EXPECT_LT(report.rank, 100);
    EXPECT_LT(true_residual(by_definition(kernel), cloud, ridge, b, w), 1e-9);
  }
}

TEST(KernelSolver, FactorsAFewRoughPointsDenselyUnlessTheRidgeIsTooSmall) {
  const Cloud cloud = random_cloud(detail::imitates_gpu ? 270 : 700, 5, 1);
  const Numbers b = random_numbers(cloud.size(), 2);
  const auto [report, w] = solved(matrix_of(cloud, Matern12{}, 1e-6), b);
  EXPECT_EQ(report.method, KernelMethod::dense);
  EXPECT_EQ(report.iterations, 0);
  EXPECT_LT(true_residual(by_definition(Matern12{}), cloud, 1e-6, b, w), 1e-11);
  EXPECT_NE(solved(matrix_of(random_cloud(130, 5, 1), Matern12{}), b).report.method, KernelMethod::dense);
}

struct NegativeKernel {
  KOKKOS_INLINE_FUNCTION double operator()(Point<double> /*x*/, Point<double> /*y*/) const { return -1; }
};

TEST(KernelSolver, GivesADenseDeterminantOnlyOfADefiniteMatrix) {
  const KernelMatrixOptions dense{KernelMethod::dense};
  const auto apart = solved(matrix_of({{0}, {1}}, Matern12{}, 0.5, dense), {1, 1}).report;
  EXPECT_NEAR(apart.log_determinant.value_or(0), std::log(2.25 - std::exp(-2)), 1e-14);
  const auto [report, w] = solved(matrix_of({{1}, {1}}, Matern12{}, 0, dense), {3, 3});
  EXPECT_FALSE(report.log_determinant);
  EXPECT_NEAR(w[0] + w[1], 3, 1e-7);
  EXPECT_ERROR(solved(matrix_of({{0}, {1}}, NegativeKernel{}, 0, dense), {1, 1}), "not positive semidefinite");
}

TEST(KernelSolver, RefinesALowRankSolveWhoseRankFallsShort) {
  const Cloud cloud = random_cloud(100, 2, 1);
  const Numbers b = random_numbers(100, 2);
  KernelSolveOptions options{1e-10};
  options.rank = 40;
  const auto [report, w] = solved(matrix_of(cloud, Matern52{}, 0.01, {KernelMethod::low_rank}), b, options);
  EXPECT_EQ(report.rank, 40);
  EXPECT_GT(report.iterations, 0);
  EXPECT_LT(true_residual(by_definition(Matern52{}), cloud, 0.01, b, w), 1e-10);
}

TEST(KernelSolver, PicksThePreconditionerThatSuitsTheKernel) {
  if (detail::imitates_gpu && world().size() > 1) GTEST_SKIP() << "the probe is the same on one rank";
  const Index n = detail::imitates_gpu ? 900 : 3000;
  const Cloud cloud = random_cloud(n, 2, 1);
  const Numbers b = random_numbers(n, 2);
  const KernelReport rough = solved(matrix_of(cloud, Matern12{0.02}, 1e-6, {KernelMethod::fused}), b).report;
  EXPECT_EQ(rough.preconditioner, KernelPreconditioner::sparse_inverse);
  EXPECT_TRUE(rough.converged());
  const KernelReport smooth = solved(matrix_of(cloud, Matern52{1}, 0.1, {KernelMethod::fused}), b).report;
  EXPECT_EQ(smooth.preconditioner, KernelPreconditioner::pivoted_cholesky);
  EXPECT_TRUE(smooth.converged());
  EXPECT_LT(std::max(rough.iterations, smooth.iterations), 15);
}

TEST(KernelSolver, NeighboursKeepIterationsFewAsASphereFills) {
  for (const int n : {250, detail::imitates_gpu ? 500 : 4000}) {
    Cloud sphere;
    for (int i = 0; i < n; ++i) {
      const double z = 1 - (2.0 * i + 1) / n;
      const double angle = i * M_PI * (3 - std::sqrt(5));
      sphere.push_back({std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z});
    }
    const KernelReport report =
        solved(matrix_of(sphere, Matern32{1}), random_numbers(n, 1), all_ways[2].options(1e-8)).report;
    EXPECT_TRUE(report.converged());
    EXPECT_LE(report.iterations, 16);
  }
}

TEST(KernelSolver, RepeatedPointsNeedARidgeOrEqualValues) {
  const Cloud twice{{0.5, -0.0}, {0.5, 0}};
  for (const Way& way : all_ways) {
    const Numbers w = solved(matrix_of(twice, Gaussian{}, 0.25, {way.method}), {1, 3}, way.options(1e-12)).w;
    EXPECT_NEAR(w[0] + w[1], 4 / 2.25, 1e-11);

    const KernelMatrix<double> singular = matrix_of(twice, Gaussian{}, 0, {way.method});
    EXPECT_ERROR(solved(singular, {1, 3}, way.options(1e-8)),
                 "points 0 and 1, counted from 0, are equal but have different values");
    const Solved equal = solved(singular, {3, 3}, way.options(1e-8));
    EXPECT_TRUE(equal.report.converged()) << name(way.preconditioner);
    EXPECT_NEAR(equal.w[0] + equal.w[1], 3, 1e-7);
  }
}

TEST(KernelSolver, InterpolatesManyRepeatedPointsWithoutARidge) {
  Cloud cloud = random_cloud(150, 2, 1);
  Numbers b = random_numbers(150, 2);
  for (std::size_t i = 60; i < 150; ++i) std::tie(cloud[i], b[i]) = std::pair(cloud[i % 7], b[i % 7]);
  for (const Way& way : all_ways) {
    const auto [report, w] = solved(matrix_of(cloud, Matern12{0.3}, 0, {way.method}), b, way.options(1e-8));
    EXPECT_TRUE(report.converged()) << name(way.preconditioner);
    EXPECT_LT(true_residual(by_definition(Matern12{0.3}), cloud, 0, b, w), 2e-8);
  }
}

TEST(KernelSolver, NeighboursInterpolatePointsThatAllRepeat) {
  Cloud cloud = random_cloud(300, 2, 1);
  Numbers b = random_numbers(300, 2);
  for (std::size_t i = 50; i < 300; ++i) std::tie(cloud[i], b[i]) = std::pair(cloud[i % 50], b[i % 50]);
  const auto [report, w] =
      solved(matrix_of(cloud, Matern32{0.3}), b, {1e-8, 300, KernelPreconditioner::sparse_inverse});
  EXPECT_TRUE(report.converged());
  EXPECT_LT(true_residual(by_definition(Matern32{0.3}), cloud, 0, b, w), 2e-8);
}

TEST(KernelSolver, TakesPointsThatNearlyCoincideFarFromTheOrigin) {
  Cloud cloud = random_cloud(30, 3, 1);
  for (Coordinates& point : cloud) {
    for (double& coordinate : point) coordinate = 30 + 1e-8 * coordinate;
  }
  const Numbers b = random_numbers(30, 2);
  for (const BuiltInKernel& kernel : std::vector<BuiltInKernel>{Matern12{}, Matern32{}}) {
    const Numbers wanted = dense_cholesky_solve(by_definition(kernel), cloud, 1e-3, b);
    for (const Way& way : all_ways) {
      EXPECT_LT(relative_gap(solved(matrix_of(cloud, kernel, 1e-3, {way.method}), b, way.options(1e-10)).w, wanted),
                1e-9);
    }
  }
}

TEST(KernelSolver, SaysWhenRoundingForbidsTheTolerance) {
  const Cloud cloud = random_cloud(500, 2, 1);
  const Numbers b = random_numbers(500, 2);
  const auto [report, w] = solved(matrix_of(cloud, Gaussian{M_SQRT1_2}, 1e-12), b, {1e-14});
  EXPECT_FALSE(report.converged());
  EXPECT_LT(report.iterations, 200);
  // Both products are rounding, on weights of 1e12.
  const double truth = true_residual(by_definition(Gaussian{M_SQRT1_2}), cloud, 1e-12, b, w);
  EXPECT_THAT(report.residual / truth, testing::AllOf(testing::Gt(0.2), testing::Lt(5)));
}

TEST(KernelSolver, TakesNoPointsAndOne) {
  for (const Way& way : all_ways) {
    const KernelMatrix<double> empty(world(), points_of(Distribution(world(), 0), {}, 2).local(), Gaussian{}, 0,
                                     {way.method});
    EXPECT_TRUE(solved(empty, {}, way.options(1e-12)).report.converged());
    EXPECT_THAT(solved(matrix_of({{4}}, Gaussian{}, 1, {way.method}), {3}, way.options(1e-12)).w,
                Pointwise(DoubleNear(1e-12), {1.5}));
  }
}

struct NotAKernel {
  double off_diagonal;

  KOKKOS_INLINE_FUNCTION double operator()(Point<double> x, Point<double> y) const {
    return x[0] == y[0] ? 1 : off_diagonal;
  }
};

TEST(KernelSolver, EndsOnAFunctorThatIsNotFinite) {
  for (const Way& way : all_ways) {
    const KernelMatrix<double> matrix = matrix_of(random_cloud(20, 1, 1), NotAKernel{not_a_number}, 0.1, {way.method});
    if (way.method == KernelMethod::dense) {
      EXPECT_ERROR(solved(matrix, random_numbers(20, 2)), "or not finite");
    } else {
      EXPECT_EQ(solved(matrix, random_numbers(20, 2), way.options(1e-8)).report.reason, StopReason::not_finite);
    }
  }
}

TEST(KernelSolver, NamesBadArgumentsOnEveryRank) {
  const Cloud cloud = random_cloud(4, 1, 1);
  const KernelMatrix<double> matrix = matrix_of(cloud, Gaussian{}, 1);
  const Numbers b{1, 2, 3, 4};
  EXPECT_ERROR(solved(matrix, {1, 2, 3, not_a_number}), "b must be finite, and entry (3, 0) is not");
  EXPECT_ERROR(solved(matrix, b, {-1}), "tolerance must be finite and 0 or more");
  EXPECT_ERROR(solved(matrix, b, {1e-6, 5, KernelPreconditioner::automatic, -2}), "rank must be 0 or more");
  EXPECT_ERROR(solved(matrix, b, {1e-6, 5, KernelPreconditioner::automatic, 0, 0}), "neighbours must number 1 to 1000");
  const auto points = points_of(cloud).local();
  EXPECT_ERROR(solved(KernelMatrix<double>(world(), points, points, Gaussian{}), b), "one set of points");
  const Vector<double> w(matrix.domain());
  EXPECT_ERROR((void)solve(matrix, w, w), "w shares entries with b");
}

}  // namespace
}  // namespace twill::test
