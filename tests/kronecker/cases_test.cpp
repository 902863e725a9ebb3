#include <KokkosSparse_CrsMatrix.hpp>
#include <twill/tests/kronecker/reference.hpp>
#include <twill/tests/support/lists.hpp>

namespace twill::test {
namespace {

using Factor = KroneckerFactor<double>;
using Product = Kronecker<double>;

Vector<double> applied(const Product& a, const Entries& x, double alpha = 1) {
  auto y = vector_of<double>(a.range(), 1, all_equal(not_a_number));
  a.apply(alpha, vector_of<double>(a.domain(), 1, x), 0, y);
  return y;
}

LocalMatrix<double> all_ones(Index rows, Index columns) {
  LocalMatrix<double> ones("ones", rows, columns);
  Kokkos::deep_copy(ones, 1);
  return ones;
}

TEST(KroneckerCases, FollowsNumpysOrder) {
  const Product a(world(), {Factor{{1, 0}, {1, 1}}, Factor::identity(2)});
  EXPECT_TRUE(holds(applied(a, listed({1, 2, 3, 4})), listed({1, 2, 4, 6})));
  EXPECT_TRUE(holds(applied(transposed(a), listed({1, 2, 3, 4})), listed({4, 6, 3, 4})));
}

TEST(KroneckerCases, TakesRectangularFactors) {
  const Vector<double> y = applied(Product(world(), {all_ones(5, 3), all_ones(2, 2)}), all_equal(1));
  EXPECT_EQ(y.rows(), 10);
  EXPECT_TRUE(holds(y, all_equal(6)));
}

TEST(KroneckerCases, ScalesOnceWhenOneViewIsEveryFactor) {
  const LocalMatrix<double> ones = all_ones(3, 3);
  EXPECT_TRUE(holds(applied(Product(world(), {ones, ones, ones}), all_equal(1), 2), all_equal(54)));
  EXPECT_TRUE(holds(applied(Product(world(), {{2.0, {ones, ones, ones}}}), all_equal(1)), all_equal(54)));
  EXPECT_EQ(on_host(ones)(2, 2), 1);
}

TEST(KroneckerCases, NeedsNoGridThatDividesTheSizes) {
  const PlainProduct plain = random_squares<double>({3, 5, 7});
  const Entries x = random_entries<double>(1);
  EXPECT_TRUE(
      holds(applied(Product(world(), as_factors<double>(plain)), x), listed(product_by_axes(plain, x, 105)), 1e-13));
}

TEST(KroneckerCases, ReadsViewsOfAnyLayoutAndTypeAndCrsMatrices) {
  const std::vector<int> by_rows{1, 9, 2, 9, 3, 9, 4, 9};
  const List<int> memory = to_device(by_rows);
  const Kokkos::View<int***, Kokkos::LayoutRight, MemorySpace> cube(memory.data(), 2, 2, 2);
  const KokkosSparse::CrsMatrix<double, int, Kokkos::Device<ExecutionSpace, MemorySpace>, void, int> crs(
      "crs", 2, 3, 3, to_device<double>({2, 1, 4}), to_device<int>({0, 0, 3}), to_device<int>({2, 0, 2}));
  // [[1, 2], [3, 4]] ⊗ [[0, 0, 0], [1, 0, 6]]
  const Product a(world(), {Kokkos::subview(cube, Kokkos::ALL, Kokkos::ALL, 0), crs});
  EXPECT_TRUE(holds(applied(a, listed({1, 2, 3, 4, 5, 6})), listed({0, 99, 0, 217})));
}

TEST(KroneckerCases, EmptyFactorsAndZeroWeightsOnlyScale) {
  const Product empty(world(), {all_ones(4, 0), all_ones(2, 2)});
  const auto y = vector_of<double>(empty.range(), 1, all_equal(1));
  empty.apply(1, Vector<double>(empty.domain()), 2, y);
  EXPECT_TRUE(holds(y, all_equal(2)));
  EXPECT_EQ(applied(transposed(empty), all_equal(1)).rows(), 0);
  EXPECT_TRUE(holds(applied(Product(world(), {all_ones(4, 4)}), all_equal(not_a_number), 0), all_equal(0)));
}

TEST(KroneckerErrors, SizesThatOverflowOrDisagree) {
  const Communicator ranks = world();
  const Factor two = all_ones(2, 2);
  EXPECT_ERROR(Product(ranks, std::vector<Factor>(64, two)), "overflow");
  EXPECT_ERROR(Product(ranks, std::vector<Factor>(3, Factor::identity(Index{1} << 22))), "overflow");
  EXPECT_ERROR(Product(ranks, std::vector<Factor>()), "at least one factor");
  EXPECT_ERROR(Product(ranks, {Factor::identity(-2)}), "0 or more");
  EXPECT_ERROR(Product(ranks, {{1.0, {two, two}}, {1.0, {two, all_ones(2, 3)}}}), "factor 2 is 2x3 in term 2");
  EXPECT_ERROR(Product(ranks, {Factor::sparse(1, 2, {0, 1}, {2}, {1})}), "an entry in column 2");
  EXPECT_ERROR(Product(ranks, {Factor::sparse(2, 2, {0, 1}, {0}, {1})}), "row map");
  EXPECT_ERROR((Factor{{1, 2}, {3}}), "one row has 2 entries");
  if (ranks.size() == 1) return;
  const bool first = ranks.rank() == 0;
  EXPECT_ERROR(Product(ranks, {Factor::identity(first ? 4 : 5)}), "disagree on a factor's row count");
  EXPECT_ERROR(Product(ranks, std::vector<Factor>(first ? 1 : 2, two)), "disagree on the number of factors");
  EXPECT_ERROR(Product(ranks, {Factor{{1, 0}, {0, first ? 1.0 : 2.0}}}), "checksum");
}

TEST(KroneckerErrors, GridsThatDoNotFit) {
  const Communicator ranks = world();
  const std::vector<Factor> factors{all_ones(11, 11), all_ones(13, 13)};
  const auto ring = [](std::vector<int> grid) { return KroneckerOptions{KroneckerAlgorithm::ring, std::move(grid)}; };
  EXPECT_ERROR(Product(ranks, factors, ring({ranks.size()})), "has 1 counts, and needs 2");
  EXPECT_ERROR(Product(ranks, factors, ring({11, 1})), "needs 11 ranks");
  EXPECT_ERROR(Product(ranks, factors, {KroneckerAlgorithm::all_to_all, {1, ranks.size()}}), "belongs to the ring");
  if (ranks.size() == 1) return;
  EXPECT_ERROR(Product(ranks, factors, ring({1, ranks.size()})), "factor 2 is 13x13");
  EXPECT_ERROR(Product(ranks, factors, ring({})), "the all-to-all form needs none");
}

TEST(KroneckerErrors, VectorsThatDoNotFit) {
  const Communicator ranks = world();
  const Index n = Index{2} * ranks.size();
  const Product a(ranks, {all_ones(3, 3), all_ones(n, n)}, {KroneckerAlgorithm::ring, {1, ranks.size()}});
  const Vector<double> y(a.range());
  EXPECT_ERROR(a.apply(1, Vector<double>({ranks, 5}), 0, y), "x has 5 rows");
  EXPECT_ERROR(a.apply(1, y, 0, Vector<double>(a.range(), 2)), "2 columns");
  EXPECT_ERROR(a.apply(1, y, 0, y), "shares entries");
  if (ranks.size() > 1) {
    EXPECT_ERROR(a.apply(1, Vector<double>({ranks, 3 * n}), 0, y), "redistribute");
  }
}

TEST(KroneckerGrid, MatchesThePublishedSums) {
  const std::vector<Index> sizes{20, 36, 32, 18, 24, 16};
  const auto sums = [&](KroneckerGridSearch search) {
    std::vector<int> result;
    for (const int ranks : {32, 90, 180, 360, 540, 720, 1080, 2880, 4320}) {
      const std::vector<int> grid = kronecker_grid(sizes, ranks, search);
      EXPECT_EQ(std::accumulate(grid.begin(), grid.end(), 1, std::multiplies<>()), ranks);
      for (std::size_t i = 0; i < sizes.size(); ++i) EXPECT_EQ(sizes[i] % grid[i], 0);
      result.push_back(std::accumulate(grid.begin(), grid.end(), 0));
    }
    return result;
  };
  EXPECT_THAT(sums(KroneckerGridSearch::best), testing::ElementsAre(11, 15, 16, 17, 18, 19, 20, 23, 25));
  EXPECT_THAT(sums(KroneckerGridSearch::heuristic), testing::ElementsAre(12, 15, 16, 21, 19, 31, 24, 40, 35));
  EXPECT_ERROR((void)kronecker_grid(sizes, 7), "no grid of 7 ranks");
  EXPECT_ERROR((void)kronecker_grid({4, 0}, 2), "one is 0");
}

}  // namespace
}  // namespace twill::test
