#include <twill/comm/reduce.hpp>
#include <twill/comm/traffic.hpp>
#include <twill/tests/dense/gemm_variants.hpp>

// Runs on 32 ranks. It counts bytes, so it needs no more cores than any other test.
namespace twill::test {
namespace {

constexpr Index n = 512;

/// Mean bytes that a rank sends in a square multiply on the first `ranks` ranks, over n²·8, with everything included.
double share_sent(int ranks, GemmAlgorithm algorithm) {
  const Communicator all = world();
  const Communicator group = all.split(all.rank() < ranks ? 0 : 1);
  Index bytes = 0;
  if (all.rank() < ranks) {
    const Grid grid(group);
    const Matrix<double> a = random_matrix<double>(grid, n, n, 1);
    const Matrix<double> b = random_matrix<double>(grid, n, n, 2);
    const Matrix<double> c(grid, n, n);
    const Traffic before = traffic();
    gemm(1.0, a, b, 0.0, c, {algorithm});
    bytes = (traffic() - before).bytes;
    const Entries product = triple_loop(1, random_entries<double>(1), random_entries<double>(2), n, 0, all_equal(0));
    EXPECT_TRUE(holds(
        c.window(0, 250, n, 12), [&](Index i, Index j) { return product(i, j + 250); }, 1e-12));
  }
  const double share = static_cast<double>(all_reduce(all, bytes)) / ranks / (n * n * sizeof(double));
  if (all.rank() == 0)
    std::cout << name(algorithm) << " on " << ranks << " ranks sends " << share << " n² entries per rank\n";
  return share;
}

TEST(Scaling, SummaFollowsTheSquareRootModel) {
  for (const int side : {2, 4}) {
    // Each rank needs 2/√p of a matrix, and already has 2/p.
    const double model = 2.0 / side - 2.0 / (side * side);
    EXPECT_NEAR(share_sent(side * side, GemmAlgorithm::summa), model, 0.005 * model);
  }
}

TEST(Scaling, CannonAddsOnlyItsSkew) {
  for (const int side : {2, 4}) {
    const double model = (2.0 / side - 2.0 / (side * side)) * (1 + 1.0 / side);
    EXPECT_NEAR(share_sent(side * side, GemmAlgorithm::cannon), model, 0.005 * model);
  }
}

TEST(Scaling, LayersSendLessThanSummaOnThirtyTwoRanks) {
  ASSERT_EQ(world().size(), 32);
  const double layered = share_sent(32, GemmAlgorithm::summa_25d);
  EXPECT_LT(layered, 0.85 * share_sent(32, GemmAlgorithm::summa));
  EXPECT_EQ(share_sent(32, GemmAlgorithm::automatic), layered);
}

}  // namespace
}  // namespace twill::test
