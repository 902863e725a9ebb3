#include <twill/algorithms/dense/hermitian.hpp>
#include <twill/tests/dense/trials.hpp>

namespace twill::test {
namespace {

/// An input that is stored so that the trial's op gives it this size.
template <class T>
struct TrialOperand {
  TrialOperand(Trial& trial, Index rows, Index columns)
      : stored(trial.op.transpose ? trial.framed<T>(columns, rows) : trial.framed<T>(rows, columns)),
        operand(stored.window, trial.op.transpose, trial.op.conjugate),
        table(rows, columns, stored.entries(trial.op.transpose, trial.op.conjugate)) {}

  Framed<T> stored;
  Operand<T> operand;
  Table table;
};

template <class T>
class HermitianProducts : public testing::Test {};
TYPED_TEST_SUITE(HermitianProducts, Scalars, );

TYPED_TEST(HermitianProducts, MultipliesMatchATripleLoop) {
  using T = TypeParam;
  for_each_trial<T>([](Trial& trial) {
    const Index rows = trial.size();
    const Index columns = trial.size();
    const Index n = trial.side == Side::left ? rows : columns;
    const Table h = hermitian<T>(n, random_entries<T>(1));
    const Framed<T> a = trial.framed<T>(n, n);
    write_triangle(h, trial.triangle, a.window);
    const TrialOperand<T> b(trial, rows, columns);
    const Framed<T> c = trial.framed<T>(rows, columns);
    const T alpha = trial.scalar<T>();
    const T beta = trial.scalar<T>();
    if (beta == T(0)) c.window.fill(Constant<T>{std::numeric_limits<Real<T>>::quiet_NaN()});
    hemm(trial.side, trial.triangle, alpha, a.window, b.operand, beta, c.window, trial.panels);
    const Table product = trial.side == Side::left ? h * b.table : b.table * h;
    expect_close<T>(table_of(c.window), exact(alpha) * product + exact(beta) * Table(rows, columns, c.entries()), n);
    expect_frame_intact(c);
  });
}

TYPED_TEST(HermitianProducts, UpdatesMatchATripleLoop) {
  using T = TypeParam;
  for_each_trial<T>([](Trial& trial) {
    const Index n = trial.size();
    const Index k = trial.size() + 1;
    const TrialOperand<T> a(trial, n, k);
    const TrialOperand<T> b(trial, n, k);
    const Framed<T> c = trial.framed<T>(n, n);
    const Table before = hermitian<T>(n, random_entries<T>(2));
    const T alpha = trial.scalar<T>();
    // With alpha = 0 and beta = 1 nothing is touched, not even the diagonal's imaginary parts.
    const Real<T> beta = detail::real_part(alpha) == 0 ? Real<T>(0.5) : trial.scalar<Real<T>>();
    const auto expect_added = [&](const Table& terms) {
      const Table found = triangle_of(c.window, trial.triangle);
      expect_close<T>(found, (terms + Exact(beta) * before).within(trial.triangle), 2 * k);
      for (Index i = 0; i < n; ++i) EXPECT_EQ(found(i, i).imag(), 0);
    };
    write_triangle(before, trial.triangle, c.window);
    herk(trial.triangle, detail::real_part(alpha), a.operand, beta, c.window, trial.panels);
    expect_added(Exact(detail::real_part(alpha)) * (a.table * a.table.adjoint()));
    write_triangle(before, trial.triangle, c.window);
    her2k(trial.triangle, alpha, a.operand, b.operand, beta, c.window, trial.panels);
    const Table term = exact(alpha) * (a.table * b.table.adjoint());
    expect_added(term + term.adjoint());
    expect_frame_intact(c);
  });
}

TYPED_TEST(HermitianProducts, SymmetricFormsDoNotConjugate) {
  using T = TypeParam;
  for_each_trial<T>([](Trial& trial) {
    const Index n = trial.size();
    const Table s(n, n,
                  [random = random_entries<T>(1)](Index i, Index j) { return random(larger(i, j), smaller(i, j)); });
    const Framed<T> a = trial.framed<T>(n, n);
    write_triangle(s, trial.triangle, a.window, false);
    const TrialOperand<T> b(trial, n, n);
    const Framed<T> c = trial.framed<T>(n, n);
    const T alpha = trial.scalar<T>();
    const T beta = trial.scalar<T>();
    symm(trial.side, trial.triangle, alpha, a.window, b.operand, 0, c.window, trial.panels);
    expect_close<T>(table_of(c.window), exact(alpha) * (trial.side == Side::left ? s * b.table : b.table * s), n);
    syrk(trial.triangle, alpha, b.operand, beta, a.window, trial.panels);
    const Table sum = exact(alpha) * (b.table * b.table.through(op_transpose)) + exact(beta) * s;
    expect_close<T>(triangle_of(a.window, trial.triangle), sum.within(trial.triangle), n);
  });
}

TEST(HermitianProductErrors, NameTheSizes) {
  const Grid grid(world());
  const Matrix<double> square(grid, 5, 5);
  const Matrix<double> tall(grid, 5, 3);
  EXPECT_ERROR(hemm(Side::left, Triangle::lower, 1, square, tall, 0, square.clone()), "hemm: B is 5x3, but C is 5x5");
  EXPECT_ERROR(herk(Triangle::lower, 1, transposed(tall), 0, square), "herk: C is 5x5, but A is 3x5");
  EXPECT_ERROR(herk(Triangle::lower, 1, square, 0, tall), "herk: C must be square");
  EXPECT_ERROR(her2k(Triangle::lower, 1, tall, square.clone(), 0, square), "her2k: A is 5x3, but B is 5x5");
}

}  // namespace
}  // namespace twill::test
