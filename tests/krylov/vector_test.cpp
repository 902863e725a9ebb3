#include <twill/tests/support/vectors.hpp>
#include <twill/twill.hpp>

namespace twill::test {
namespace {

/// Ranges, even and uneven, and tensor blocks, of 6·5·7 rows.
std::vector<Distribution> varied_distributions(const Communicator& ranks) {
  const Index size = 210;
  const Index uneven =
      ranks.rank() + 1 < ranks.size() ? ranks.rank() % 2 * Index{11} : size - (ranks.size() - 1) / 2 * Index{11};
  std::vector<Distribution> all{
      {ranks, size}, {ranks.split(0, -ranks.rank()), size}, Distribution::from_local_size(ranks, uneven)};
  for (int rows = 1; rows <= ranks.size(); ++rows) {
    if (ranks.size() % rows != 0) continue;
    all.push_back(Distribution::tensor(ranks, {6, 5, 7}, {rows, 1, ranks.size() / rows}));
    all.push_back(Distribution::tensor(ranks, {6, 5, 7}, {1, rows, ranks.size() / rows}));
  }
  return all;
}

TEST(Distribution, GivesEveryRowToOneRankInRisingOrder) {
  for (const Distribution& distribution : varied_distributions(world())) {
    std::vector<Index> owned;
    for (Index row = 0; row < distribution.size(); ++row) {
      if (distribution.owner(row) == distribution.communicator().rank()) owned.push_back(row);
    }
    std::vector<Index> mapped(distribution.local_size());
    for (Index i = 0; i < distribution.local_size(); ++i) mapped[i] = distribution.index_map().to_global(i);
    EXPECT_EQ(mapped, owned);
  }
}

TEST(Distribution, CutsATensorInCOrder) {
  const Communicator ranks = world();
  const int p = ranks.size();
  const Distribution columns = Distribution::tensor(ranks, {3, Index{2} * p}, {1, p});
  for (Index row = 0; row < columns.size(); ++row) EXPECT_EQ(columns.owner(row), row / 2 % p);
  EXPECT_TRUE(Distribution::tensor(ranks, {p, 5}, {p, 1}) == Distribution(ranks, Index{5} * p));
  EXPECT_EQ(columns == Distribution(ranks, columns.size()), p == 1);
}

TEST(Distribution, RefusesBadSizesOnEveryRank) {
  const Communicator ranks = world();
  EXPECT_ERROR(Distribution(ranks, -1), "0 or more");
  EXPECT_ERROR(Distribution::from_local_size(ranks, ranks.rank() == 0 ? -3 : 1), "rank 0's is -3");
  EXPECT_ERROR(Distribution::tensor(ranks, {Index{1} << 40, Index{1} << 40}, {1, ranks.size()}), "overflow");
  EXPECT_ERROR(Distribution::tensor(ranks, {4, 4}, {2, ranks.size()}), "ranks, and there");
  EXPECT_ERROR(Vector<double>(Distribution(ranks, Index{1} << 45)), "vector");
  if (ranks.size() > 1) {
    EXPECT_ERROR(Distribution(ranks, ranks.rank() == 0 ? 5 : 6), "disagree");
  }
}

TEST(Vector, MovesBetweenAnyTwoDistributions) {
  const std::vector<Distribution> all = varied_distributions(world());
  for (const Distribution& source : all) {
    const auto from = random_vector<double>(source, 3, 1);
    for (const Distribution& target : all) {
      const Vector<double> to(target, 3);
      redistribute(from, to);
      EXPECT_TRUE(holds(to, random_entries<double>(1)));
    }
  }
}

TEST(Vector, GoesToOneRankAndBack) {
  const Communicator ranks = world();
  const Distribution distribution = varied_distributions(ranks).back();
  const int root = ranks.size() - 1;
  const HostMatrix<float> whole = gather(random_vector<float>(distribution, 2, 4), root);
  if (ranks.rank() == root) {
    EXPECT_EQ(whole(209, 1), RandomEntries<float>(4)(209, 1));
  }
  const Vector<float> back(distribution, 2);
  scatter(whole, back, root);
  EXPECT_TRUE(holds(back, random_entries<float>(4)));
  EXPECT_ERROR(scatter(whole, back.column_window(0), root), "210x1");
}

TEST(Vector, SharesWindowsButNotClones) {
  const Distribution distribution(world(), 5);
  const auto vector = random_vector<double>(distribution, 2, 1);
  const Vector<double> copy = vector.clone();
  Vector<double>::wrap(distribution, vector.column_window(1).local()).fill(Constant<double>{7});
  EXPECT_TRUE(holds(copy, random_entries<double>(1)));
  EXPECT_TRUE(holds(vector, [](Index i, Index j) { return j == 1 ? 7 : RandomEntries<double>(1)(i, j); }));
  EXPECT_ERROR(Vector<double>::wrap(distribution, LocalMatrix<double>("long", 9, 1)), "View has 9");
}

template <class T>
class VectorArithmetic : public testing::Test {};
TYPED_TEST_SUITE(VectorArithmetic, Scalars);

TYPED_TEST(VectorArithmetic, MatchesPlainLoops) {
  using T = TypeParam;
  const Distribution distribution(world(), 5003);
  const auto x = random_vector<T>(distribution, 2, 1);
  const auto y = random_vector<T>(distribution, 2, 2);
  const Entries xs = random_entries<T>(1);
  const Entries ys = random_entries<T>(2);
  Exact product = 0;
  double squares = 0;
  for (Index i = 0; i < 2 * distribution.size(); ++i) {
    product += std::conj(xs(i / 2, i % 2)) * ys(i / 2, i % 2);
    squares += std::norm(xs(i / 2, i % 2));
  }
  EXPECT_LT(std::abs(exact(dot(x, y)) - product), 1e4 * epsilon_of<T>);
  EXPECT_NEAR(norm(x), std::sqrt(squares), 1e4 * epsilon_of<T>);
  axpby(2, x, -0.5, y);
  EXPECT_TRUE(holds(
      y, [&](Index i, Index j) { return 2.0 * xs(i, j) - 0.5 * ys(i, j); }, 8 * epsilon_of<T>));
  EXPECT_ERROR(axpby(1, Vector<T>(Distribution(world(), 7), 2), 1, y), "x has 7 rows, but y has 5003");
}

TEST(VectorNorm, NeitherOverflowsNorUnderflows) {
  for (const double size : {1e-300, 1e300}) {
    EXPECT_NEAR(norm(vector_of<double>({world(), 16}, 1, all_equal(size))) / size, 4, 1e-14);
  }
}

}  // namespace
}  // namespace twill::test
