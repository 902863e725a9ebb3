#include <twill/algorithms/kernel/detail/compressed_solver.hpp>
#include <twill/algorithms/kernel/detail/matrix_state.hpp>
#include <twill/tests/kernel/clouds.hpp>

namespace twill::test {
namespace {

/// Teams of several threads are slow where a GPU is imitated.
constexpr Index usual_count = detail::imitates_gpu ? 300 : 2500;

template <class T>
class Nested : public testing::Test {
 protected:
  static constexpr double tolerance = sizeof(T) == 8 ? 1e-7 : 1e-4;

  /// The points lie unevenly, with none on rank 1.
  static KernelMatrix<T> square(const Cloud& cloud, const Kernel<T>& kernel, const KernelMatrixOptions& options,
                                double ridge = 0) {
    return {world(), spread(cloud).local(), kernel, ridge, options};
  }

  static Vector<T> spread(const Cloud& cloud) {
    return points_of<T>(lopsided(world(), static_cast<Index>(cloud.size())), cloud);
  }

  static double error_of(const KernelMatrix<T>& matrix, const Function& k, const Cloud& targets, const Cloud& sources) {
    const Numbers x = random_numbers(sources.size(), 5);
    const Numbers wanted = dense_product(k, targets, sources, x);
    return relative_gap(times(matrix, x), wanted);
  }
};
TYPED_TEST_SUITE(Nested, Reals);

TYPED_TEST(Nested, MeetsItsToleranceOnEveryShape) {
  const std::vector<KernelFamily> families{KernelFamily::gaussian, KernelFamily::matern12, KernelFamily::matern32,
                                           KernelFamily::matern52};
  std::size_t turn = 0;
  for (const Shape shape : {Shape::uniform, Shape::clustered, Shape::gridded, Shape::repeated, Shape::line,
                            Shape::equal, Shape::sphere, Shape::outliers}) {
    for (Index axes = 1; axes <= 3; ++axes, ++turn) {
      if (detail::imitates_gpu && turn % 5 != sizeof(TypeParam) / 8) continue;
      const BuiltInKernel kernel{families[turn % 4], {turn % 5 < 3 ? 0.15 : 0.02}};
      SCOPED_TRACE(testing::Message() << "shape " << static_cast<int>(shape) << ", " << axes << " axes, "
                                      << name(kernel.family));
      const Cloud cloud = cloud_of(shape, usual_count, axes, turn);
      const double wanted = axes < 3 ? this->tolerance : detail::imitates_gpu ? 1e-3 : 1e-4;
      const KernelMatrix<TypeParam> matrix = this->square(cloud, kernel, nesting(wanted));
      EXPECT_EQ(matrix.method(), KernelMethod::nested);
      EXPECT_LT(this->error_of(matrix, by_definition(kernel), cloud, cloud), 10 * wanted);
      EXPECT_LT(matrix.compression().error, 10 * wanted);
    }
  }
}

TYPED_TEST(Nested, ReportsItsErrorAndNeedsHigherRanksForLess) {
  const Cloud cloud = random_cloud(usual_count, 2, 1);
  const Matern12 kernel{0.05};
  Index earlier_rank = 0;
  for (const double wanted : {1e-2, sizeof(TypeParam) == 8 ? 1e-11 : 1e-5}) {
    const KernelMatrix<TypeParam> matrix = this->square(cloud, kernel, nesting(wanted));
    const Compression found = matrix.compression();
    const double error = this->error_of(matrix, by_definition(kernel), cloud, cloud);
    EXPECT_EQ(found.tolerance, wanted);
    EXPECT_LT(error, 10 * wanted);
    if (!detail::imitates_gpu) {
      EXPECT_THAT(found.error, testing::AllOf(testing::Gt(error / 4), testing::Lt(4 * error)));
    }
    EXPECT_GT(found.low_rank_blocks, 0);
    EXPECT_GT(found.max_rank, earlier_rank);
    earlier_rank = found.max_rank;
  }
}

TYPED_TEST(Nested, TakesALengthScaleForEachAxisAndAnOffset) {
  Cloud cloud = random_cloud(usual_count, 2, 1);
  for (Coordinates& x : cloud) x = {static_cast<float>(x[0] - 5000), static_cast<float>(300 * x[1])};
  const Matern52 kernel{0.1, 45};
  const KernelMatrix<TypeParam> matrix = this->square(cloud, kernel, nesting(this->tolerance));
  EXPECT_LT(this->error_of(matrix, by_definition(kernel), cloud, cloud), 10 * this->tolerance);
  EXPECT_GT(matrix.compression().low_rank_blocks, 0);
}

TEST(NestedProduct, KeepsALeafWhosePointsLieOnItsFarSideFromItsNeighboursCoupling) {
  if (detail::imitates_gpu) GTEST_SKIP() << "too slow where a GPU is imitated";
  // A row of points just one cell below a dense half, and enough cells elsewhere for couplings.
  Cloud cloud = random_cloud(3000, 2, 1);
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    cloud[i][0] = i < 100 ? 0.375 : i < 200 ? cloud[i][0] / 4 : i < 300 ? 0.25 : 0.5 + cloud[i][0] / 2;
  }
  const Numbers x = random_numbers(cloud.size(), 2);
  const KernelMatrix<double> matrix = matrix_of(cloud, Matern12{0.2}, 0, nesting(1e-9, 20));
  EXPECT_LT(relative_gap(times(matrix, x), dense_product(by_definition(Matern12{0.2}), cloud, cloud, x)), 1e-8);
}

/// It is no function of x − y.
struct Modulated {
  template <class Place>
  KOKKOS_INLINE_FUNCTION double operator()(const Place& x, const Place& y) const {
    return (1 + x[0] * x[0]) * Multiquadric{0.2}(x, y) * (1 + y[0] * y[0]);
  }
};

TYPED_TEST(Nested, ServesAFunctor) {
  const Function k = [](const Coordinates& x, const Coordinates& y) {
    return (1 + x[0] * x[0]) * Multiquadric{0.2}.on_host()(x, y) * (1 + y[0] * y[0]);
  };
  for (Index axes = 1; axes <= (detail::imitates_gpu ? 1 : 3); ++axes) {
    const Cloud cloud = random_cloud(usual_count, axes, 1);
    const double wanted = axes < 3 ? this->tolerance : 1e-2;
    const KernelMatrix<TypeParam> matrix = this->square(cloud, Modulated{}, nesting(wanted));
    EXPECT_LT(this->error_of(matrix, k, cloud, cloud), 10 * wanted) << axes << " axes";
    EXPECT_GT(matrix.compression().low_rank_blocks, 0) << axes << " axes";
  }
}

TYPED_TEST(Nested, MultipliesSeveralVectorsForOtherTargets) {
  using T = TypeParam;
  const Cloud targets = cloud_of(Shape::clustered, usual_count / 2, 2, 1);
  const Cloud sources = cloud_of(Shape::outliers, usual_count, 2, 2);
  const Matern32 kernel{0.3};
  const KernelMatrix<T> matrix(world(), this->spread(targets).local(), points_of<T>(sources).local(), kernel,
                               nesting(this->tolerance));
  const Index columns = 7;
  const Vector<T> x = random_vector<T>(matrix.domain(), columns, 1);
  const Vector<T> y = random_vector<T>(matrix.range(), columns, 2);
  const Vector<T> before = y.clone();
  matrix.apply(2, x, -1, y);
  for (Index j = 0; j < columns; ++j) {
    Numbers wanted = dense_product(by_definition(kernel), targets, sources, numbers_of(x.column_window(j)));
    const Numbers old = numbers_of(before.column_window(j));
    for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i] = 2 * wanted[i] - old[i];
    EXPECT_LT(relative_gap(numbers_of(y.column_window(j)), wanted), 10 * this->tolerance) << "column " << j;
  }
}

TYPED_TEST(Nested, TakesFewerPointsThanRanksAndAddsTheRidge) {
  for (const Index count : {1, 2, 40}) {
    const Cloud cloud = random_cloud(count, 3, 1);
    const Numbers x = random_numbers(count, 2);
    EXPECT_LT(relative_gap(times(this->square(cloud, Gaussian{0.4}, nesting(this->tolerance), 0.5), x),
                           dense_product(by_definition(Gaussian{0.4}), cloud, cloud, x, 0.5)),
              10 * this->tolerance);
  }
}

TYPED_TEST(Nested, SurvivesTheEndsOfItsPrecision) {
  using Range = std::numeric_limits<TypeParam>;
  Cloud cloud = random_cloud(120, 2, 1);
  for (int i = 0; i < 40; ++i) cloud[i] = {i * double{Range::denorm_min()}, -0.5};
  cloud[40] = {Range::max(), Range::lowest()};
  cloud[41] = {Range::lowest(), 0};
  const KernelMatrix<TypeParam> matrix = this->square(cloud, Gaussian{0.3}, nesting(this->tolerance, 4));
  EXPECT_LT(this->error_of(matrix, by_definition(Gaussian{0.3}), cloud, cloud), 10 * this->tolerance);
}

TEST(NestedWork, GrowsAsThePointsDoOnEveryShape) {
  if (detail::imitates_gpu) GTEST_SKIP() << "too slow where a GPU is imitated";
  for (const Shape shape :
       {Shape::uniform, Shape::clustered, Shape::repeated, Shape::equal, Shape::sphere, Shape::outliers}) {
    const auto entries_per_point = [&](Index count) {
      const Compression found =
          matrix_of(cloud_of(shape, count, 2, 1), Matern32{0.3}, 0, nesting(1e-6, 0)).compression();
      EXPECT_LT(found.error, 1e-5);
      return found.entries / count;
    };
    EXPECT_LT(entries_per_point(32000), 2 * entries_per_point(8000) + 10) << "shape " << static_cast<int>(shape);
  }
}

TEST(NestedProduct, RepeatsBitForBit) {
  if (detail::on_gpu) GTEST_SKIP() << "promised on CPUs alone";
  const Cloud cloud = cloud_of(Shape::clustered, usual_count, 2, 1);
  const Numbers x = random_numbers(cloud.size(), 2);
  const auto product = [&] { return times(matrix_of(cloud, Matern32{0.1}, 0, nesting(1e-5)), x); };
  EXPECT_EQ(product(), product());
}

TEST(NestedSolve, TellsItsProgressAndGivesItsPreconditionerInTheCallersOrder) {
  const Cloud cloud = random_cloud(usual_count / 2, 2, 1);
  const Distribution rows = lopsided(world(), usual_count / 2);
  const Vector<double> b = random_vector<double>(rows, 1, 2);
  std::vector<std::string> activities;
  KernelSolveOptions options{1e-6, 100, KernelPreconditioner::sparse_inverse};
  options.set_up_progress = [&](const SetUpProgress& now) {
    if (activities.empty() || activities.back() != now.activity) activities.emplace_back(now.activity);
    EXPECT_LE(now.share.value_or(0), 1);
  };
  const auto inverse_by = [&](const KernelMatrixOptions& method) {
    const KernelSolver<double> solver({world(), points_of(rows, cloud).local(), Matern12{0.1}, 0.01, method}, options);
    const Vector<double> z(rows);
    EXPECT_TRUE(solver.solve(b, z).converged());
    solver.preconditioner().apply(1, b, 0, z);
    return numbers_of(z);
  };
  const Numbers nested = inverse_by(nesting(std::nullopt));
  EXPECT_THAT(activities,
              testing::ElementsAre("choosing a method", "building the preconditioner", "compressing the matrix"));
  EXPECT_LT(relative_gap(nested, inverse_by({KernelMethod::fused})), 1e-12);
}

TEST(NestedSolve, SparesALowRankFactorOfManyPointsItsExactProduct) {
  if (detail::imitates_gpu) GTEST_SKIP() << "too slow where a GPU is imitated";
  const Cloud cloud = random_cloud(60000, 1, 1);
  const Numbers b = random_numbers(cloud.size(), 2);
  const auto [report, w] = solved(matrix_of(cloud, Gaussian{0.3}, 0.1), b, {1e-5});
  EXPECT_EQ(report.method, KernelMethod::nested);
  EXPECT_EQ(report.preconditioner, KernelPreconditioner::pivoted_cholesky);
  EXPECT_LE(report.iterations, 3);
  const Cloud some(cloud.begin(), cloud.begin() + 50);
  const Numbers found = dense_product(by_definition(Gaussian{0.3}), some, cloud, w, 0.1);
  EXPECT_LT(relative_gap(found, {b.begin(), b.begin() + 50}), 1e-5);
}

TEST(NestedSolve, GivesWayToTheFlatFormWhereNoBasisIsTightEnough) {
  if (detail::imitates_gpu) GTEST_SKIP() << "too slow where a GPU is imitated";
  const Cloud cloud = random_cloud(300, 3, 1);
  const Numbers b = random_numbers(cloud.size(), 2);
  const KernelMatrix<double> matrix = matrix_of(cloud, Matern32{0.3}, 0.1);
  const auto sorted = detail::kernel::sorted_along_curve(detail::kernel::KernelMatrixState<double>::of(matrix).system);
  const Distribution& rows = sorted.system.sources.rows();
  const Operator<double> identity = diagonal_operator(vector_of<double>(rows, 1, all_equal(1)));
  for (const auto& [tolerance, method] :
       {std::pair(1e-4, KernelMethod::nested), std::pair(1e-10, KernelMethod::hierarchical)}) {
    KernelReport report;
    detail::kernel::CompressedSolver<double>(sorted.system, sorted, {}, identity, false, {tolerance})
        .solve(vector_of<double>(rows, 1, from_numbers(b)), Vector<double>(rows), report);
    EXPECT_TRUE(report.converged());
    EXPECT_EQ(report.method, method);
  }
}

struct InfiniteNear {
  template <class Place>
  KOKKOS_INLINE_FUNCTION double operator()(const Place& x, const Place& y) const {
    return 1 / (x[0] - y[0]) / (x[0] - y[0]);
  }
};

TEST(NestedErrors, NameTheirCause) {
  EXPECT_ERROR(matrix_of(random_cloud(50, 4, 1), Gaussian{}, 0, nesting(1e-4)), "1 to 3 axes, and these have 4");
  const Cloud cloud = random_cloud(50, 2, 1);
  EXPECT_ERROR(matrix_of(cloud, Gaussian{}, 0, nesting(1e-4, -1)), "nested leaf size");
  EXPECT_ERROR(matrix_of(cloud, Gaussian{}, 0, nesting(1e-17)), "tolerance of compression");
  EXPECT_ERROR(matrix_of(cloud, InfiniteNear{}, 0, nesting(1e-4)).compression(), "finite");
}

TEST(NestedLaplacian, KeepsTheFlatForm) {
  const Cloud cloud = random_cloud(200, 2, 1);
  const KernelMatrix<double> matrix = matrix_of(cloud, Laplacian{0.3}, 0, nesting(1e-6));
  EXPECT_EQ(matrix.method(), KernelMethod::hierarchical);
  EXPECT_LT(matrix.compression().error, 1e-5);
}

}  // namespace
}  // namespace twill::test
