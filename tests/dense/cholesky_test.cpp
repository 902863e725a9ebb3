#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/tests/dense/trials.hpp>

namespace twill::test {
namespace {

template <class T>
class PositiveDefinite : public testing::Test {};
TYPED_TEST_SUITE(PositiveDefinite, Scalars, );

TYPED_TEST(PositiveDefinite, FactorsMatchLapacksAndSolveAndInvert) {
  using T = TypeParam;
  for_each_trial<T>([](Trial& trial) {
    const Index n = trial.size();
    const Table s = positive_definite<T>(n, 1);
    const Framed<T> a = trial.framed<T>(n, n);
    const Framed<T> b = trial.framed<T>(n, trial.size());
    write_triangle(s, trial.triangle, a.window);
    potrf(trial.triangle, a.window, trial.panels);
    expect_close<T>(triangle_of(a.window, trial.triangle), lapack_factor(s, trial.triangle).first, 0);

    potrs(trial.triangle, a.window, b.window, trial.panels);
    expect_close<T>(s * table_of(b.window), {n, b.window.columns(), b.entries()}, n);
    potri(trial.triangle, a.window, trial.panels);
    const Table half = triangle_of(a.window, trial.triangle);
    const Table lower = trial.triangle == Triangle::lower ? half : half.adjoint();
    expect_close<T>(s * hermitian<T>(n, lower), identity(n), n);
    expect_frame_intact(a);
    expect_frame_intact(b);
  });
}

TYPED_TEST(PositiveDefinite, EveryRankLearnsTheFirstMinorThatIsNot) {
  using T = TypeParam;
  for_each_trial<T>([](Trial& trial) {
    const Index n = trial.size() + 1;
    const Index row = trial.dice.between(0, n - 1);
    const Index column = trial.dice.between(0, row);
    const auto bad = trial.dice.one_of<double>({-3, std::nan(""), HUGE_VAL});
    const Table good = positive_definite<T>(n, 2);
    const Table s = hermitian<T>(n, [&](Index i, Index j) {
      return i == row && j == column ? bad : i == j && i > row + 2 ? -1 : good(i, j);
    });
    if (bad == -3) {
      EXPECT_EQ(lapack_factor(s, trial.triangle).second, row + 1);
    }
    const Framed<T> a = trial.framed<T>(n, n);
    write_triangle(s, trial.triangle, a.window);
    try {
      potrf(trial.triangle, a.window, trial.panels);
      ADD_FAILURE() << "no error";
    } catch (const PivotError& error) {
      EXPECT_EQ(error.order(), row + 1);
      EXPECT_THAT(error.what(), testing::HasSubstr("minor of order " + std::to_string(row + 1) + " is not"));
    }
  });
}

TEST(CholeskyHandle, LeavesItsInputsAlone) {
  using T = Kokkos::complex<double>;
  const Index n = 37;
  const Table s = positive_definite<T>(n, 3);
  const Matrix<T> a(Grid(world()), n, n);
  const Matrix<T> b = random_matrix<T>(a.grid(), n, 2, 4);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    write_triangle(s, triangle, a);
    const Cholesky cholesky(a, triangle);
    expect_close<T>(table_of(cholesky.factor()), lapack_factor(s, triangle).first, 0);
    expect_close<T>(s * table_of(cholesky.solve(b)), table_of(b), n);
    expect_close<T>(s * table_of(cholesky.inverse()), identity(n), n);
    EXPECT_EQ(triangle_of(a, triangle)(n - 1, triangle == Triangle::lower ? 0 : n - 1).real(),
              s(n - 1, triangle == Triangle::lower ? 0 : n - 1).real());
  }
  EXPECT_ERROR(Cholesky{b}, "Cholesky: A must be square, and is 37x2");
}

// min(i, j) + 1 has a factor of ones, which no step rounds.
TEST(CholeskyLarge, ReachesTheUsualPanelsAndStrips) {
  const Index n = detail::imitates_gpu ? 150 : 700;
  const Table s(n, n, [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); });
  for (const Index block : {0, 7}) {
    const Matrix<double> a(Grid(world()), n, n, {block, block});
    write(s, a);
    potrf(Triangle::lower, a);
    EXPECT_TRUE(holds(a, [&](Index i, Index j) { return i >= j ? 1 : s(i, j); }));
    potri(Triangle::lower, a);
    EXPECT_TRUE(holds(a, [&](Index i, Index j) -> Exact {
      return i < j ? s(i, j) : i == j + 1 ? -1 : i > j ? 0 : i + 1 < n ? 2 : 1;
    }));
  }
}

}  // namespace
}  // namespace twill::test
