#include <twill/tests/bindings/c_arrays.hpp>

namespace twill::test {
namespace {

template <class T>
class CMatrices : public testing::Test {};
TYPED_TEST_SUITE(CMatrices, Scalars, );

TYPED_TEST(CMatrices, MultiplyIntoAWindow) {
  using T = TypeParam;
  const CWorld c;
  const Table a(41, 13, random_entries<T>(1));
  const Table b(41, 37, random_entries<T>(2));
  const Table before(20, 40, random_entries<T>(3));
  const Exact alpha = exact(rounded_to<T>({0.5, -2}));
  const Table product = a.adjoint() * b;
  for (const int memory : {TWILL_HOST, TWILL_DEVICE}) {
    CMatrix<T> left(c.grid, memory, a, 5, 2);
    CMatrix<T> right(c.grid, TWILL_HOST, b, 0, 0);
    CMatrix<T> sum(c.grid, memory, before);
    Owned<twill_layout_s> window(twill_layout_destroy);
    EXPECT_OK(twill_layout_window(sum.layout, 5, 2, 13, 37, &window.handle));
    EXPECT_OK(twill_gemm('c', 'N', c_scalar<T>(alpha), left.array.data(), left.layout, right.array.data(), right.layout,
                         {2, 0}, sum.array.data(), window));
    expect_near_table<T>(sum.table(20, 40), {20, 40, [&](Index i, Index j) {
                                               const bool is_inside = i >= 5 && i < 18 && j >= 2 && j < 39;
                                               return is_inside ? alpha * product(i - 5, j - 2) + 2.0 * before(i, j)
                                                                : before(i, j);
                                             }});
  }
}

TYPED_TEST(CMatrices, CholeskyMatchesLapack) {
  using T = TypeParam;
  const CWorld c;
  const Index n = 30;
  const Table a = positive_definite<T>(n, 1);
  const Table b(n, 3, random_entries<T>(2));
  for (const int memory : {TWILL_HOST, TWILL_DEVICE}) {
    CMatrix<T> factor(c.grid, memory, a);
    CMatrix<T> x(c.grid, memory, b);
    std::int64_t failed = -1;
    EXPECT_OK(twill_potrf('U', factor.array.data(), factor.layout, &failed));
    EXPECT_EQ(failed, 0);
    expect_near_table<T>(factor.table(n, n).within(Triangle::upper), lapack_factor(a, Triangle::upper).first);
    EXPECT_OK(twill_potrs('U', factor.array.data(), factor.layout, x.array.data(), x.layout));
    expect_near_table<T>(a * x.table(n, 3), b);
    EXPECT_OK(twill_potri('U', factor.array.data(), factor.layout));
    expect_near_table<T>(
        a * hermitian<T>(n, [inverse = factor.table(n, n).adjoint()](Index i, Index j) { return inverse(i, j); }),
        identity(n));

    CMatrix<T> indefinite(c.grid, memory, diagonal_table({1, 4, -1, 1}));
    EXPECT_STATUS(twill_potrf('L', indefinite.array.data(), indefinite.layout, &failed), TWILL_NOT_DEFINITE, "order 3");
    EXPECT_EQ(failed, 3);
    EXPECT_EQ(indefinite.table(4, 4)(1, 1), Exact(2));
  }
}

TYPED_TEST(CMatrices, EigenpairsMatchLapack) {
  using T = TypeParam;
  const CWorld c;
  const Index n = 25;
  const Table a = hermitian<T>(n, random_entries<T>(1));
  for (const bool is_generalized : {false, true}) {
    const int memory = is_generalized == is_complex<T> ? TWILL_HOST : TWILL_DEVICE;
    const Table s = is_generalized ? positive_definite<T>(n, 2) : identity(n);
    const std::vector<double> expected = lapack_values(a, s);
    CMatrix<T> matrix(c.grid, memory, a);
    CMatrix<T> overlap(c.grid, memory, s);
    const void* const s_data = is_generalized ? overlap.array.data() : nullptr;
    twill_layout s_layout = is_generalized ? overlap.layout.handle : nullptr;
    std::vector<Real<T>> values(n);
    EXPECT_OK(
        twill_eigh('L', matrix.array.data(), matrix.layout, s_data, s_layout, 0, -1, values.data(), nullptr, nullptr));
    for (Index i = 0; i < n; ++i) EXPECT_NEAR(values[i], expected[i], 500 * epsilon_of<T>);

    for (const bool by_interval : {false, true}) {
      CMatrix<T> z(c.grid, memory, {n, 9, all_equal(5)});
      std::int64_t count = 6;
      EXPECT_OK(by_interval ? twill_eigh_between('U', matrix.array.data(), matrix.layout, s_data, s_layout,
                                                 (expected[3] + expected[4]) / 2, (expected[9] + expected[10]) / 2, 8,
                                                 &count, values.data(), z.array.data(), z.layout)
                            : twill_eigh('U', matrix.array.data(), matrix.layout, s_data, s_layout, 4, 6, values.data(),
                                         z.array.data(), z.layout));
      EXPECT_EQ(count, 6);
      EXPECT_NEAR(values[5], expected[9], 500 * epsilon_of<T>);
      const Table found = z.table(n, 9);
      EXPECT_EQ(found(n - 1, 6), Exact(5));
      const Table vectors(n, 6, [&](Index i, Index j) { return found(i, j); });
      expect_near_table<T>(a * vectors, s * vectors * diagonal_table({expected.begin() + 4, expected.begin() + 10}));
      expect_near_table<T>(vectors.adjoint() * s * vectors, identity(6));
    }
    expect_near_table<T>(matrix.table(n, n), a);
  }
}

TEST(CErrors, AreTheSameOnEveryRank) {
  const CWorld c;
  const bool is_last = c.rank == c.ranks - 1;
  CMatrix<double> a(c.grid, TWILL_HOST, identity(24));
  CMatrix<double> b(c.grid, TWILL_HOST, identity(24));
  CMatrix<float> single(c.grid, TWILL_HOST, identity(24));
  const auto multiply = [&](char op, twill_scalar alpha, const void* data, twill_layout layout) {
    return twill_gemm(op, 'N', alpha, data, layout, a.array.data(), a.layout, {0, 0}, b.array.data(), b.layout);
  };
  EXPECT_STATUS(multiply(is_last ? 'X' : 'N', {1, 0}, a.array.data(), a.layout), TWILL_BAD_INPUT,
                "op_a must be one of the letters NTC, and is 'X'");
  EXPECT_STATUS(multiply('N', {1, 0}, is_last ? nullptr : a.array.data(), a.layout), TWILL_BAD_INPUT, "A is NULL");
  EXPECT_STATUS(multiply('N', {1, 0}, a.array.data(), is_last ? nullptr : a.layout.handle), TWILL_BAD_INPUT,
                "the layout of A is NULL");
  EXPECT_STATUS(multiply('N', {1, 1}, a.array.data(), a.layout), TWILL_BAD_INPUT, "alpha has an imaginary part");
  EXPECT_STATUS(multiply('N', {1, 0}, single.array.data(), single.layout), TWILL_BAD_INPUT, "the type of A differs");
  EXPECT_STATUS(multiply('N', {1, 0}, b.array.data(), b.layout), TWILL_BAD_INPUT, "C shares entries with A");
  EXPECT_STATUS(twill_potrf('L', nullptr, nullptr, nullptr), TWILL_BAD_INPUT, "the layout is NULL");

  std::vector<double> values(24);
  std::int64_t count = 0;
  EXPECT_STATUS(twill_eigh('L', a.array.data(), a.layout, nullptr, nullptr, 20, 5, values.data(), nullptr, nullptr),
                TWILL_BAD_INPUT, "count must be from 0 to 4");
  EXPECT_STATUS(
      twill_eigh('L', a.array.data(), a.layout, b.array.data(), nullptr, 0, -1, values.data(), nullptr, nullptr),
      TWILL_BAD_INPUT, "the layout of S is NULL");
  EXPECT_STATUS(twill_eigh_between('L', a.array.data(), a.layout, nullptr, nullptr, 0, 2, 3, &count, values.data(),
                                   nullptr, nullptr),
                TWILL_BAD_INPUT, "there are 24 values");

  twill_layout layout = a.layout;
  EXPECT_STATUS(twill_layout_create(c.grid, TWILL_HOST, TWILL_DOUBLE, 9, 9, 1, 1, 0, 0, 0, &layout), TWILL_BAD_INPUT,
                "the type must be");
  EXPECT_EQ(layout, nullptr);
  EXPECT_STATUS(twill_layout_create(c.grid, TWILL_DOUBLE, TWILL_HOST, 99, 9, 1, 1, 0, 0, is_last ? 2 : 99, &layout),
                TWILL_BAD_INPUT, "its leading dimension is 2");
  EXPECT_STATUS(twill_layout_window(a.layout, 20, 0, 5, 5, &layout), TWILL_BAD_INPUT, "do not lie within");
  twill_grid grid = nullptr;
  EXPECT_STATUS(twill_grid_create(c.context, 7, 5, 'R', &grid), TWILL_BAD_INPUT, "a 7x5 grid does not fit");
  twill_context context = nullptr;
  EXPECT_STATUS(twill_context_create(MPI_COMM_NULL, &context), TWILL_BAD_INPUT, "MPI_COMM_NULL");
  EXPECT_STATUS(twill_set_device(0), TWILL_BAD_INPUT, "before Twill starts");
  EXPECT_OK(multiply('N', {1, 0}, a.array.data(), a.layout));
  EXPECT_STREQ(twill_error_message(), "");
}

}  // namespace
}  // namespace twill::test
