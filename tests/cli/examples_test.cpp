#include <cmath>
#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Example : public Program {
 protected:
  void expect_kanban(int parts, int states, double throughput) const {
    const Outcome outcome = example("kanban", std::to_string(parts));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_NEAR(std::stod(outcome.out.substr(std::string("throughput").size())), throughput, 1e-9);
    EXPECT_THAT(outcome.out, testing::HasSubstr("\nstates " + std::to_string(states) + "\nconverged"));
  }
};

// The throughputs are those of the QComp benchmark set.
TEST_F(Example, KanbanHasThePublishedThroughput) {
  expect_kanban(1, 160, 0.0925846346333826);
  EXPECT_EQ(example("kanban", "1.5").status, 2);
}

using LargeExample = Example;

TEST_F(LargeExample, KanbanWithFivePartsHasThePublishedThroughput) {
  expect_kanban(5, 2546432, 0.3071247593);
}

std::vector<double> numbers_below_heading(const std::string& text) {
  return numbers_in(text.substr(text.find('\n') + 1));
}

// By symmetry the ring is a 2 x 2 problem for each wave number, whose own loop gives these figures.
TEST_F(Example, TheSelfConsistentLoopFindsTheRingsCharges) {
  double low_electrons = 1;
  for (int step = 0; step < 100; ++step) {
    const double level = 1 - 0.8 * (low_electrons - 1);
    low_electrons = 0;
    for (int wave = 0; wave < 60; ++wave) {
      const double bond = 2 * std::cos(M_PI * wave / 60);
      const double s = 0.2 * bond;
      const double energy = (s * bond - std::sqrt(bond * bond + (1 - s * s) * level * level)) / (1 - s * s);
      const double ratio = (bond + energy * s) / (level - energy);
      low_electrons += 2 * (1 + s * ratio) / (1 + 2 * s * ratio + ratio * ratio) / 60;
    }
  }
  const Outcome outcome = example("self_consistent");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<double> table = numbers_below_heading(outcome.out);
  EXPECT_NEAR(table.at(table.size() - 2), low_electrons, 1e-9);
}

TEST_F(Example, KernelQuadratureOutrunsQuasiMonteCarlo) {
  const std::vector<double> table = numbers_below_heading(example("quadrature").out);
  ASSERT_EQ(table.size(), 12);
  EXPECT_GT(table[9], table[1] / 100);
  EXPECT_LT(table[10], table[2] / 10000);
  EXPECT_LT(table[10], table[9] / 10000);
}

TEST_F(Example, CollocationFindsTheMeanSolution) {
  const double lambda = 2048 * std::pow(std::sin(M_PI / 64), 2);
  const double mean = -std::log((lambda + 10) / (lambda + 1)) / 9;
  EXPECT_THAT(numbers_below_heading(example("collocation").out), Pointwise(DoubleNear(1e-6), {mean, mean}));
}

TEST_F(Example, MoleculesLearnsASmoothBondEnergy) {
  std::string list = "file,energy\r\n";
  for (int i = 0; i < 19; ++i) {
    const double length = 1 + i / 50.0;
    const std::string name = std::to_string(i) + ".xyz";
    write_file(folder / name, "\xEF\xBB\xBF 2\r\n\r\nH 0 0 0\r\ncl\t0\t0\t" + std::to_string(length) + "\r\n");
    list += name + ',' + std::to_string(100 / length) + "\r\n";
  }
  write_file(folder / "list.csv", list);
  const Outcome outcome = example("molecules", "list.csv");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LT(std::stod(outcome.out.substr(std::string("mean absolute error").size())), 1e-3);
  write_file(folder / "3.xyz", "2\n\nH 0 0 0\n");
  EXPECT_THAT(example("molecules", "list.csv").err, testing::HasSubstr("3.xyz: ends after 1 of its 2 atoms"));
}

TEST_F(Example, FourierFindsBothWaves) {
  EXPECT_THAT(numbers_in(example("fourier").out),
              Pointwise(DoubleNear(1e-12), std::vector<double>{1, 3, 14, 2, 0, 7, 0, 2, 0, 0.5}));
}

TEST_F(Example, DiffusionKeepsItsHeatAndEvensItOut) {
  const std::string out = example("diffusion").out;
  EXPECT_THAT(numbers_in(out.substr(out.rfind('=') + 1)), testing::ElementsAre(DoubleNear(1, 1e-5)));
}

TEST_F(Example, HeatDampsItsWaveAsTheDiscreteEquationDoes) {
  const double loss = 0.5 * (2 * std::pow(std::sin(M_PI / 24), 2) + std::pow(std::sin(M_PI / 12), 2));
  EXPECT_THAT(numbers_in(example("heat").out), testing::ElementsAre(DoubleNear(std::pow(1 - loss, 50), 1e-13)));
}

TEST_F(Example, QuantumCircuitEntanglesEveryQubit) {
  const double half = std::sqrt(0.5);
  EXPECT_THAT(numbers_in(example("quantum_circuit").out),
              Pointwise(DoubleNear(1e-6), std::vector<double>{10101010101, half, 0, 101010101010, 0, half}));
}

}  // namespace
}  // namespace twill::test
