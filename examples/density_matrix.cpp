// The spectrum and density matrix of a Hamiltonian in an orthonormal basis, with two electrons in each occupied
// orbital.
#include <iomanip>
#include <iostream>
#include <sstream>
#include <twill/formats/matrix_writer.hpp>
#include <twill/formats/symmetric_reader.hpp>
#include <twill/twill.hpp>

namespace {

void run(const twill::Communicator& world, const std::vector<std::string>& words) {
  if (words.size() < 2 || words.size() > 3) throw twill::Error("usage: HAMILTONIAN DENSITY_FILE [OCCUPIED_ORBITALS]");
  const twill::Grid grid(world);
  twill::formats::MatrixReader file(world, words[0]);
  const twill::Matrix<double> hamiltonian = twill::formats::read_symmetric(file, grid);
  const twill::Index n = hamiltonian.rows();
  twill::Index occupied = n / 2;
  if (words.size() == 3) {
    std::istringstream number(words[2]);
    if (!(number >> occupied) || !number.eof() || occupied < 0 || occupied > n) {
      throw twill::Error("the occupied orbitals must number from 0 to " + std::to_string(n));
    }
  }

  const auto orbitals = twill::eigh(hamiltonian);
  const twill::Matrix<double> filled = orbitals.vectors.window(0, 0, n, occupied);
  const twill::Matrix<double> density(grid, n, n);
  twill::gemm(2.0, filled, twill::transposed(filled), 0.0, density);
  twill::formats::write_matrix(words[1], density);

  if (world.rank() != 0) return;
  std::cout << "# orbital, energy, electrons\n" << std::fixed << std::setprecision(12);
  for (twill::Index k = 0; k < n; ++k) {
    std::cout << k + 1 << ' ' << orbitals.values(k) << ' ' << (k < occupied ? 2 : 0) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  const twill::Session session(argc, argv);
  const twill::Communicator world(MPI_COMM_WORLD);
  try {
    run(world, {argv + 1, argv + argc});
  } catch (const twill::Error& error) {
    if (world.rank() == 0) std::cerr << error.what() << '\n';
    return 2;
  }
}
