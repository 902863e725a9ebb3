#include <algorithm>
#include <twill/algorithms/kernel/detail/preconditioners/dense_inverse.hpp>
#include <twill/algorithms/kernel/detail/probe.hpp>
#include <twill/algorithms/kernel/detail/product_choice.hpp>
#include <twill/algorithms/kernel/detail/solve_plan.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/machine_description.hpp>

namespace twill::detail::kernel {
namespace {

constexpr Index usual_most_rank = 4096;

/// In flops.
constexpr double cost_of_forecasts = 1.2e10;

/// Iterations often take this much longer than forecast, while a dense factor's cost is certain.
constexpr double doubt_of_forecasts = 1.25;

struct FactorEstimate {
  Index rank;
  double cost;
};

/// The rank at which building the factor and iterating with it cost least.
template <class T>
FactorEstimate best_factor(const KernelSystem<T>& system, const Costs& costs, const Decay& decay, Index most_rank,
                           double product_cost, double tolerance) {
  const auto n = static_cast<double>(system.size());
  FactorEstimate best{most_rank, std::numeric_limits<double>::infinity()};
  for (Index rank = std::min<Index>(most_rank, 128); rank <= most_rank; rank += divide_up(rank, 4)) {
    const auto k = static_cast<double>(rank);
    // A round finds about 64 pivots.
    const double set_up = 3 * n * k * k + k / 64 * costs.of_latency(30, 15);
    const double iteration = product_cost + 2 * n * k * costs.read + costs.of_latency(15, 1);
    const double cost = set_up + iterations_with_factor(system, decay, rank, tolerance) * iteration;
    if (cost < best.cost) best = {rank, cost};
  }
  return best;
}

template <class T>
bool neighbours_cost_less(const KernelSystem<T>& system, const Costs& costs, int neighbours, double product_cost,
                          double tolerance, double other_cost) {
  const double entries = static_cast<double>(system.size()) * (neighbours + 1);
  const double set_up = entries * costs.flop * (20000 + 4.0 * neighbours * neighbours) + costs.of_latency(200, 100);
  const double iteration = product_cost + 8 * entries * costs.read + costs.of_latency(15, 1);
  if (other_cost < set_up + 5 * iteration) return false;
  return set_up + iterations_with_neighbours(system, neighbours, tolerance) * iteration < other_cost;
}

/// Collective. Infinite where it does not fit, or where rounding may leave the matrix without a factor.
template <class T>
double cost_of_dense(const KernelSystem<T>& system, const Costs& costs) {
  const auto n = static_cast<double>(system.size());
  const bool is_definite =
      system.entries.formula() != nullptr && system.ridge >= 4 * n * std::numeric_limits<T>::epsilon();
  if (!is_definite ||
      (dense_bytes(system) > unchecked_bytes && dense_bytes(system) > free_bytes_per_rank(system.communicator) / 2)) {
    return std::numeric_limits<double>::infinity();
  }
  // The entries are made for the factor and again for the check, and a solve reads the factor twice.
  const double per_entry = costs.flop * flops_of_entry(system.axes()) + 3 * costs.read;
  return n * n * (n / 3 + per_entry) + costs.of_latency(n / 4, 5);
}

template <class T>
Index affordable_rank(const KernelSystem<T>& system) {
  Index rank = std::clamp<Index>(system.size(), 1, usual_most_rank);
  if (low_rank_bytes(system, rank) <= unchecked_bytes) return rank;
  // Growing a factor holds the old one too.
  const double room = free_bytes_per_rank(system.communicator) / 3;
  while (rank > 1 && low_rank_bytes(system, rank) > room) rank = rank * 7 / 8;
  return rank;
}

}  // namespace

template <class T>
SolvePlan plan_solve(const KernelMatrixState<T>& matrix, const KernelSolveOptions& options, double tolerance) {
  using Preconditioner = KernelPreconditioner;
  const KernelSystem<T>& system = matrix.system;
  const SolvePlan dense{KernelMethod::dense, Preconditioner::none, {}};
  if (matrix.options.method == KernelMethod::dense) return dense;
  const Costs costs = costs_on(system.communicator);
  const bool is_low_rank = matrix.options.method == KernelMethod::low_rank;
  const bool picks_preconditioner = options.preconditioner == Preconditioner::automatic;
  const bool is_free = matrix.options.method == KernelMethod::automatic && picks_preconditioner;
  if (!is_low_rank && !picks_preconditioner && options.preconditioner != Preconditioner::pivoted_cholesky) {
    return {product_for_solve(matrix, costs, tolerance).method, options.preconditioner, {}};
  }

  // The residual of a direct solve is at most the remainder over the ridge.
  const double direct_enough = tolerance * system.ridge / 2;
  const Index most_rank =
      options.rank > 0 ? std::min(options.rank, std::max<Index>(1, system.size())) : affordable_rank(system);
  const auto direct = [&](Index expected) {
    return SolvePlan{KernelMethod::low_rank, Preconditioner::pivoted_cholesky, {most_rank, expected, direct_enough}};
  };
  const auto factored = [&](KernelMethod method, Index rank, Index expected) {
    return SolvePlan{method, Preconditioner::pivoted_cholesky, {rank, expected, system.ridge / 2}};
  };
  // A pivoted factor of a few points costs next to nothing, and takes any ridge.
  const bool may_be_dense = is_free && options.rank == 0 && system.size() > 128;
  const double dense_cost = may_be_dense ? cost_of_dense(system, costs) : std::numeric_limits<double>::infinity();
  // Up to this size, a full factor costs less than a probe.
  if (system.size() <= lowered_for_tests(512, 256)) {
    if (std::isfinite(dense_cost)) return dense;
    return is_low_rank || is_free ? direct(most_rank) : factored(matrix.method, most_rank, most_rank);
  }

  // A dense factor that costs no more than the forecasts yields only to a very low rank.
  const bool dense_is_cheap = dense_cost < cost_of_forecasts * costs.flop + costs.of_latency(3000, 1000);
  const Decay decay =
      probe_decay(system, direct_enough, dense_is_cheap ? std::max<Index>(128, system.size() / 16) : system.size());
  const Index expected = decay.rank * 3 / 2 + 16;
  if (is_low_rank || (is_free && decay.is_complete)) {
    SolvePlan plan = direct(expected);
    if (nested_check_pays(matrix, costs, tolerance)) plan.method = KernelMethod::nested;
    return plan;
  }
  if (dense_is_cheap) return dense;
  const ProductCost product = product_for_solve(matrix, costs, tolerance);
  if (decay.is_complete) return factored(product.method, most_rank, expected);
  if (options.rank > 0) return factored(product.method, most_rank, most_rank);

  const double goal = std::clamp(tolerance, 1e-16, 0.1);
  const FactorEstimate factor = best_factor(system, costs, decay, most_rank, product.each, goal);
  const double to_beat = std::min(factor.cost, dense_cost / doubt_of_forecasts - product.set_up);
  if (picks_preconditioner && neighbours_cost_less(system, costs, options.neighbours, product.each, goal, to_beat)) {
    return {product.method, Preconditioner::sparse_inverse, {}};
  }
  return to_beat < factor.cost ? dense : factored(product.method, factor.rank, factor.rank);
}

template SolvePlan plan_solve(const KernelMatrixState<float>&, const KernelSolveOptions&, double);
template SolvePlan plan_solve(const KernelMatrixState<double>&, const KernelSolveOptions&, double);

}  // namespace twill::detail::kernel
