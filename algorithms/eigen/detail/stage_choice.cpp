#include <twill/algorithms/eigen/detail/band.hpp>
#include <twill/algorithms/eigen/detail/stage_choice.hpp>
#include <twill/comm/detail/host_values.hpp>

// The two reductions do equally many flops. One stage reads the triangle for every column, and sums over ranks as
// often. Two stages repeat O(n²·b) work on every rank, and pass the vectors through one more set of reflectors. The
// constants are fitted to the study's times on CPUs.
namespace twill::detail::eigen {

ReductionStages resolve(const EighOptions& options, const Grid& grid, const ProblemSize& size) {
  if (options.stages != ReductionStages::automatic) return options.stages;
  // Only one stage has a panel's width to set, and a small problem is not worth the message below.
  if (options.panel_width > 0 || size.order < Index{8} * bandwidth) return ReductionStages::one;
  const Machine here = machine();
  const auto n = static_cast<double>(size.order);
  const double ranks = grid.communicator().size();
  const auto bytes = static_cast<double>(size.entry_bytes);
  const double seconds_per_flop = (size.is_complex ? 2 : 1) * bytes / sizeof(double) / here.flops_per_second;

  constexpr double message_seconds = 1e-6;
  const double sums = (grid.columns() > 1 ? 1 : 0) + (grid.rows() > 1 ? 2 : 0);
  const double per_column = sums * (message_seconds * std::log2(ranks) + here.wait_seconds);
  // The last columns of the reduction find the triangle in cache.
  const double cached = std::min(n, std::sqrt(2 * static_cast<double>(here.cache_bytes) * ranks / bytes));
  const double entries = (std::pow(n, 3) - std::pow(cached, 3)) / 6 / ranks;
  const double reading = entries * (0.42 * bytes / here.memory_bytes_per_second - 4 * seconds_per_flop);
  const double one_stage = std::max(0.0, reading) + n * per_column;

  // A wide team's step of the chase takes about as long as a launch. Threads share only the tiles of a wavefront.
  const double chase = Machine::team_width > 1 ? 4 * n * here.launch_seconds : 0;
  const double idle_factor = std::max(1.0, static_cast<double>(here.multiprocessors) * 16 * bandwidth / n);
  const double repeated = (15 + 15 * idle_factor) * n * n * bandwidth * seconds_per_flop;
  const auto vectors = static_cast<double>(size.vectors);
  // A lane takes whole vectors, so few of them take as long as those that would fill the machine.
  const double own_vectors = vectors > 0 ? std::max(vectors / ranks, static_cast<double>(here.filling_lanes())) : 0;
  const double two_stages = chase + repeated + 2.5 * n * n * own_vectors * seconds_per_flop;

  // The ranks must choose alike even if their machines differ.
  const int takes_two = all_reduce_value(grid.communicator(), two_stages < one_stage ? 1 : 0, Reduction::min);
  return takes_two == 1 ? ReductionStages::two : ReductionStages::one;
}

}  // namespace twill::detail::eigen
