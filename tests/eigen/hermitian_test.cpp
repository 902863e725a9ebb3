#include <twill/tests/eigen/against_lapack.hpp>

namespace twill::test {
namespace {

using ComplexDouble = Kokkos::complex<double>;

/// The reductions, solvers and grids take turns.
template <class T>
void expect_solved_in_turns(const std::vector<Table>& matrices) {
  const std::vector<Grid> grids = all_grids(world());
  std::size_t turn = 0;
  for (const Table& a : matrices) {
    for (const ReductionStages stages : both_reductions) {
      // The real tests of the spectra have met one stage.
      if (stages == ReductionStages::one && !is_complex<T>) continue;
      EighOptions options = by(every_solver[++turn % every_solver.size()]);
      options.stages = stages;
      SCOPED_TRACE(testing::Message() << "order " << a.rows << " by " << name(stages) << ", "
                                      << name(options.tridiagonal));
      const Eigenpairs<T> pairs = eigh(stored_triangle<T>(a, grids[turn % grids.size()]), options);
      EXPECT_EQ(pairs.report.stages, stages);
      EXPECT_EQ(pairs.values.size(), a.rows);
      expect_like_lapack({a}, pairs);
    }
  }
}

template <class T>
class HermitianEigh : public testing::Test {};
TYPED_TEST_SUITE(HermitianEigh, Scalars, );

TYPED_TEST(HermitianEigh, RandomWindowsGridsAndOptions) {
  using T = TypeParam;
  Dice dice(10 * sizeof(T) + is_complex<T> + 1000 * world().size() +
            (GTEST_FLAG_GET(shuffle) ? 100000U * testing::UnitTest::GetInstance()->random_seed() : 0));
  const std::vector<Grid> grids = varied_grids(world());
  for (int trial = 0; trial < (detail::gpu_shaped ? 3 : 6); ++trial) {
    const Index n = dice.between(1, trial % 3 == 0 ? 8 : 110);
    const Table a = hermitian<T>(n, random_entries<T>(trial));
    const EighOptions options = random_options(dice, n);
    SCOPED_TRACE(testing::Message() << "trial " << trial << ", order " << n << ", " << name(options.stages));
    const Grid grid = dice.one_of(grids);
    const Grid other = dice.one_of(grids);
    const Index count = options.count.value_or(n - options.first_index);
    const Framed<T> input(dice, grid, dice.layout(grid), n, n, 3);
    const Framed<T> output(dice, other, dice.layout(other), n, count, 3);
    write_triangle(a, options.triangle, input.window);
    Eigenpairs<T> pairs{Eigenvalues<T>("values", count), output.window, {}};
    pairs.report = eigh(input.window, pairs.values, pairs.vectors, options);
    EXPECT_EQ(pairs.report.count, count);
    expect_like_lapack({a}, pairs);
    expect_frame_intact(output);
    pairs.report = eigvalsh(input.window, pairs.values, options);
    expect_like_lapack({a}, pairs, false);
  }
}

TYPED_TEST(HermitianEigh, ClusteredRepeatedAndGraded) {
  using T = TypeParam;
  const Entries random = random_entries<T>(3);
  const auto graded = [&](Index i, Index j) { return random(i, j) * std::pow(0.1, static_cast<double>(i + j)); };
  expect_solved_in_turns<T>(
      {hermitian_with<T>(
           list_of(70, [](double k) { return std::floor(k / 20) + k * (k < 40 ? 5 : 1000) * epsilon_of<T>; })),
       hermitian_with<T>(list_of(68, [](double k) { return k < 32 ? 1 : 2; })),
       hermitian_with<T>(list_of(50, [](double k) { return std::pow(-0.5, k); })), hermitian<T>(70, graded),
       hermitian<T>(70, [&](Index i, Index j) { return graded(69 - i, 69 - j); })});
}

TEST(HermitianOrders, BelowTheRanksAndRoundTheBandsWidth) {
  std::vector<Table> matrices;
  for (const Index n : {0, 1, 2, 3, 32, 33, 34, 64, 65}) {
    matrices.push_back(hermitian<ComplexDouble>(n, random_entries<ComplexDouble>(n)));
  }
  expect_solved_in_turns<ComplexDouble>(matrices);
}

TEST(HermitianOrders, TwoStagesWithSeveralTilesOfEveryKind) {
  EighOptions options;
  options.stages = ReductionStages::two;
  const Symmetric a = frank(detail::imitates_gpu ? 140 : 500);
  expect_values(a, eigvalsh(lower_triangle<double>(a, Grid(world())), options));
  options.count = 41;
  expect_solved<double>(a, Grid(world()), options);
}

TEST(HermitianEntries, ImaginaryPartsAloneAndExtremeScales) {
  // The second Pauli matrix, whose eigenvalues are ±1.
  for (const double scale : {1.0, 1e300, 1e-300}) {
    const Table pauli = hermitian<ComplexDouble>(2, [&](Index i, Index j) { return Exact(0, i == j ? 0 : scale); });
    for (const ReductionStages stages : both_reductions) {
      EighOptions options;
      options.stages = stages;
      EXPECT_THAT(as_list(eigvalsh(stored_triangle<ComplexDouble>(pauli, Grid(world())), options)),
                  testing::Pointwise(testing::DoubleNear(scale * 1e-15), std::vector{-scale, scale}));
    }
  }
  const Matrix<ComplexDouble> a = constant_matrix<ComplexDouble>(Grid(world()), 9, 9, 1);
  a.window(6, 2, 1, 1).fill(Constant<ComplexDouble>{{0, HUGE_VAL}});
  EXPECT_ERROR((void)eigh(a), "entry (6, 2) of A");
}

EighOptions in_interval(double low, double high) {
  EighOptions options;
  options.between = Interval{low, high};
  return options;
}

TEST(EighInterval, LeavesOutItsLowEndAndTakesItsHighOne) {
  const Matrix<double> a = lower_triangle<double>(diagonal({4, 0, 2, 2, -6, 8, 1}), Grid(world()));
  EXPECT_THAT(as_list(eigvalsh(a, in_interval(0, 4))), testing::ElementsAre(1, 2, 2, 4));
  EXPECT_THAT(as_list(eigvalsh(a, in_interval(-HUGE_VAL, 0))), testing::ElementsAre(-6, 0));
  EXPECT_THAT(as_list(eigvalsh(a, in_interval(4, HUGE_VAL))), testing::ElementsAre(8));
  EXPECT_EQ(eigh(a, in_interval(2, 2)).vectors.columns(), 0);
  EXPECT_EQ(eigh(Matrix<double>(a.grid(), 0, 0), in_interval(0, 1)).values.size(), 0);
  EXPECT_ERROR((void)eigh(a, in_interval(3, 1)), "an interval needs low <= high, and has 3 and 1");
  EXPECT_ERROR((void)eigh(a, in_interval(std::nan(""), 1)), "an interval needs low <= high");
  EighOptions both = in_interval(0, 1);
  both.count = 1;
  EXPECT_ERROR((void)eigh(a, both), "either an interval or first_index and count");
}

TEST(EighInterval, FillsTheFrontOfTheCallersRoom) {
  const Table a = hermitian_with<ComplexDouble>(list_of(50, [](double k) { return 1000 * k; }));
  const Matrix<ComplexDouble> matrix = stored_triangle<ComplexDouble>(a, Grid(world()));
  for (const ReductionStages stages : both_reductions) {
    EighOptions options = in_interval(9500, 20500);
    options.stages = stages;
    Eigenpairs<ComplexDouble> pairs{
        Eigenvalues<ComplexDouble>("values", 14), constant_matrix<ComplexDouble>(matrix.grid(), 50, 14, 7), {}};
    pairs.report = EighPlan(matrix, pairs.vectors, options).apply(matrix, pairs.values, pairs.vectors);
    EXPECT_EQ(pairs.report.first_index, 10);
    EXPECT_EQ(pairs.report.count, 11);
    expect_like_lapack({a}, pairs);
    EXPECT_TRUE(holds(pairs.vectors.window(0, 11, 50, 3), all_equal(7)));
    EXPECT_ERROR(eigvalsh(matrix, Eigenvalues<ComplexDouble>("values", 10), options),
                 "there are 11 values to write, but their View has room for 10");
  }
}

}  // namespace
}  // namespace twill::test
