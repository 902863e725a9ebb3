#include <twill/tests/eigen/accuracy.hpp>

namespace twill::test {
namespace {

EighOptions in_range(Index first, Index count) {
  return {Triangle::lower, first, count};
}

TEST(EighErrors, OneEntryThatIsNotFiniteIsNamedOnEveryRank) {
  for (const Grid& grid : all_grids(world())) {
    for (const double bad : {std::numeric_limits<double>::quiet_NaN(), -std::numeric_limits<double>::infinity()}) {
      const Matrix<double> a = constant_matrix(grid, 40, 40, 1.0, {3, 3});
      a.window(37, 11, 1, 1).fill(Constant<double>{bad});
      EXPECT_ERROR((void)eigh(a), "eigh: entry (37, 11) of A, counting from 0, is NaN or infinite");
      EXPECT_ERROR((void)eigh(a, in_range(0, 0)), "entry (37, 11)");
      a.window(5, 39, 1, 1).fill(Constant<double>{bad});
      EXPECT_ERROR((void)eigvalsh(a, {Triangle::upper}), "eigvalsh: entry (5, 39)");
    }
  }
}

TEST(EighErrors, AnEigenvalueThatOverflows) {
  const Matrix<float> a = constant_matrix(Grid(world()), 4, 4, 1e38F);
  EXPECT_ERROR((void)eigh(a), "eigenvalue 3 (counting from 0) is too large for float");
}

TEST(EighErrors, SizesAndOptions) {
  const Grid grid(world());
  const Matrix<double> a = constant_matrix(grid, 6, 6, 1.0);
  const Eigenvalues<double> values("values", 6);
  EXPECT_ERROR((void)eigh(Matrix<double>(grid, 6, 5)), "A must be square, and is 6x5");
  EXPECT_ERROR((void)eigh(a, in_range(-1, 2)), "first_index must be from 0 to the order, 6, and is -1");
  EXPECT_ERROR((void)eigh(a, in_range(2, 5)), "count must be from 0 to 4");
  EXPECT_ERROR((void)eigh(a, {Triangle::lower, 0, 6, TridiagonalSolver::divide, -1}), "panel_width must be 0");
  EXPECT_ERROR(eigvalsh(a, values, in_range(0, 2)), "2 values are asked for, but their View has room for 6");
  EXPECT_ERROR(eigh(a, values, Matrix<double>(grid, 6, 2)), "the vectors are 6x6, but their Matrix is 6x2");
  EXPECT_ERROR(EighPlan(a, a.window(0, 0, 5, 6)), "but their Matrix is 5x6");
}

TEST(EighErrors, RanksThatDisagree) {
  const Grid grid(world());
  if (grid.communicator().size() == 1) GTEST_SKIP() << "one rank agrees with itself";
  const Matrix<double> a(grid, 6, 6);
  const bool is_last = grid.communicator().rank() + 1 == grid.communicator().size();
  EXPECT_ERROR((void)eigh(a, in_range(0, is_last ? 3 : 2)), "ranks disagree on count");
  EXPECT_ERROR(eigvalsh(a, Eigenvalues<double>("values", is_last ? 5 : 6)), "has room for 5");
}

TEST(EighErrors, APlanTakesOnlyItsOwnOrderAndGridAndSurvivesAnError) {
  const Grid grid(world());
  const Symmetric a = frank(6);
  const Matrix<double> good = lower_triangle<double>(a, grid);
  const Eigenvalues<double> values("values", 6);
  EighPlan plan(good);
  EXPECT_ERROR(plan.apply(Matrix<double>(grid, 5, 5), values), "the plan is for 6x6, not 5x5");
  EXPECT_ERROR(plan.apply(Matrix<double>(Grid(world()), 6, 6), values), "the grid that the plan was made for");
  EXPECT_ERROR(plan.apply(constant_matrix(grid, 6, 6, std::nan("")), values), "entry (0, 0)");
  EXPECT_ERROR(plan.apply(good, values, good.clone()), "the plan was made without vectors");
  plan.apply(good, values);
  expect_values(a, values);
}

}  // namespace
}  // namespace twill::test
