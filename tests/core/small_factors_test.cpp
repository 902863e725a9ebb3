#include <gmock/gmock.h>

#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/small_factors.hpp>
#include <twill/core/random.hpp>

namespace twill::detail {
namespace {

/// A square matrix on the host, column by column.
struct PlainSquare {
  Index n;
  std::vector<double> entries = std::vector<double>(n * n);

  double& operator()(Index i, Index j) { return entries[i + j * n]; }

  LocalMatrix<double> on_device() const {
    LocalMatrix<double> matrix("matrix", n, n);
    copy_across(matrix, HostMatrix<const double>(entries.data(), n, n));
    return matrix;
  }
};

/// The lower triangle of F·Fᵀ, for the first `rank` columns of a lower triangular F.
PlainSquare gram_of(PlainSquare factor, Index rank) {
  PlainSquare gram{factor.n};
  for (Index j = 0; j < factor.n; ++j) {
    for (Index i = j; i < factor.n; ++i) {
      for (Index k = 0; k < std::min(rank, j + 1); ++k) gram(i, j) += factor(i, k) * factor(j, k);
    }
  }
  return gram;
}

PlainSquare random_factor_of(Index n) {
  PlainSquare factor{n};
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) factor(i, j) = (i == j ? 4 : 0) + RandomEntries<double>(7)(i, j) / 2;
  }
  return factor;
}

class SmallFactors : public testing::TestWithParam<Factorizer> {
 protected:
  Workspace workspace;
};
INSTANTIATE_TEST_SUITE_P(ByEither, SmallFactors, testing::Values(usual_factorizer(), Factorizer::kernels));

TEST_P(SmallFactors, RecoverAFactorAndInvertIt) {
  for (const Index n : {0, 1, 32, 33, 75}) {
    PlainSquare factor = random_factor_of(n);
    const LocalMatrix<double> a = gram_of(factor, n).on_device();
    EXPECT_TRUE(factor_cholesky(a, workspace, GetParam()));
    copy_lower_triangle(a, a);
    EXPECT_THAT(downloaded(a.data(), n * n), testing::Pointwise(testing::DoubleNear(1e-13), factor.entries));

    invert_lower_triangle(a, workspace, GetParam());
    PlainSquare inverse{n, downloaded(a.data(), n * n)};
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) {
        double product = 0;
        for (Index k = j; k <= i; ++k) product += factor(i, k) * inverse(k, j);
        EXPECT_NEAR(product, i == j ? 1 : 0, 1e-13);
      }
    }
  }
}

TEST_P(SmallFactors, RefuseAnIndefiniteMatrix) {
  for (const Index place : {0, 35, 39}) {
    PlainSquare a = gram_of(random_factor_of(40), 40);
    a(place, place) = -1;
    EXPECT_FALSE(factor_cholesky(a.on_device(), workspace, GetParam()));
  }
}

TEST_P(SmallFactors, PivotDownToTheRank) {
  constexpr Index n = 70;
  constexpr Index rank = 9;
  PlainSquare gram = gram_of(random_factor_of(n), rank);
  const LocalMatrix<double> a = gram.on_device();
  const std::vector<Index> rows = factor_pivoted_cholesky(a, 1e-10, 0, workspace, GetParam());
  ASSERT_EQ(rows.size(), rank);
  PlainSquare chosen = gram_of({n, downloaded(a.data(), n * n)}, rank);
  for (Index j = 0; j < rank; ++j) {
    for (Index i = j; i < rank; ++i) {
      EXPECT_NEAR(chosen(i, j), gram(std::max(rows[i], rows[j]), std::min(rows[i], rows[j])), 1e-13);
    }
  }

  PlainSquare diagonal{4, {1, 0, 0, 0, 0, 100, 0, 0, 0, 0, 30, 0, 0, 0, 0, 9}};
  EXPECT_THAT(factor_pivoted_cholesky(diagonal.on_device(), 0, 0.05, workspace, GetParam()),
              testing::ElementsAre(1, 2, 3));
  EXPECT_THAT(factor_pivoted_cholesky(diagonal.on_device(), 100, 0, workspace, GetParam()), testing::IsEmpty());
}

}  // namespace
}  // namespace twill::detail
