#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/tests/stencil/elliptic_reference.hpp>

namespace twill::test {
namespace {

template <class T>
void expect_applies(SerialElliptic serial, const std::vector<int>& grid) {
  serial.k = serial.random<T>(1, 0.5, 4);
  const Elliptic<T> a = operator_of<T>(serial, world(), grid);
  const PointValues x = serial.random<T>(2);
  const PointValues product = serial.times(x);
  const Vector<T> y = random_vector<T>(a.range(), 1, 3);
  a.apply(2, on_mesh<T>(a.mesh(), x), -1, y);
  EXPECT_TRUE(holds(
      y, [&](Index i, Index j) { return 2 * product[i] - random_entries<T>(3)(i, j); }, 2e4 * epsilon_of<T>));
}

TEST(Elliptic, AppliesTheStencilOnEveryKindOfSide) {
  const int ranks = world().size();
  for (const std::vector<int>& grid : {std::vector<int>{}, {1, ranks}}) {
    expect_applies<double>({{{7, 0, 1, neumann, dirichlet}, {11, -1, 2, periodic}}, 0.5}, grid);
    expect_applies<float>({{{3, 0, 1, periodic}, {13, -1, 2, neumann}}, -2}, grid);
  }
  for (const std::vector<int>& grid : {std::vector<int>{}, {1, ranks, 1}, {1, 1, ranks}}) {
    expect_applies<double>({{{5, 0, 1}, {4, 0, 2, periodic}, {10, 1, 2, dirichlet, neumann}}, 3}, grid);
    expect_applies<double>({{{4, 0, 1, periodic}, {6, 0, 2, neumann}, {3, 1, 2, periodic}}}, grid);
  }
}

/// u = sin(πx + 1)·cos(πy + 2)·sin(πz + 1) and k = 2 + sin(πx + πy + πz), which have the period 2. With `part` 0 it
/// gives u, with 1 k, with 2 f for α = 1, and from 3 on the flux out of the lower and upper end of each axis.
struct Manufactured {
  int part;
  int dimensions;

  KOKKOS_INLINE_FUNCTION double operator()(double x, double y, double z) const {
    const double phases[] = {M_PI * x + 1, M_PI * y + 2 + M_PI / 2, M_PI * z + 1};
    const double u = std::sin(phases[0]) * std::sin(phases[1]) * std::sin(phases[2]);
    const double k = 2 + std::sin(M_PI * (x + y + z));
    if (part < 2) return part == 0 ? u : k;
    double f = -u - dimensions * M_PI * M_PI * k * u;
    for (int a = 0; a < dimensions; ++a) {
      const double slope = M_PI * std::cos(phases[a]) * std::sin(phases[(a + 1) % 3]) * std::sin(phases[(a + 2) % 3]);
      if (part > 2 && (part - 3) / 2 == a) return (part % 2 == 1 ? -k : k) * slope;
      f += M_PI * std::cos(M_PI * (x + y + z)) * slope;
    }
    return f;
  }
};

struct ZeroOnMesh {
  KOKKOS_INLINE_FUNCTION double operator()(double /*x*/, double /*y*/, double /*z*/) const { return 0; }
};

double error_of_manufactured(int dimensions, Index intervals, Boundary lower, Boundary upper) {
  const Mesh mesh(world(),
                  std::vector<MeshAxis>(dimensions, {intervals + (lower == periodic ? 0 : 1), -1, 1, lower, upper}));
  const auto values = [&](int part) {
    Vector<double> vector(mesh.distribution());
    mesh.fill(vector, Manufactured{part, dimensions});
    return vector;
  };
  const Vector<double> f = values(2);
  for (int side = 0; side < 2 * dimensions; ++side) {
    if ((side % 2 == 0 ? lower : upper) != neumann) continue;
    mesh.add_flux(f, side / 2, side % 2 == 0 ? AxisEnd::lower : AxisEnd::upper, Manufactured{3 + side, dimensions});
  }
  const Vector<double> u(mesh.distribution());
  mesh.fill(u, ZeroOnMesh(), Manufactured{0, dimensions});
  EXPECT_TRUE(solve(Elliptic<double>(mesh, values(1), 1), f, u, {1e-7}).converged());
  axpby(-1, values(0), 1, u);
  return norm(u) / std::sqrt(static_cast<double>(u.rows()));
}

TEST(Elliptic, ConvergesAtSecondOrderOnEveryKindOfSide) {
  for (const auto& [lower, upper] :
       {std::pair(dirichlet, dirichlet), {neumann, neumann}, {periodic, periodic}, {neumann, dirichlet}}) {
    for (const auto& [dimensions, intervals] : {std::pair(2, 24), {3, 10}}) {
      const double coarse = error_of_manufactured(dimensions, intervals, lower, upper);
      const double fine = error_of_manufactured(dimensions, Index{2} * intervals, lower, upper);
      EXPECT_NEAR(std::log2(coarse / fine), 2, dimensions == 2 ? 0.1 : 0.25)
          << name(lower) << ' ' << name(upper) << ' ' << dimensions;
    }
  }
}

TEST(Elliptic, ACoefficientThatIsNotPositiveAndFiniteIsNamed) {
  SerialElliptic serial{{{4}, {5}, {6}}};
  for (const double bad : {0.0, -1.0, HUGE_VAL, not_a_number, 1e-320}) {
    serial.k.assign(serial.size(), 1);
    serial.k[(2 * 5 + 3) * 6 + 4] = serial.k.back() = bad;
    EXPECT_ERROR(operator_of(serial), "k must be positive and finite, and is not at point (2, 3, 4)");
  }
}

TEST(Elliptic, BadInputIsAnErrorOnEveryRank) {
  using Axes = std::vector<MeshAxis>;
  EXPECT_ERROR(Mesh(world(), Axes(1, {5})), "2 or 3 axes, not 1");
  EXPECT_ERROR(Mesh(world(), Axes{{5}, {2}}), "axis 1 needs at least 3 points");
  EXPECT_ERROR(Mesh(world(), Axes{{5, 1, 1}, {5}}), "axis 0 must have a positive, finite length");
  EXPECT_ERROR(Mesh(world(), Axes{{5}, {5, 0, 1, neumann, periodic}}), "a periodic axis is so at both");
  EXPECT_ERROR(Mesh(DomainDecomposition(world(), {5, 6}), Axes(2, {5})),
               "the axes have 5x5 points, but the blocks 5x6");
  if (world().size() > 1) {
    EXPECT_ERROR(Mesh(world(), Axes{{5, 0, 1.0 + world().rank()}, {5}}), "the end of axis 0");
  }
  const Mesh mesh(world(), Axes(2, {5}));
  const Vector<double> other(Distribution(world(), 24));
  EXPECT_ERROR(Elliptic<double>(mesh, not_a_number), "alpha must be finite");
  EXPECT_ERROR(Elliptic<double>(mesh, other), "k has 24 rows, but the mesh has 25");
  EXPECT_ERROR(Elliptic<float>(Mesh(world(), Axes(2, {5, 0, 1e-20}))), "beyond the range of this precision");
  EXPECT_ERROR(mesh.fill(other, ZeroOnMesh()), "Mesh::fill: the vector has 24 rows");
  EXPECT_ERROR(mesh.add_flux(Vector<double>(mesh.distribution()), 1, AxisEnd::upper, ZeroOnMesh()),
               "is dirichlet, not neumann");
}

}  // namespace
}  // namespace twill::test
