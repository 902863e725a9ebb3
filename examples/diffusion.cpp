// Heat spreads through an insulated block that has a ball of a far better conductor in it. Each implicit step solves
// ∇·(k∇u) − u/Δt = −u_old/Δt, with one solver that keeps its levels.
#include <iostream>
#include <twill/twill.hpp>

namespace {

void diffuse(const twill::Communicator& world) {
  const twill::MeshAxis insulated{33, -1, 1, twill::Boundary::neumann};
  const twill::Mesh mesh(world, {insulated, insulated, insulated});
  const twill::Vector<double> k(mesh.distribution());
  const twill::Vector<double> f(mesh.distribution());
  const twill::Vector<double> u(mesh.distribution());
  mesh.fill(
      k, KOKKOS_LAMBDA(double x, double y, double z) { return x * x + y * y + z * z < 0.25 ? 1e4 : 1.0; });
  mesh.fill(
      u, KOKKOS_LAMBDA(double x, double /*y*/, double /*z*/) { return 1 + x; });

  const double step = 0.5;
  const twill::MultigridSolver<double> solver(twill::Elliptic<double>(mesh, k, 1 / step), {1e-6});
  for (int i = 1; i <= 10; ++i) {
    twill::axpby(-1 / step, u, 0, f);
    const twill::MultigridReport report = solver.solve(f, u);
    if (!report.converged()) throw twill::Error(std::string("a step ended by ") + name(report.reason));
    if (world.rank() == 0) std::cout << "step " << i << ": " << report.iterations << " iterations\n";
  }
  // No heat has left, so u nears its first mean, which was 1.
  const double root_mean_square = twill::norm(u) / std::sqrt(static_cast<double>(u.rows()));
  if (world.rank() == 0) std::cout << "root mean square = " << root_mean_square << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const twill::Session session(argc, argv);
  try {
    diffuse(twill::Communicator(MPI_COMM_WORLD));
  } catch (const twill::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
