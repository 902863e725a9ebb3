#include <twill/perf/peers/peers.hpp>

namespace twill::perf {

/// Jacobi in and out of cache, beside the plain sweep.
std::vector<Case> helmholtz_jacobi_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const Index size : case_sizes(options, 250, {250, 8000})) {
    const Index n = std::max<Index>(size, 3);
    cases.push_back(
        in_precision(options, detail::text("helmholtz-jacobi-", n), [=](auto zero, const Communicator& ranks) {
          const JacobiInput<decltype(zero)> input(ranks, n, options);
          Problem problem = input.problem();
          problem.contenders.push_back(input.twill_jacobi("twill", HelmholtzOptions().threading));
          add_plain_sweep(problem, input);
          return problem;
        }));
  }
  return cases;
}

}  // namespace twill::perf
