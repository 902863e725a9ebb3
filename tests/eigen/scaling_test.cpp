#include <twill/algorithms/eigen/generalized.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/tests/eigen/accuracy.hpp>

// Runs on 16 ranks. It counts bytes, so it needs no more cores than any other test.
namespace twill::test {
namespace {

struct FrankEntry {
  Index n;
  KOKKOS_INLINE_FUNCTION double operator()(Index i, Index j) const { return static_cast<double>(n - (i < j ? j : i)); }
};

/// The largest `measure` of the Frank matrix on the first `ranks` ranks.
double on_ranks(int ranks, Index n, const std::function<double(const Matrix<double>&)>& measure) {
  const Communicator all = world();
  const Communicator group = all.split(all.rank() < ranks ? 0 : 1);
  double result = 0;
  if (all.rank() < ranks) {
    const Matrix<double> a(Grid(group), n, n);
    a.fill(FrankEntry{n});
    result = measure(a);
  }
  return all_reduce(all, result, Reduction::max);
}

TEST(EighScaling, FourTimesTheRanksHalveTheReductionsPayload) {
  ASSERT_EQ(world().size(), 16);
  for (const Index width : {1, 32}) {
    const auto payload = [&](const Matrix<double>& a) {
      EighOptions options;
      options.panel_width = width;
      return static_cast<double>(eigvalsh(a, Eigenvalues<double>("values", a.rows()), options).reduction.traffic.bytes);
    };
    const double ratio = on_ranks(16, 600, payload) / on_ranks(4, 600, payload);
    if (world().rank() == 0) std::cout << "panel width " << width << ": 16 ranks send " << ratio << " as much as 4\n";
    EXPECT_NEAR(ratio, 0.5, 0.06);
  }
}

TEST(EighScaling, WorkspaceIsAFewSharesOfTheMatrix) {
  if (detail::imitates_gpu) GTEST_SKIP() << "a matrix much wider than its panels takes minutes under the sanitizers";
  const Index n = 1024;
  for (const int ranks : {4, 16}) {
    for (const TridiagonalSolver solver : every_solver) {
      const double numbers = on_ranks(ranks, n, [&](const Matrix<double>& a) {
        const Matrix<double> vectors(a.grid(), n, n);
        EighPlan plan(a, vectors, by(solver));
        plan.apply(a, Eigenvalues<double>("values", n), vectors);
        return static_cast<double>(plan.workspace_bytes()) / sizeof(double);
      });
      const double share = static_cast<double>(n * n) / ranks;
      if (world().rank() == 0) {
        std::cout << name(solver) << " on " << ranks << " ranks holds " << numbers / share << " n²/ranks\n";
      }
      EXPECT_LE(numbers, 4 * share + 256 * n);
    }
  }
}

struct UnitEntry {
  KOKKOS_INLINE_FUNCTION double operator()(Index i, Index j) const { return i == j ? 1 : 0; }
};

TEST(EighScaling, AGeneralizedProblemInTwoStagesHoldsFiveMatricesAndPanels) {
  if (detail::imitates_gpu) GTEST_SKIP() << "a matrix much wider than its panels takes minutes under the sanitizers";
  const Index n = 1536;
  const double numbers = on_ranks(4, n, [&](const Matrix<double>& a) {
    const Matrix<double> vectors(a.grid(), n, n);
    vectors.fill(UnitEntry{});
    EighOptions options;
    options.stages = ReductionStages::two;
    GeneralizedEighPlan plan(vectors, options);
    plan.apply(a, Eigenvalues<double>("values", n), vectors);
    return static_cast<double>(plan.workspace_bytes()) / sizeof(double);
  });
  if (world().rank() == 0)
    std::cout << "a generalized problem on 4 ranks holds " << 4 * numbers / (n * n) << " n²/ranks\n";
  EXPECT_LE(numbers, 5 * n * n / 4 + 768 * n);
}

}  // namespace
}  // namespace twill::test
