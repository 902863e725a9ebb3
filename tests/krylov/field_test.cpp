#include <twill/algorithms/data/field.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/tests/support/vectors.hpp>

namespace twill::test {
namespace {

struct NumberOfPoint {
  KOKKOS_INLINE_FUNCTION double operator()(Index i, Index j, Index k) const {
    return static_cast<double>(1 + 100 * i + 10 * j + k);
  }
};

struct TakeShifted {
  FieldView<double> from;
  FieldView<double> to;
  Index shift[3];

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    to(i, j, k) = from(i + shift[0], j + shift[1], k + shift[2]);
  }
};

TEST(Field, ItsGhostsHoldTheNeighboursPointsOrZeros) {
  for (const std::vector<Index>& shape : {std::vector<Index>{7}, {5, 4}, {3, 5, 4}}) {
    const auto axes = static_cast<int>(shape.size());
    std::vector<bool> wraps(axes, true);
    wraps[axes / 2] = axes == 1;
    const DomainDecomposition blocks(world(), shape);
    const Field<double> field(blocks, {{2}, wraps, true});
    const Field<double> shifted(blocks);
    field.fill_points(NumberOfPoint());
    field.exchange();
    for (int region = 0; region < 27; ++region) {
      TakeShifted body{field.view(), shifted.view(), {}};
      for (int a = 0, rest = region; a < axes; ++a, rest /= 3) body.shift[a] = std::array<Index, 3>{-2, 0, 1}[rest % 3];
      shifted.for_each_point("twill::test::shift", body);
      EXPECT_TRUE(holds(shifted,
                        [&](Index row, Index) {
                          Index point[3] = {};
                          for (int a = axes; a-- > 0; row /= shape[a]) {
                            point[a] = row % shape[a] + body.shift[a];
                            if (!wraps[a] && (point[a] < 0 || point[a] >= shape[a])) return 0.0;
                            point[a] = (point[a] + shape[a]) % shape[a];
                          }
                          return NumberOfPoint()(point[0], point[1], point[2]);
                        }))
          << axes << " axes, region " << region;
    }
  }
}

/// y ← alpha·(4x − 2·the point above − the one to the right) + beta·y.
struct UpwindStencil {
  FieldView<const double> x;
  double* y;
  double alpha;
  double beta;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index /*k*/) const {
    double& result = y[i * x.count(1) + j];
    result = alpha * (4 * x(i, j) - 2 * x(i - 1, j) - x(i, j + 1)) + (beta == 0 ? 0 : beta * result);
  }
};

TEST(Field, AKrylovSolverWorksInItsOwnMemory) {
  const DomainDecomposition blocks(world(), {6, 5});
  const Field<double> u(blocks);
  const Operator<double> a(
      u.distribution(), u.distribution(), [&](double alpha, const auto& x, double beta, const auto& y) {
        u.for_each_point("twill::test::upwind", UpwindStencil{u.exchange(x), y.local().data(), alpha, beta});
      });
  const Entries exact = random_entries<double>(1);
  const Field<double> given(vector_of<double>(u.distribution(), 1,
                                              [&](Index row, Index) {
                                                return 4.0 * exact(row, 0) -
                                                       (row >= 5 ? 2.0 * exact(row - 5, 0) : 0.0) -
                                                       (row % 5 < 4 ? exact(row + 1, 0) : 0.0);
                                              }),
                            blocks);
  EXPECT_TRUE(gmres(a, given, u, {1e-13}).converged());
  EXPECT_TRUE(holds(u, exact, 1e-11));
}

TEST(Field, BadInputIsAnErrorOnEveryRank) {
  const DomainDecomposition blocks(world(), {6, 5});
  EXPECT_ERROR(Field<float>(blocks, {{1, 1, 1}}), "Field: `width` has 3 values, but there are 2 axes");
  EXPECT_ERROR(Field<float>(Vector<float>(Distribution(world(), 7)), blocks), "has 7 rows, but the field has 30");
  const Field<float> field(blocks);
  EXPECT_ERROR((void)field.exchange(Vector<float>(field.distribution(), 2)), "has 2 columns");
  field.begin();
  EXPECT_ERROR(field.begin(), "the last exchange has not been finished");
  field.finish();
}

}  // namespace
}  // namespace twill::test
