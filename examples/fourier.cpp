// A three-dimensional discrete Fourier transform is the Kronecker product of three small ones. This one finds the two
// plane waves that a signal is made of.
#include <cmath>
#include <iostream>
#include <twill/twill.hpp>

namespace {

using Complex = Kokkos::complex<double>;
using twill::Index;

constexpr Index nx = 12;
constexpr Index ny = 10;
constexpr Index nz = 15;

KOKKOS_INLINE_FUNCTION Complex turn(Index steps, Index of) {
  return Kokkos::polar(1.0, 2 * M_PI * static_cast<double>(steps % of) / static_cast<double>(of));
}

twill::KroneckerFactor<Complex> fourier_matrix(Index n) {
  const twill::HostMatrix<Complex> matrix("fourier", n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index k = 0; k < n; ++k) matrix(k, j) = turn(-k * j, n);
  }
  return matrix;
}

}  // namespace

int main(int argc, char** argv) {
  const twill::Session session(argc, argv);
  const twill::Communicator world(MPI_COMM_WORLD);
  const twill::Kronecker<Complex> transform(world, {fourier_matrix(nx), fourier_matrix(ny), fourier_matrix(nz)});

  const twill::Vector<Complex> signal(transform.domain()), spectrum(transform.range());
  signal.fill(KOKKOS_LAMBDA(Index i, Index) {
    const Index x = i / (ny * nz), y = i / nz % ny, z = i % nz;
    return 2.0 * turn(x, nx) * turn(3 * y, ny) * turn(14 * z, nz) + Complex(0, 0.5) * turn(7 * x, nx) * turn(2 * z, nz);
  });
  transform.apply(1.0 / (nx * ny * nz), signal, 0, spectrum);

  const twill::HostMatrix<Complex> amplitudes = twill::gather(spectrum);
  for (Index i = 0; i < static_cast<Index>(amplitudes.size()); ++i) {
    const Complex amplitude = amplitudes(i, 0);
    if (Kokkos::abs(amplitude) < 1e-12) continue;
    std::cout << i / (ny * nz) << ' ' << i / nz % ny << ' ' << i % nz << ' ' << amplitude.real() << ' '
              << amplitude.imag() << '\n';
  }
}
