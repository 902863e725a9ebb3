#include <twill/tests/support/vectors.hpp>
#include <twill/twill.hpp>

namespace twill::test {
namespace {

Entries product_of(const Entries& a, const Entries& x, Index n) {
  return [=](Index i, Index j) {
    Exact sum = 0;
    for (Index k = 0; k < n; ++k) sum += a(i, k) * x(k, j);
    return sum;
  };
}

Operator<double> diagonal_of(const Distribution& distribution, const Entries& entries) {
  return diagonal_operator(vector_of<double>(distribution, 1, entries));
}

Exact row_number(Index i, Index /*column*/) {
  return static_cast<double>(i + 1);
}

template <class T>
class Krylov : public testing::Test {
 protected:
  static constexpr Index n = 24;

  /// Its diagonal spans two orders of magnitude.
  static Entries system(bool hermitian) {
    return [hermitian, noise = random_entries<T>(5)](Index i, Index j) {
      const Exact coupling = hermitian ? noise(i, j) + std::conj(noise(j, i)) : 2.0 * noise(i, j);
      return i == j ? Exact(2 + std::floor(static_cast<double>(i * i) / 2)) : 0.1 * coupling;
    };
  }

  template <class Solve>
  void expect_solves(bool hermitian, const Solve& solve) {
    const Entries entries = system(hermitian);
    const Operator<T> a = matrix_with<T>(world(), n, n, entries);
    const Operator<T> jacobi =
        diagonal_operator(vector_of<T>(a.domain(), 1, [&](Index i, Index) { return 1.0 / entries(i, i); }));
    const Entries solution = [](Index i, Index j) { return j == 1 ? 0 : exact(RandomEntries<T>(9)(i, j)); };
    const auto b = vector_of<T>(a.range(), 3, product_of(entries, solution, n));
    const SolveOptions options{100 * epsilon_of<T>};

    const Vector<T> x(a.domain(), 3);
    const SolveReport plain = solve(a, b, x, options);
    EXPECT_TRUE(plain.converged()) << name(plain.reason);
    EXPECT_LE(plain.residual, 100 * epsilon_of<T>);
    EXPECT_EQ(plain.columns.at(1).iterations, 0);
    EXPECT_TRUE(holds(x, solution, 1e5 * epsilon_of<T>));
    EXPECT_EQ(solve(a, b, x, options).iterations, 0);

    x.fill(RandomEntries<T>(3));
    const SolveReport helped = solve(a, jacobi, b, x, options);
    EXPECT_TRUE(helped.converged()) << name(helped.reason);
    EXPECT_LT(2 * helped.iterations, plain.iterations);
    EXPECT_TRUE(holds(x, solution, 1e5 * epsilon_of<T>));
  }
};
TYPED_TEST_SUITE(Krylov, Scalars);

const auto by_cg = [](const auto&... arguments) { return cg(arguments...); };
const auto by_bicgstab = [](const auto&... arguments) { return bicgstab(arguments...); };

TYPED_TEST(Krylov, CgSolvesAHermitianSystem) {
  this->expect_solves(true, by_cg);
}

TYPED_TEST(Krylov, BicgstabSolvesAGeneralSystem) {
  this->expect_solves(false, by_bicgstab);
}

TYPED_TEST(Krylov, GmresSolvesAGeneralSystem) {
  this->expect_solves(false, [](const auto&... arguments) { return gmres(arguments...); });
}

TEST(Gmres, FindsTheLeastResidualAndRestarts) {
  // For diag(1, 2, 3) and b of ones, the best multiple of A·b is 3/7, which leaves (4, 1, −2)/7.
  const Distribution three(world(), 3);
  const Vector<double> ones = vector_of<double>(three, 1, all_equal(1));
  const auto solved = [&](const SolveOptions& options) {
    return gmres(diagonal_of(three, row_number), ones, Vector<double>(three), options);
  };
  EXPECT_NEAR(solved({1e-12, 1}).residual, 1 / std::sqrt(7.0), 1e-14);
  EXPECT_EQ(solved({1e-12}).iterations, 3);
  const SolveReport restarted = solved({1e-12, 999, {}, 2});
  EXPECT_TRUE(restarted.converged());
  EXPECT_GT(restarted.iterations, 6);
  EXPECT_ERROR(solved({1e-12, 9, {}, 0}), "restart must be 1 or more");
  EXPECT_EQ(gmres(diagonal_of(three, all_equal(0)), ones, Vector<double>(three)).reason, StopReason::breakdown);
}

TEST(Gmres, TheFlexibleFormTakesAPreconditionerThatChanges) {
  const Distribution rows(world(), 60);
  const Operator<double> a = diagonal_of(rows, row_number);
  Index calls = 0;
  const Operator<double> inner(rows, rows, [&](double /*alpha*/, const auto& x, double /*beta*/, const auto& y) {
    axpby(0, x, 0, y);
    (void)cg(a, x, y, {0.0, 6 + ++calls % 3});
  });
  const Vector<double> x(rows, 2);
  const SolveReport report = fgmres(
      a, inner, vector_of<double>(rows, 2, [](Index i, Index j) { return j == 0 ? Exact(1) : row_number(i, 0); }), x,
      {1e-12});
  EXPECT_LE(report.iterations, 20);
  EXPECT_TRUE(holds(
      x, [](Index i, Index j) { return j == 0 ? 1.0 / row_number(i, 0) : 1.0; }, 1e-9));
}

TEST(Operator, AppliesARectangularMatrixAndItsAdjoint) {
  using T = Kokkos::complex<double>;
  const Entries entries = random_entries<T>(1);
  const Operator<T> a = adjoint(matrix_with<T>(world(), 7, 5, entries));
  const auto y = random_vector<T>(a.range(), 2, 3);
  a.apply(2, random_vector<T>(a.domain(), 2, 2), -1, y);
  const Entries product =
      product_of([&](Index i, Index j) { return std::conj(entries(j, i)); }, random_entries<T>(2), 7);
  EXPECT_TRUE(holds(
      y, [&](Index i, Index j) { return 2.0 * product(i, j) - random_entries<T>(3)(i, j); }, 1e-13));
  EXPECT_ERROR(a.apply(1, y.clone(), 0, y), "x has 5 rows, but the operator's domain has 7");
}

struct Doubling {
  Distribution rows;
  Distribution domain() const { return rows; }
  Distribution range() const { return rows; }
  static void apply(double alpha, const Vector<const double>& x, double beta, const Vector<double>& y) {
    axpby(2 * alpha, x, beta, y);
  }
};

/// The same tests for each solver.
class EitherSolver : public testing::TestWithParam<bool> {
 protected:
  static SolveReport solve(const Operator<double>& a, const Vector<double>& b, const Vector<double>& x,
                           const SolveOptions& options = {}) {
    return GetParam() ? cg(a, b, x, options) : bicgstab(a, b, x, options);
  }

  const Distribution rows{world(), 40};
  const Vector<double> x{rows};
  const Vector<double> ones = vector_of<double>(rows, 1, all_equal(1));
};
INSTANTIATE_TEST_SUITE_P(CgAndBicgstab, EitherSolver, testing::Bool());

TEST_P(EitherSolver, TakesAUsersOwnOperator) {
  EXPECT_EQ(solve(Doubling{rows}, ones, x).iterations, 1);
  EXPECT_TRUE(holds(x, all_equal(0.5), 1e-15));
}

TEST_P(EitherSolver, ReportsProgressAndTheTrueResidualWhenItRunsOut) {
  std::vector<Index> seen;
  const Operator<double> a = diagonal_of(rows, row_number);
  const SolveReport report =
      solve(a, ones, x, {1e-12, 3, [&](const SolveProgress& now) { seen.push_back(now.iteration); }});
  EXPECT_EQ(report.reason, StopReason::max_iterations);
  EXPECT_THAT(seen, testing::ElementsAre(1, 2, 3));
  const Vector<double> residual = ones.clone();
  a.apply(-1, x, 1, residual);
  EXPECT_NEAR(report.residual, norm(residual) / std::sqrt(40.0), 1e-14);
}

TEST_P(EitherSolver, StopsEachColumnAtTheSameStepWhetherOrNotTheHostLooks) {
  const Distribution many(world(), 700);
  const Operator<double> a = diagonal_of(many, row_number);
  const Vector<double> b = vector_of<double>(many, 3, [](Index i, Index j) { return i % (1 + 30 * j) == 0 ? 1 : 0; });
  const Vector<double> watched(many, 3);
  const Vector<double> queued(many, 3);
  const SolveReport first = solve(a, b, watched, {1e-9, 1000, [](const SolveProgress& /*now*/) {}});
  const SolveReport second = solve(a, b, queued, {1e-9, 1000});
  EXPECT_TRUE(second.converged());
  EXPECT_LT(second.columns.at(2).iterations, second.columns.at(0).iterations);
  for (std::size_t j = 0; j < 3; ++j) EXPECT_EQ(first.columns.at(j).iterations, second.columns.at(j).iterations);
  axpby(-1, watched, 1, queued);
  EXPECT_EQ(norm(queued), 0);
}

TEST_P(EitherSolver, FusesTheReductionsOfAllColumns) {
  const Operator<double> a = diagonal_of(rows, row_number);
  const auto collectives = [&](Index iterations) {
    const auto b = random_vector<double>(rows, 4, 1);
    const Vector<double> many(rows, 4);
    const Traffic before = traffic();
    EXPECT_EQ(solve(a, b, many, {0.0, iterations}).iterations, iterations);
    return (traffic() - before).collectives;
  };
  EXPECT_LE(collectives(7) - collectives(2), 5 * (GetParam() ? 2 : 3));
}

TEST_P(EitherSolver, StagnatesBelowWhatRoundingAllows) {
  const Operator<double> a = matrix_with<double>(world(), 40, 40, [](Index i, Index j) {
    return i == j ? 2.0 : std::abs(i - j) == 1 ? -1 : 0;
  });
  const SolveReport report = solve(a, random_vector<double>(rows, 1, 2), x, {1e-20});
  EXPECT_EQ(report.reason, StopReason::stagnation);
  EXPECT_LT(report.residual, 1e-12);
}

TEST_P(EitherSolver, BreaksDownWhereItWouldDivideByZero) {
  const SolveReport report = solve(diagonal_of(rows, all_equal(0)), ones, x);
  EXPECT_EQ(report.reason, StopReason::breakdown);
  EXPECT_EQ(report.residual, 1);
}

TEST_P(EitherSolver, NamesNaNInOneColumnAndSolvesTheOther) {
  const Entries spoiled = [](Index i, Index j) { return i == 39 && j == 0 ? not_a_number : 1; };
  const Vector<double> two(rows, 2);
  const SolveReport report = solve(Doubling{rows}, vector_of<double>(rows, 2, spoiled), two);
  EXPECT_EQ(report.reason, StopReason::not_finite);
  EXPECT_EQ(report.columns.at(1).reason, StopReason::converged);
  EXPECT_TRUE(holds(two.column_window(1), all_equal(0.5), 1e-15));
  EXPECT_EQ(solve(diagonal_of(rows, spoiled), ones, x).reason, StopReason::not_finite);
}

TEST_P(EitherSolver, SolvesAtAnyScaleOfTheRightHandSide) {
  for (const double scale : {1e-280, 1e280}) {
    const Vector<double> fresh(rows);
    EXPECT_TRUE(
        solve(diagonal_of(rows, row_number), vector_of<double>(rows, 1, all_equal(scale)), fresh, {1e-12}).converged());
    EXPECT_TRUE(holds(
        fresh, [&](Index i, Index j) { return scale / row_number(i, j); }, 1e-10 * scale));
  }
}

TEST_P(EitherSolver, RefusesBadArgumentsOnEveryRank) {
  const Operator<double> a = Doubling{rows};
  EXPECT_ERROR((void)solve(a, Vector<double>({world(), 39}), x), "b has 39 rows");
  EXPECT_ERROR((void)solve(a, Vector<double>(rows, 2), x), "columns");
  EXPECT_ERROR((void)solve(a, x, x), "shares entries");
  EXPECT_ERROR((void)solve(a, ones, x, {-1.0}), "tolerance");
  if (rows.communicator().size() > 1) {
    EXPECT_ERROR((void)solve(a, ones, x, {1e-3, rows.communicator().rank()}), "disagree on max_iterations");
  }
}

}  // namespace
}  // namespace twill::test
