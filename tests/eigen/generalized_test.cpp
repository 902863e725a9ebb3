#include <twill/tests/eigen/against_lapack.hpp>

namespace twill::test {
namespace {

/// Its eigenvalues fall evenly in their logarithm, from 1.
template <class T>
Table overlap_of_condition(Index n, double condition) {
  return hermitian_with<T>(list_of(n, [&](double k) { return std::pow(condition, -k / static_cast<double>(n - 1)); }),
                           9);
}

template <class T>
class GeneralizedEigh : public testing::Test {};
TYPED_TEST_SUITE(GeneralizedEigh, Scalars, );

TYPED_TEST(GeneralizedEigh, APlanServesSeveralMatricesInAnyLayout) {
  using T = TypeParam;
  Dice dice(10 * sizeof(T) + is_complex<T> + 1000 * world().size());
  const std::vector<Grid> grids = varied_grids(world());
  for (int trial = 0; trial < (detail::gpu_shaped ? 2 : 4); ++trial) {
    const Index n = trial == 0 ? dice.between(1, 3) : dice.between(4, 80);
    const EighOptions options = random_options(dice, n);
    const Index count = options.count.value_or(n - options.first_index);
    SCOPED_TRACE(testing::Message() << "trial " << trial << ", order " << n << ", " << name(options.stages));
    const Grid grid = dice.one_of(grids);
    const Grid other = dice.one_of(grids);
    const Table s = positive_definite<T>(n, trial);
    const Framed<T> input(dice, grid, dice.layout(grid), n, n, 3);
    const Framed<T> output(dice, other, dice.layout(other), n, count, 3);
    write_triangle(s, options.triangle, input.window);
    GeneralizedEighPlan plan(input.window, options);
    for (const bool has_vectors : {true, false}) {
      const Pencil pencil{hermitian<T>(n, random_entries<T>(has_vectors ? 1 : 2)), s, 4};
      write_triangle(pencil.a, options.triangle, input.window);
      Eigenpairs<T> pairs{Eigenvalues<T>("values", count), output.window, {}};
      pairs.report =
          has_vectors ? plan.apply(input.window, pairs.values, pairs.vectors) : plan.apply(input.window, pairs.values);
      EXPECT_EQ(pairs.report.count, count);
      expect_like_lapack(pencil, pairs, has_vectors);
    }
    expect_frame_intact(output);
  }
}

template <class T>
void expect_ill_conditioned_solved(ReductionStages stages) {
  const Pencil pencil{hermitian<T>(60, random_entries<T>(1)), overlap_of_condition<T>(60, 1e10), 1e10};
  EighOptions options;
  options.stages = stages;
  const Matrix<T> a = stored_triangle<T>(pencil.a, Grid(world()));
  const Eigenpairs<T> pairs = eigh(a, stored_triangle<T>(pencil.s, all_grids(world()).back()), options);
  EXPECT_EQ(pairs.report.count, 60);
  expect_like_lapack(pencil, pairs);
}

TEST(GeneralizedCondition, OfTenToTheTenthIsSolved) {
  expect_ill_conditioned_solved<double>(ReductionStages::one);
  expect_ill_conditioned_solved<Kokkos::complex<double>>(ReductionStages::two);
}

TEST(GeneralizedCondition, BeyondTheLimitIsNamed) {
  const Grid grid(world());
  const Matrix<double> a = stored_triangle<double>(identity(3), grid);
  const auto error_for = [&](const std::vector<double>& of_s, double threshold = 0) {
    EighOptions options;
    options.overlap_threshold = threshold;
    return error_of([&] { (void)eigvalsh(a, stored_triangle<double>(diagonal_table(of_s), grid), options); });
  };
  using testing::HasSubstr;
  EXPECT_EQ(error_for({1, 1, 3e-14}), "(no error)");
  EXPECT_THAT(error_for({1, 0.5, 0x1p-47}), HasSubstr("S is nearly singular: its condition is 1.4e+14,"));
  EXPECT_THAT(error_for({1, 0.5, 0}), HasSubstr("its condition is at least 4.5e+15, and the limit is 4.5e+13"));
  EXPECT_THAT(error_for({1, 2e-15, 0}, 1e-15), HasSubstr("S is nearly singular"));
  EXPECT_THAT(error_for({1, -0.25, 2}, 1e-6),
              HasSubstr("S is not positive definite: its eigenvalues are from -0.25 to 2"));
  EXPECT_THAT(error_for({1, 1, 1}, 5), HasSubstr("the overlap threshold 5 leaves nothing of S"));
  EXPECT_THAT(error_for({1, 1, 1}, -1), HasSubstr("overlap_threshold must be finite and 0 or more"));
  EXPECT_THAT(error_for({1, std::nan(""), 1}), HasSubstr("entry (1, 1) of S, counting from 0, is NaN"));
}

// A basis with functions that are combinations of the others spans the same space, and so has the same values.
TEST(GeneralizedCondition, AThresholdLeavesOutDependentFunctions) {
  using T = Kokkos::complex<double>;
  const Index n = 40;
  const Table a = hermitian<T>(n, random_entries<T>(1));
  const Table s = positive_definite<T>(n, 2);
  const Table basis(n, n + 5, [&, random = random_entries<T>(3)](Index i, Index j) {
    return j >= n ? random(i, j) / 8.0 : Exact(i == j ? 1 : 0);
  });
  const Table wide_a = hermitian<T>(n + 5, basis.adjoint() * a * basis);
  const Table wide_s = hermitian<T>(n + 5, basis.adjoint() * s * basis);
  const Grid grid(world());
  const Matrix<T> given_a = stored_triangle<T>(wide_a, grid, Triangle::upper);
  const Matrix<T> given_s = stored_triangle<T>(wide_s, grid, Triangle::upper);
  EighOptions options{Triangle::upper};
  EXPECT_ERROR((void)eigh(given_a, given_s, options), "S is nearly singular");

  options.overlap_threshold = 1e-7;
  const Eigenpairs<T> pairs = eigh(given_a, given_s, options);
  EXPECT_EQ(pairs.report.dropped, 5);
  EXPECT_EQ(GeneralizedEighPlan(given_s, options).dimension(), n);
  EXPECT_THAT(as_list(pairs.values), testing::Pointwise(testing::DoubleNear(1e-12), lapack_values(a, s)));
  const Table z = table_of(pairs.vectors);
  EXPECT_LE((wide_a * z - wide_s * z * diagonal_table(as_list(pairs.values))).norm(), 1e-11);
  EXPECT_LE((z.adjoint() * wide_s * z - identity(n)).norm(), 1e-12);
  options.count = n + 1;
  EXPECT_ERROR((void)eigh(given_a, given_s, options),
               "the lowest 41 pairs are asked for, but the overlap threshold leaves 40");
}

TEST(GeneralizedOutputs, MayOverwriteTheMatrixOrFollowAnInterval) {
  const Pencil pencil{hermitian<double>(30, random_entries<double>(1)), positive_definite<double>(30, 2), 4};
  const Matrix<double> a = stored_triangle<double>(pencil.a, Grid(world()));
  const Matrix<double> s = stored_triangle<double>(pencil.s, a.grid());
  EighOptions positive;
  positive.between = Interval{0, HUGE_VAL};
  const Eigenpairs<double> some = eigh(a, s, positive);
  const std::vector<double> all = lapack_values(pencil.a, pencil.s);
  EXPECT_EQ(some.values.size(), std::count_if(all.begin(), all.end(), [](double value) { return value > 0; }));
  expect_like_lapack(pencil, some);

  Eigenpairs<double> pairs{Eigenvalues<double>("values", 30), a, {}};
  pairs.report = GeneralizedEighPlan(s).apply(a, pairs.values, a);
  expect_like_lapack(pencil, pairs);
}

TEST(GeneralizedErrors, SizesAndEntries) {
  const Grid grid(world());
  const Matrix<double> s = stored_triangle<double>(identity(8), grid);
  const Matrix<double> a = constant_matrix(grid, 8, 8, 1.0);
  const Eigenvalues<double> values("values", 8);
  EXPECT_ERROR((void)eigh(Matrix<double>(grid, 7, 7), s), "eigh: A is 7x7, but S is 8x8");
  EXPECT_ERROR(GeneralizedEighPlan(Matrix<double>(grid, 8, 7)), "S must be square, and is 8x7");
  EXPECT_EQ(eigh(Matrix<double>(grid, 0, 0), Matrix<double>(grid, 0, 0)).values.size(), 0);
  GeneralizedEighPlan plan(s);
  EXPECT_ERROR(plan.apply(Matrix<double>(grid, 7, 7), values), "the plan is for 8x8, not 7x7");
  a.window(5, 3, 1, 1).fill(Constant<double>{HUGE_VAL});
  EXPECT_ERROR(plan.apply(a, values), "entry (5, 3) of A, counting from 0, is NaN or infinite");
  plan.apply(s, values);
  EXPECT_THAT(as_list(values), testing::Each(1));
  EXPECT_ERROR(
      (void)eigvalsh(constant_matrix(grid, 8, 8, 1e300), stored_triangle<double>(Exact(1e-100) * identity(8), grid)),
      "the eigenvalues overflow");
}

}  // namespace
}  // namespace twill::test
