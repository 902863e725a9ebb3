// A heat equation of one's own on Twill's halo exchange: explicit steps on a periodic box. The interior is updated
// while the ghosts travel.
#include <cmath>
#include <iomanip>
#include <iostream>
#include <twill/twill.hpp>

using twill::Index;
using Field = Kokkos::View<double***>;
using Points = Kokkos::MDRangePolicy<Kokkos::Rank<3>, Kokkos::IndexType<Index>>;

constexpr Index n = 24;
constexpr int steps = 50;
constexpr double rate = 0.125;  // diffusivity · time step / spacing²

/// Updates the points that touch a ghost, or all the others. Own points count from 1.
void step(const Field& u, const Field& next, Index nx, Index ny, Index nz, bool on_surface) {
  Kokkos::parallel_for(
      "heat", Points({1, 1, 1}, {nx + 1, ny + 1, nz + 1}), KOKKOS_LAMBDA(Index i, Index j, Index k) {
        if ((i == 1 || j == 1 || k == 1 || i == nx || j == ny || k == nz) != on_surface) return;
        const double around =
            u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1);
        next(i, j, k) = u(i, j, k) + rate * (around - 6 * u(i, j, k));
      });
}

int main(int argc, char** argv) {
  const twill::Session session(argc, argv);
  const twill::Communicator world(MPI_COMM_WORLD);
  const twill::DomainDecomposition blocks(world, {n, n, n});
  const Index nx = blocks.count(0), ny = blocks.count(1), nz = blocks.count(2);
  const Points own({1, 1, 1}, {nx + 1, ny + 1, nz + 1});

  Field u("u", nx + 2, ny + 2, nz + 2), next("next", nx + 2, ny + 2, nz + 2);
  const Index phase = blocks.first(0) + 2 * blocks.first(1) + blocks.first(2);
  Kokkos::parallel_for(
      "wave", own, KOKKOS_LAMBDA(Index i, Index j, Index k) {
        u(i, j, k) = std::cos(2 * M_PI * static_cast<double>(phase + i + 2 * j + k) / n);
      });

  twill::HaloOptions options;
  options.periodic = {true, true, true};
  twill::HaloExchange halo(blocks, options, u);
  for (int done = 0; done < steps; ++done, std::swap(u, next)) {
    halo.begin(u);
    step(u, next, nx, ny, nz, false);
    halo.finish();
    step(u, next, nx, ny, nz, true);
  }

  double squares = 0;
  Kokkos::parallel_reduce(
      "squares", own, KOKKOS_LAMBDA(Index i, Index j, Index k, double& sum) { sum += u(i, j, k) * u(i, j, k); },
      squares);
  const double amplitude = std::sqrt(2 * twill::all_reduce(world, squares) / (n * n * n));
  if (world.rank() == 0) std::cout << std::setprecision(15) << amplitude << '\n';
}
