#include <twill/tests/kronecker/reference.hpp>

namespace twill::test {
namespace {

template <class T>
PlainFactor symmetric_factor(Storage storage, Index n, double diagonal) {
  PlainFactor factor = random_factor<T>(storage, n, n, n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) factor.entries[j * n + i] = factor(i, j);
    factor.entries[i * n + i] = diagonal;
  }
  return factor;
}

template <class T>
class SumSolver : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(SumSolver, Reals);

TYPED_TEST(SumSolver, InvertsTheExplicitSum) {
  using T = TypeParam;
  const PlainProduct factors{
      symmetric_factor<T>(Storage::dense, 6, 3), {Storage::identity, 2, 2}, symmetric_factor<T>(Storage::sparse, 9, 4)};
  const Entries solution = random_entries<T>(1);
  const auto right_side = [&](Index i, Index j) {
    Exact sum = 0.5 * solution(i, j);
    for (std::size_t axis = 0; axis < factors.size(); ++axis) {
      PlainProduct term = random_squares<T>({6, 2, 9}, Storage::identity);
      term[axis] = factors[axis];
      for (Index k = 0; k < 108; ++k) sum += product_entry(term, i, k) * solution(k, j);
    }
    return sum;
  };
  const KroneckerSumSolver<T> solver(world(), as_factors<T>(factors), 0.5);
  const auto b = vector_of<T>(solver.domain(), 2, right_side);
  const auto x = vector_of<T>(solver.domain(), 2, all_equal(not_a_number));
  solver.solve(b, x);
  EXPECT_TRUE(holds(x, solution, 200 * epsilon_of<T>));
  solver.apply(3, b, -2, x);
  EXPECT_TRUE(holds(x, solution, 1000 * epsilon_of<T>));
}

TEST(SumSolverAsOperator, PreconditionsItsOwnSumToOneStep) {
  const Communicator ranks = world();
  const auto factor = as_factor<double>(symmetric_factor<double>(Storage::sparse, 100, 5));
  const std::vector<KroneckerFactor<double>> factors{factor, factor};
  const KroneckerSumSolver<double> solver(ranks, factors);
  const Kronecker<double> sum(ranks, kronecker_sum(factors), solver.options());
  const SolveReport report =
      cg(sum, solver, random_vector<double>(sum.range(), 1, 2), Vector<double>(sum.domain()), {1e-12});
  EXPECT_TRUE(report.converged());
  EXPECT_EQ(report.iterations, 1);
}

TEST(SumSolverErrors, NameTheCauseOnEveryRank) {
  using Solver = KroneckerSumSolver<double>;
  const Communicator ranks = world();
  const KroneckerFactor<double> good{{2, 1}, {1, 2}};
  EXPECT_ERROR(Solver(ranks, {good, {{2, 1}, {0, 2}}}), "factor 2 is not symmetric");
  EXPECT_ERROR(Solver(ranks, {good, {{2, 1, 0}, {1, 2, 0}}}), "one is 2x3");
  EXPECT_ERROR(Solver(ranks, {good, {{2, 1}, {1, not_a_number}}}), "factor 2 holds nan");
  EXPECT_ERROR(Solver(ranks, {good, good}, -4), "singular");
  EXPECT_ERROR(Solver(ranks, {good, good}, not_a_number), "the shift is nan");
  EXPECT_ERROR((void)kronecker_sum<double>({good, {{1, 2, 3}, {4, 5, 6}}}), "factor 2 must be square");
}

}  // namespace
}  // namespace twill::test
