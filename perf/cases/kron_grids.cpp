#include <numeric>
#include <twill/perf/cases/kron_contenders.hpp>

namespace twill::perf {
namespace {

/// The grid for the axes from `first` on that sends most, with its ranks as far back as they go. Empty if none fits.
std::vector<int> worst_grid(const std::vector<Index>& sizes, std::size_t first, int ranks) {
  if (first + 1 == sizes.size()) return sizes[first] % ranks == 0 ? std::vector<int>{ranks} : std::vector<int>();
  const auto sum = [](const std::vector<int>& grid) { return std::accumulate(grid.begin(), grid.end(), 0); };
  std::vector<int> worst;
  for (int count = 1; count <= ranks && count <= sizes[first]; ++count) {
    if (ranks % count != 0 || sizes[first] % count != 0) continue;
    std::vector<int> grid = worst_grid(sizes, first + 1, ranks / count);
    if (grid.empty() || sum(grid) + count <= sum(worst)) continue;
    grid.insert(grid.begin(), count);
    worst = grid;
  }
  return worst;
}

}  // namespace

/// The ring on the best grid, the heuristic's and the worst, beside the all-to-all form.
std::vector<Case> kron_grid_cases(const StudyOptions& options) {
  const std::vector<Index> sizes = paper_sizes(options);
  return {
      in_precision(options, "kron-grids-" + detail::shape_text(sizes), [sizes](auto zero, const Communicator& ranks) {
        KroneckerInput<decltype(zero)> input(ranks, sizes);
        Problem problem = input.problem();
        const auto add_ring = [&](const char* application, const std::vector<int>& grid) {
          problem.contenders.push_back(twill_kronecker(application, input, ranks, {KroneckerAlgorithm::ring, grid}));
        };
        if (const std::vector<int> worst = worst_grid(sizes, 0, ranks.size()); worst.empty()) {
          problem.notes.push_back(detail::text("no grid of ", ranks.size(), " ranks divides the sizes"));
        } else {
          add_ring("twill-best-grid", kronecker_grid(sizes, ranks.size()));
          add_ring("twill-heuristic-grid", kronecker_grid(sizes, ranks.size(), KroneckerGridSearch::heuristic));
          add_ring("twill-worst-grid", worst);
        }
        problem.contenders.push_back(
            twill_kronecker("twill-all-to-all", input, ranks, {KroneckerAlgorithm::all_to_all}));
        return problem;
      })};
}

}  // namespace twill::perf
