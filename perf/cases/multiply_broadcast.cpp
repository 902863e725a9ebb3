#include <twill/perf/cases/multiply_contenders.hpp>

namespace twill::perf {

/// SUMMA with ring broadcasts against MPI's own, which are usually trees.
std::vector<Case> multiply_broadcast_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const Index n : case_sizes(options, 768, {2048})) {
    cases.push_back(
        in_precision(options, detail::text("multiply-broadcast-", n), [n](auto zero, const Communicator& ranks) {
          const ProductInput<decltype(zero)> input(ranks, {n, n, n});
          const auto operands = input.operands(Grid(ranks));
          GemmOptions summa{GemmAlgorithm::summa, Stationary::c};
          Problem problem = input.problem();
          problem.contenders.push_back(twill_gemm("twill-ring", input, operands, summa));
          summa.broadcast.method = BroadcastMethod::mpi;
          problem.contenders.push_back(twill_gemm("twill-tree", input, operands, summa));
          return problem;
        }));
  }
  return cases;
}

}  // namespace twill::perf
