// A quantum circuit on a state vector. A layer of one-qubit gates is a Kronecker product, and a controlled gate is a
// sum of two. This circuit makes the state (|00…0⟩ + i|11…1⟩) / √2, and then flips every second qubit.
#include <bitset>
#include <cmath>
#include <iostream>
#include <twill/twill.hpp>

namespace {

using Complex = Kokkos::complex<double>;
using Gate = twill::KroneckerFactor<Complex>;
using Layer = std::vector<twill::KroneckerTerm<Complex>>;

constexpr int qubits = 12;

/// Qubit 0 is the highest bit of a state's index.
twill::KroneckerTerm<Complex> gates_at(const std::vector<std::pair<int, Gate>>& gates) {
  std::vector<Gate> factors(qubits, Gate::identity(2));
  for (const auto& [qubit, gate] : gates) factors[qubit] = gate;
  return {1, factors};
}

Layer controlled(int control, int target, const Gate& gate) {
  const Gate if_zero{{1, 0}, {0, 0}};
  const Gate if_one{{0, 0}, {0, 1}};
  return {gates_at({{control, if_zero}}), gates_at({{control, if_one}, {target, gate}})};
}

std::vector<Layer> circuit() {
  const double half = std::sqrt(0.5);
  const Gate hadamard{{half, half}, {half, -half}};
  const Gate phase{{1, 0}, {0, Complex(0, 1)}};
  const Gate flip{{0, 1}, {1, 0}};
  std::vector<Layer> layers{{gates_at({{0, hadamard}})}, {gates_at({{0, phase}})}};
  for (int qubit = 1; qubit < qubits; ++qubit) layers.push_back(controlled(qubit - 1, qubit, flip));
  std::vector<std::pair<int, Gate>> flips;
  for (int qubit = 1; qubit < qubits; qubit += 2) flips.emplace_back(qubit, flip);
  layers.push_back({gates_at(flips)});
  return layers;
}

}  // namespace

int main(int argc, char** argv) {
  const twill::Session session(argc, argv);
  const twill::Communicator world(MPI_COMM_WORLD);
  // With its options, every layer has the same layout, and the state never has to be moved.
  const twill::Kronecker<Complex> nothing(world, Layer{gates_at({})});
  twill::Vector<Complex> state(nothing.domain()), next(nothing.domain());
  state.fill(KOKKOS_LAMBDA(twill::Index i, twill::Index) { return i == 0 ? 1.0 : 0.0; });
  for (const Layer& layer : circuit()) {
    twill::Kronecker<Complex>(world, layer, nothing.options()).apply(1, state, 0, next);
    std::swap(state, next);
  }

  const twill::HostMatrix<Complex> amplitudes = twill::gather(state);
  for (std::size_t i = 0; i < amplitudes.size(); ++i) {
    const Complex amplitude = amplitudes(i, 0);
    if (Kokkos::abs(amplitude) < 1e-12) continue;
    std::cout << std::bitset<qubits>(i) << ' ' << amplitude.real() << ' ' << amplitude.imag() << '\n';
  }
}
