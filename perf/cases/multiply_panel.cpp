#include <twill/perf/cases/multiply_contenders.hpp>

namespace twill::perf {

/// SUMMA's panel width, on blocks far narrower than a good panel.
std::vector<Case> multiply_panel_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const Index n : case_sizes(options, 768, {2048})) {
    cases.push_back(
        in_precision(options, detail::text("multiply-panel-", n), [n](auto zero, const Communicator& ranks) {
          const ProductInput<decltype(zero)> input(ranks, {n, n, n});
          const auto operands = input.operands(Grid(ranks), {32, 32});
          Problem problem = input.problem();
          for (const Index width : {0, 32, 64, 128, 256, 512, 1024}) {
            problem.contenders.push_back(twill_gemm(width == 0 ? "twill" : detail::text("twill-panel-", width), input,
                                                    operands, {GemmAlgorithm::summa, Stationary::c, width}));
          }
          return problem;
        }));
  }
  return cases;
}

}  // namespace twill::perf
