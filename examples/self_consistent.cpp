// A self-consistent loop that factors its overlap matrix once. Electrons sit on a ring of sites whose neighbouring
// orbitals overlap, with every other site lower in energy. A site's energy also rises with its own charge, so the
// Hamiltonian depends on the orbitals that it gives.
#include <cmath>
#include <iomanip>
#include <iostream>
#include <twill/twill.hpp>
#include <vector>

namespace {

constexpr twill::Index sites = 120;
constexpr twill::Index occupied = sites / 2;
constexpr double repulsion = 0.8;

/// `own` on the diagonal, and `bond` between neighbours.
struct RingEntries {
  Kokkos::View<const double*, twill::MemorySpace> own;
  double bond;

  KOKKOS_INLINE_FUNCTION double operator()(twill::Index i, twill::Index j) const {
    return i == j ? own(i) : (i + 1) % sites == j || (j + 1) % sites == i ? bond : 0;
  }
};

void fill_ring(const twill::Matrix<double>& matrix, const std::vector<double>& own, double bond) {
  const Kokkos::View<double*, twill::MemorySpace> on_device("own", sites);
  Kokkos::deep_copy(on_device, Kokkos::View<const double*, Kokkos::HostSpace>(own.data(), sites));
  matrix.fill(RingEntries{on_device, bond});
}

/// Mulliken's populations, the diagonal of 2·C·Cᵀ·S, on every rank.
std::vector<double> populations(const twill::Matrix<double>& orbitals, const twill::Matrix<double>& overlap) {
  const auto whole = twill::gather(twill::matmul(orbitals, twill::transposed(twill::matmul(overlap, orbitals))));
  std::vector<double> electrons(sites);
  for (std::size_t i = 0; i < whole.extent(0); ++i) electrons[i] = 2 * whole(i, i);
  twill::broadcast(overlap.grid().communicator(), Kokkos::View<double*, Kokkos::HostSpace>(electrons.data(), sites), 0);
  return electrons;
}

}  // namespace

int main(int argc, char** argv) {
  const twill::Session session(argc, argv);
  const twill::Communicator world(MPI_COMM_WORLD);
  const twill::Grid grid(world);
  const twill::Matrix<double> overlap(grid, sites, sites);
  fill_ring(overlap, std::vector<double>(sites, 1), 0.2);

  twill::EighOptions lowest;
  lowest.count = occupied;
  twill::GeneralizedEighPlan plan(overlap, lowest);

  const twill::Matrix<double> hamiltonian(grid, sites, sites);
  const twill::Matrix<double> orbitals(grid, sites, occupied);
  const twill::Eigenvalues<double> energies("energies", occupied);
  std::vector<double> electrons(sites, 1);
  if (world.rank() == 0) std::cout << "# step, highest occupied energy, electrons on a low site, change\n";
  double change = 1;
  for (int step = 1; step <= 100 && change > 1e-10; ++step) {
    std::vector<double> own(sites);
    for (twill::Index i = 0; i < sites; ++i) own[i] = (i % 2 == 0 ? -1 : 1) + repulsion * (electrons[i] - 1);
    fill_ring(hamiltonian, own, -1);
    plan.apply(hamiltonian, energies, orbitals);

    // Taking only part of the new charges keeps them from swinging back and forth.
    const std::vector<double> found = populations(orbitals, overlap);
    change = 0;
    for (twill::Index i = 0; i < sites; ++i) {
      change = std::max(change, std::abs(found[i] - electrons[i]));
      electrons[i] += 0.7 * (found[i] - electrons[i]);
    }
    if (world.rank() == 0) {
      std::cout << step << ' ' << std::setprecision(12) << energies(occupied - 1) << ' ' << found[0] << ' '
                << std::setprecision(2) << change << '\n';
    }
  }
  return change > 1e-10 ? 1 : 0;
}
