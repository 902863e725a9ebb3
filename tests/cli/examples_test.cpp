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

TEST_F(Example, FourierFindsBothWaves) {
  EXPECT_THAT(numbers_in(example("fourier").out),
              Pointwise(DoubleNear(1e-12), std::vector<double>{1, 3, 14, 2, 0, 7, 0, 2, 0, 0.5}));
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
