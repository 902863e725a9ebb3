// The C++ side of tools/python_speed.py. For each line "NAME ORDER REPEATS" of its input, it prints the seconds of a
// call.
#include <Kokkos_Timer.hpp>
#include <iostream>
#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/gemm.hpp>
#include <twill/algorithms/eigen/eigh.hpp>
#include <twill/comm/session.hpp>

namespace {

struct InverseDistance {
  KOKKOS_INLINE_FUNCTION double operator()(twill::Index i, twill::Index j) const {
    return 1 / (1 + std::abs(static_cast<double>(i - j)));
  }
};

}  // namespace

int main(int argc, char** argv) try {
  const twill::Session session(argc, argv);
  const twill::Grid grid{twill::Communicator(MPI_COMM_WORLD)};
  std::string name;
  for (twill::Index order = 0, repeats = 0; std::cin >> name >> order >> repeats;) {
    const twill::Matrix<double> a(grid, order, order);
    a.fill(InverseDistance{});
    twill::finish_kernels();
    const Kokkos::Timer timer;
    for (twill::Index repeat = 0; repeat < repeats; ++repeat) {
      if (name == "matmul") (void)twill::matmul(a, a);
      if (name == "cholesky") (void)twill::Cholesky(a);
      if (name == "eigh") (void)twill::eigh(a);
      twill::finish_kernels();
    }
    std::cout << timer.seconds() / static_cast<double>(repeats) << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
