#include <twill/algorithms/dense/triangular.hpp>
#include <twill/tests/dense/trials.hpp>

namespace twill::test {
namespace {

/// Writes a well-conditioned triangle, with NaN for a unit diagonal, and returns the matrix that it stands for.
template <class T>
Table write_triangular(const Matrix<T>& to, Triangle triangle, bool is_unit) {
  const Index n = to.rows();
  const auto with_diagonal = [&, random = random_entries<T>(n)](Exact unit) {
    return Table(n, n, [&](Index i, Index j) {
      return i != j    ? random(i, j) / 16.0
             : is_unit ? unit
                       : exact(rounded_to<T>(random(i, j) / 4.0 + (i % 3 == 0 ? -1.0 : 1.0)));
    });
  };
  write_triangle(with_diagonal(std::nan("")), triangle, to, false);
  return with_diagonal(1).within(triangle);
}

template <class T>
void check_triangular(Trial& trial, bool solves) {
  const Index n = trial.size();
  TriangularOptions options{trial.dice.coin(), std::nullopt, trial.panels};
  if (!solves && trial.dice.coin()) options.b_triangle = trial.dice.coin() ? Triangle::lower : Triangle::upper;
  const Index other = options.b_triangle ? n : trial.size();
  const bool is_left = trial.side == Side::left;
  const Framed<T> a = trial.framed<T>(n, n);
  const Framed<T> b = trial.framed<T>(is_left ? n : other, is_left ? other : n);
  const Table by = write_triangular(a.window, trial.triangle, options.unit_diagonal).through(trial.op);
  if (options.b_triangle) write(table_of(b.window).within(*options.b_triangle), b.window);
  const T alpha = trial.scalar<T>();
  const Table scaled = exact(alpha) * table_of(b.window);

  (solves ? trsm<T> : trmm<T>)(trial.side, trial.triangle, alpha, {a.window, trial.op.transpose, trial.op.conjugate},
                               b.window, options);
  const Table result = table_of(b.window);
  const Table& factor = solves ? result : scaled;
  expect_close<T>(is_left ? by * factor : factor * by, solves ? scaled : result, n);
  expect_frame_intact(b);
}

template <class T>
class Triangular : public testing::Test {};
TYPED_TEST_SUITE(Triangular, Scalars, );

TYPED_TEST(Triangular, SolvesSatisfyTheirEquation) {
  for_each_trial<TypeParam>([](Trial& trial) { check_triangular<TypeParam>(trial, true); });
}

TYPED_TEST(Triangular, MultipliesMatchATripleLoop) {
  for_each_trial<TypeParam>([](Trial& trial) { check_triangular<TypeParam>(trial, false); });
}

TYPED_TEST(Triangular, InversesGiveTheIdentity) {
  for_each_trial<TypeParam>([](Trial& trial) {
    const Index n = trial.size();
    const bool is_unit = trial.dice.coin();
    const Framed<TypeParam> a = trial.framed<TypeParam>(n, n);
    const Table before = write_triangular(a.window, trial.triangle, is_unit);
    trtri(trial.triangle, a.window, {is_unit, std::nullopt, trial.panels});
    Table inverse = triangle_of(a.window, trial.triangle);
    for (Index i = 0; is_unit && i < n; ++i)
      EXPECT_TRUE(std::isnan(std::exchange(inverse.entries[i * (n + 1)], 1).real()));
    expect_close<TypeParam>(before * inverse, identity(n), n);
    expect_frame_intact(a);
  });
}

// A product with the inverse of the diagonal block would leave a residual of 10⁻⁴.
TEST(TriangularSolve, IsBackwardStableWhateverTheCondition) {
  const Index n = 48;
  const Table lower(n, n, [](Index i, Index j) { return i == j ? 1 : i > j ? -0.9 : 0; });
  const Table b = lower * Table(n, 3, random_entries<double>(1));
  const Matrix<double> a(Grid(world()), n, n);
  const Matrix<double> x(a.grid(), n, 3);
  write(lower, a);
  write(b, x);
  trsm(Side::left, Triangle::lower, 1, a, x);
  expect_close<double>(lower * table_of(x), b, n);
}

TEST(TriangularErrors, NameTheSizesAndTheZero) {
  const Grid grid(world());
  const Matrix<double> a = constant_matrix(grid, 9, 9, 1.0, {2, 2});
  const Matrix<double> b(grid, 9, 4);
  EXPECT_ERROR(trsm(Side::right, Triangle::lower, 1, a, b),
               "trsm: A is 9x9, and does not fit on the right of B, which is 9x4");
  EXPECT_ERROR(trmm(Side::left, Triangle::lower, 1, b, a), "trmm: A must be square, and is 9x4");
  EXPECT_ERROR(trmm(Side::left, Triangle::lower, 1, a, b, {false, Triangle::lower}), "B must be square");
  EXPECT_ERROR(trsm(Side::left, Triangle::lower, 1, a, a), "B shares entries with A");
  EXPECT_ERROR(trtri(Triangle::lower, a, {false, std::nullopt, {-1}}), "panel_width must be 0");
  for (const Index i : {5, 7}) a.window(i, i, 1, 1).fill(Constant<double>{0});
  EXPECT_ERROR(trtri(Triangle::upper, a), "trtri: the matrix is singular: entry (5, 5)");
  EXPECT_TRUE(holds(a, [](Index i, Index j) { return i == j && (i == 5 || i == 7) ? 0 : 1; }));
  if (world().size() == 1) return;
  EXPECT_ERROR(trtri(world().rank() == 0 ? Triangle::upper : Triangle::lower, a), "ranks disagree on the triangle");
}

}  // namespace
}  // namespace twill::test
