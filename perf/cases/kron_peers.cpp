#include <twill/perf/cases/kron_contenders.hpp>

namespace twill::perf {

/// The paper's sizes in three orders, many tiny factors and a few large ones, beside one gemm per factor.
std::vector<Case> kron_peer_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  const auto add = [&](const std::string& name, const std::vector<Index>& sizes) {
    if (!cases.empty() && cases.back().name == name) return;
    cases.push_back(in_precision(options, name, [sizes](auto zero, const Communicator& ranks) {
      KroneckerInput<decltype(zero)> input(ranks, sizes);
      Problem problem = input.problem();
      problem.contenders.push_back(twill_kronecker("twill", input, ranks));
      if (ranks.size() > 1) {
        problem.contenders.push_back(
            twill_kronecker("twill-all-to-all", input, ranks, {KroneckerAlgorithm::all_to_all}));
      }
      add_gemm_per_factor(problem, input);
      return problem;
    }));
  };

  std::vector<Index> sizes = paper_sizes(options);
  add("kron-paper-" + detail::shape_text(sizes), sizes);
  if (!options.quick) {
    std::sort(sizes.begin(), sizes.end());
    add("kron-paper-" + detail::shape_text(sizes), sizes);
    std::reverse(sizes.begin(), sizes.end());
    add("kron-paper-" + detail::shape_text(sizes), sizes);
  }
  const long tiny = wanted_entries(options) == 0 ? 26 : std::max(1L, std::lround(std::log2(wanted_entries(options))));
  add(detail::text("kron-tiny-", tiny), std::vector<Index>(tiny, 2));
  sizes = scaled_sizes(options, {400, 400, 400});
  add("kron-large-" + detail::shape_text(sizes), sizes);
  return cases;
}

}  // namespace twill::perf
