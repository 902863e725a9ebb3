#include <twill/core/detail/text.hpp>
#include <twill/perf/cases/eigen_contenders.hpp>

namespace twill::perf {

/// The Frank matrix, dealt entry by entry to every grid of the ranks, in panels and unblocked.
std::vector<Case> eig_grid_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const Index n : case_sizes(options, 256, {2000})) {
    cases.push_back(in_precision(options, detail::text("eig-grid-", n), [n](auto zero, const Communicator& ranks) {
      const EigenInput<decltype(zero)> input(ranks, {SymmetricKind::frank, n, n});
      Problem problem = input.problem();
      problem.prints_details = true;
      const auto add = [&](const std::string& application, const Grid& grid) {
        const auto a = input.matrix(grid, {1, 1});
        EighOptions unblocked;
        unblocked.panel_width = 1;
        problem.contenders.push_back(twill_eigh(application, input, a, {}));
        problem.contenders.push_back(twill_eigh(application + "-unblocked", input, a, unblocked));
      };
      const Grid usual(ranks);
      add("twill", usual);
      for (int rows = 1; rows <= ranks.size(); ++rows) {
        if (ranks.size() % rows != 0 || rows == usual.rows()) continue;
        add(detail::text("twill-", rows, 'x', ranks.size() / rows), Grid(ranks, rows, ranks.size() / rows));
      }
      return problem;
    }));
  }
  return cases;
}

}  // namespace twill::perf
