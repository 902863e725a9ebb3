// The throughput of the Kanban model: four manufacturing cells that each hold at most t parts. Its Markov chain has
// 2.5 million states for t = 5, and its generator is a sum of five Kronecker products that is never formed.
#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <twill/twill.hpp>

namespace {

using twill::Index;
using Factor = twill::KroneckerFactor<double>;

/// The parts that are being worked on, in rework and done, for one cell or for two.
using State = std::array<int, 6>;

struct Move {
  State change;
  double rate;
};

/// The states of one cell, or of two that always hold equally many parts.
class Automaton {
 public:
  Automaton(int most_parts, int cells) {
    for (int parts = 0; parts <= most_parts; ++parts) {
      for (const auto& a : ways_to_hold(parts)) {
        for (const auto& b : ways_to_hold(cells == 2 ? parts : 0)) {
          numbers_.emplace(State{a[0], a[1], a[2], b[0], b[1], b[2]}, 0);
        }
      }
    }
    Index next = 0;
    for (auto& entry : numbers_) entry.second = next++;
  }

  Factor identity() const { return Factor::identity(size()); }

  /// A move is possible wherever it leads to a state.
  Factor rates(const std::vector<Move>& moves) const {
    std::vector<Index> row_starts{0};
    std::vector<Index> columns;
    std::vector<double> values;
    for (const auto& from : numbers_) {
      for (const Move& move : moves) {
        State to = from.first;
        std::transform(to.begin(), to.end(), move.change.begin(), to.begin(), std::plus<>());
        if (numbers_.count(to) == 0) continue;
        columns.push_back(numbers_.at(to));
        values.push_back(move.rate);
      }
      row_starts.push_back(static_cast<Index>(columns.size()));
    }
    return Factor::sparse(size(), size(), row_starts, columns, values);
  }

 private:
  Index size() const { return static_cast<Index>(numbers_.size()); }

  static std::vector<std::array<int, 3>> ways_to_hold(int parts) {
    std::vector<std::array<int, 3>> ways;
    for (int working = 0; working <= parts; ++working) {
      for (int done = 0; working + done <= parts; ++done) ways.push_back({working, parts - working - done, done});
    }
    return ways;
  }

  std::map<State, Index> numbers_;
};

/// The rates from state to state.
std::vector<twill::KroneckerTerm<double>> transitions(int t) {
  const Automaton end(t, 1);
  const Automaton middle(t, 2);
  const Factor first = end.rates({{{-1, 1, 0}, 0.36}, {{1, -1, 0}, 0.3}, {{-1, 0, 1}, 0.84}, {{1, 0, 0}, 1}});
  const Factor second_and_third = middle.rates({{{-1, 1, 0, 0, 0, 0}, 0.42},
                                                {{1, -1, 0, 0, 0, 0}, 0.3},
                                                {{-1, 0, 1, 0, 0, 0}, 0.98},
                                                {{0, 0, 0, -1, 1, 0}, 0.39},
                                                {{0, 0, 0, 1, -1, 0}, 0.3},
                                                {{0, 0, 0, -1, 0, 1}, 0.91}});
  const Factor fourth = end.rates({{{-1, 1, 0}, 0.33}, {{1, -1, 0}, 0.3}, {{-1, 0, 1}, 0.77}, {{0, 0, -1}, 0.9}});
  std::vector<twill::KroneckerTerm<double>> terms = twill::kronecker_sum<double>({first, second_and_third, fourth});
  // A done part of the first cell forks into the middle ones, and theirs join in the last.
  terms.push_back({0.4, {end.rates({{{0, 0, -1}, 1}}), middle.rates({{{1, 0, 0, 1, 0, 0}, 1}}), end.identity()}});
  terms.push_back({0.5, {end.identity(), middle.rates({{{0, 0, -1, 0, 0, -1}, 1}}), end.rates({{{1, 0, 0}, 1}})}});
  return terms;
}

int run(const twill::Communicator& world, int t) {
  const Kokkos::Timer timer;
  const twill::Kronecker<double> rates(world, transitions(t));
  const twill::Distribution& states = rates.domain();
  const twill::Vector<double> ones(states), leaving(states), holding_time(states), residual(states), change(states);
  ones.fill(KOKKOS_LAMBDA(Index, Index) { return 1.0; });
  rates.apply(1, ones, 0, leaving);
  const twill::LocalMatrix<const double> rate = leaving.local();
  double* const time = holding_time.local().data();
  Kokkos::parallel_for(
      "holding time", states.local_size(), KOKKOS_LAMBDA(Index i) { time[i] = 1 / rate(i, 0); });

  // In the steady state, as much probability leaves each state as enters it.
  const twill::Kronecker<double> inflow = twill::transposed(rates);
  const twill::Operator<double> outflow = twill::diagonal_operator(leaving);
  const twill::Operator<double> balance(states, states, [&](double alpha, const auto& x, double beta, const auto& y) {
    outflow.apply(alpha, x, beta, y);
    inflow.apply(-alpha, x, 1, y);
  });
  balance.apply(-1, ones, 0, residual);
  const twill::SolveReport report =
      twill::bicgstab(balance, twill::diagonal_operator(holding_time), residual, change, {1e-10});
  const twill::Vector<double> weights = ones.clone();
  twill::axpby(1, change, 1, weights);

  const Automaton end(t, 1);
  const twill::Kronecker<double> arrivals(
      world, {end.rates({{{1, 0, 0}, 1}}), Automaton(t, 2).identity(), end.identity()}, rates.options());
  const twill::Vector<double> arrival_rate(states);
  arrivals.apply(1, ones, 0, arrival_rate);
  const double throughput = twill::dot(weights, arrival_rate) / twill::dot(weights, ones);
  if (world.rank() == 0) {
    std::cout << "throughput " << std::setprecision(12) << throughput << "\nstates " << states.size() << '\n'
              << name(report.reason) << " after " << report.iterations << " iterations and " << std::setprecision(3)
              << timer.seconds() << " s\n";
  }
  return report.converged() ? 0 : 3;
}

}  // namespace

int main(int argc, char** argv) {
  const twill::Session session(argc, argv);
  const twill::Communicator world(MPI_COMM_WORLD);
  try {
    std::istringstream word(argc > 1 ? argv[1] : "1");
    int t = 0;
    if (argc > 2 || !(word >> t) || !word.eof() || t < 1 || t > 20) throw twill::Error("usage: [PARTS, from 1 to 20]");
    return run(world, t);
  } catch (const twill::Error& error) {
    if (world.rank() == 0) std::cerr << error.what() << '\n';
    return 2;
  }
}
