#include <twill/algorithms/kronecker/detail/fibres.hpp>
#include <twill/algorithms/kronecker/detail/grouping.hpp>
#include <twill/tests/kronecker/reference.hpp>

namespace twill::test {
namespace {

/// The prime factors of the rank count, dealt to random axes.
std::vector<int> random_grid(Dice& dice, int ranks, Index axes) {
  std::vector<int> grid(axes, 1);
  for (int prime = 2; ranks > 1; ++prime) {
    for (; ranks % prime == 0; ranks /= prime) grid[dice.between(0, axes - 1)] *= prime;
  }
  return grid;
}

/// Each algorithm in turn. Chunks are small enough for several rounds.
KroneckerOptions random_options(Dice& dice, int ranks, Index axes, int trial) {
  KroneckerOptions options;
  if (trial % 3 == 0) options.grid = random_grid(dice, ranks, axes);
  if (trial % 3 == 1) options.leading_factors = static_cast<int>(dice.between(1, axes));
  options.chunk_bytes = dice.one_of<Index>({0, 256, 1024});
  return options;
}

template <class T>
class KroneckerRandom : public testing::Test {
 protected:
  void expect_explicit_product(const Kronecker<T>& a, const Entries& matrix) {
    const Index columns = dice_.between(1, 2);
    const T alpha = rounded<T>({1.5, -0.5});
    const T beta = dice_.coin() ? T(0) : rounded<T>({-0.25, 2});
    const Entries x = random_entries<T>(1);
    const Entries old_y = beta == T(0) ? all_equal(not_a_number) : random_entries<T>(2);
    const auto y = vector_of<T>(a.range(), columns, old_y);
    a.apply(alpha, random_vector<T>(a.domain(), columns, 1), beta, y);
    const auto expected = [&](Index i, Index j) {
      Exact sum = 0;
      for (Index k = 0; k < a.domain().size(); ++k) sum += matrix(i, k) * x(k, j);
      return exact(alpha) * sum + (beta == T(0) ? 0 : exact(beta) * old_y(i, j));
    };
    EXPECT_TRUE(holds(y, expected, 200 * epsilon_of<T>));
  }

  void expect_product_by_axes(const PlainProduct& product, const KroneckerOptions& options) {
    const Kronecker<T> a(world(), as_factors<T>(product), options);
    SCOPED_TRACE(description(product, a.options()));
    const Vector<T> y = vector_of<T>(a.range(), 1, all_equal(not_a_number));
    const auto x = random_vector<T>(a.domain(), 1, 1);
    const Entries expected = listed(product_by_axes(product, random_entries<T>(1), x.rows()));
    a.apply(1, x, 0, y);
    EXPECT_TRUE(holds(y, expected, 200 * epsilon_of<T>));
    a.apply(3, x, -2, y);
    EXPECT_TRUE(holds(y, expected, 1000 * epsilon_of<T>));
    EXPECT_TRUE(holds(x, random_entries<T>(1)));
  }

  Dice dice_{sizeof(T) + (is_complex<T> ? 100 : 0) + 1000U * world().size()};
};
TYPED_TEST_SUITE(KroneckerRandom, Scalars);

TYPED_TEST(KroneckerRandom, SumsAndTheirTransposesEqualTheExplicitMatrix) {
  using T = TypeParam;
  Dice& dice = this->dice_;
  for (int trial = 0; trial < (detail::imitates_gpu ? 6 : 24); ++trial) {
    const Index axes = dice.between(1, 4);
    const KroneckerOptions options = random_options(dice, world().size(), axes, trial);
    std::vector<PlainProduct> products(dice.between(1, 2));
    for (Index axis = 0; axis < axes; ++axis) {
      const auto size = [&] {
        return dice.between(1, axes > 2 ? 3 : 7) * (options.grid.empty() ? 1 : options.grid[axis]);
      };
      const Index rows = size();
      const Index columns = dice.coin() ? rows : size();
      for (PlainProduct& product : products) {
        const auto storage = static_cast<Storage>(std::max<Index>(0, dice.between(-1, rows == columns ? 2 : 1)));
        product.push_back(random_factor<T>(storage, rows, columns, dice.between(0, 1000)));
      }
    }
    std::vector<KroneckerTerm<T>> terms;
    terms.reserve(products.size());
    for (const PlainProduct& product : products) {
      terms.push_back({RandomEntries<T>(7)(trial, terms.size()), as_factors<T>(product)});
    }
    const Entries matrix = [&](Index i, Index j) {
      Exact sum = 0;
      for (std::size_t k = 0; k < terms.size(); ++k) sum += exact(terms[k].weight) * product_entry(products[k], i, j);
      return sum;
    };
    const Kronecker<T> a(world(), terms, options);
    SCOPED_TRACE(description(products.front(), a.options()));
    this->expect_explicit_product(a, matrix);
    const bool conjugates = dice.coin();
    const Kronecker<T> turned = conjugates ? adjoint(a) : transposed(a);
    EXPECT_TRUE(turned.domain() == a.range() && turned.range() == a.domain());
    this->expect_explicit_product(
        turned, [&](Index i, Index j) { return conjugates ? std::conj(matrix(j, i)) : matrix(j, i); });
  }
}

TYPED_TEST(KroneckerRandom, LargerProductsEqualOneFactorAtATime) {
  Dice& dice = this->dice_;
  const Index most_entries = detail::imitates_gpu ? 3000 : 40000;
  for (int trial = 0; trial < (detail::imitates_gpu ? 3 : 12); ++trial) {
    const Index axes = dice.between(2, 6);
    const KroneckerOptions options = random_options(dice, world().size(), axes, trial);
    PlainProduct product;
    Index room = most_entries / (options.grid.empty() ? 1 : world().size());
    for (Index axis = 0; axis < axes; ++axis) {
      const auto size = [&] { return std::min(room, dice.one_of<Index>({2, 3, 4, 5, 8, 11, 16, 18, 25})); };
      const Index rows = size();
      const Index columns = dice.between(0, 2) > 0 ? rows : size();
      const auto storage = static_cast<Storage>(std::max<Index>(0, dice.between(-3, rows == columns ? 2 : 1)));
      const Index blocks = options.grid.empty() ? 1 : options.grid[axis];
      product.push_back(random_factor<TypeParam>(storage, rows * blocks, columns * blocks, dice.between(0, 1000)));
      room /= std::max(rows, columns);
    }
    this->expect_product_by_axes(product, options);
  }
}

/// Compiled code differs between real and complex types, and sizes between the precisions.
template <class T>
using KroneckerShapes = KroneckerRandom<T>;
using TwoScalars = testing::Types<double, Kokkos::complex<float>>;
TYPED_TEST_SUITE(KroneckerShapes, TwoScalars);

TYPED_TEST(KroneckerShapes, FactorsTooLargeForATileWorkAtEveryPlace) {
  const int ranks = world().size();
  for (const Storage storage : {Storage::dense, Storage::sparse}) {
    const Index order = storage == Storage::dense ? detail::kronecker::tiled_order + 1
                        : detail::imitates_gpu    ? 520
                                                  : 1290;
    const Index large = divide_up(order, ranks) * ranks;
    for (int place = 0; place < 3; ++place) {
      PlainProduct product = random_squares<TypeParam>({3, 2, 5});
      product[place] = random_factor<TypeParam>(storage, large, place == 0 ? large + ranks : large, 1);
      KroneckerOptions options;
      options.grid = {1, 1, 1};
      options.grid[place] = ranks;
      options.chunk_bytes = 4096;
      this->expect_product_by_axes(product,
                                   this->dice_.coin() ? options : KroneckerOptions{KroneckerAlgorithm::all_to_all});
    }
  }
}

TYPED_TEST(KroneckerShapes, ManyTinyFactorsAndShortStridesWork) {
  this->expect_product_by_axes(random_squares<TypeParam>(std::vector<Index>(12, 2)), {});
  this->expect_product_by_axes(random_squares<TypeParam>(std::vector<Index>(11, 2), Storage::sparse), {});
  // Enough fibres of a large factor to be packed, with too few side by side for BLAS.
  PlainProduct product = random_squares<TypeParam>({detail::imitates_gpu ? 9 : 300, 97, 2}, Storage::identity);
  product[1] = random_factor<TypeParam>(Storage::dense, 97, 97, 3);
  this->expect_product_by_axes(product, {});
}

TYPED_TEST(KroneckerShapes, ALargeFactorWorksInTilesIfItHasManyFibres) {
  const Index order = detail::kronecker::tiled_order + 5;
  if (order > detail::kronecker::FibreBlock<TypeParam>::most_dense_order) return;
  PlainProduct product =
      random_squares<TypeParam>({2, order, detail::kronecker::least_fibres_of_large_factor / 2}, Storage::identity);
  product[1] = random_factor<TypeParam>(Storage::dense, order, order, 3);
  this->expect_product_by_axes(product, {});
}

}  // namespace
}  // namespace twill::test
