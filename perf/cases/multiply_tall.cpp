#include <twill/perf/cases/all_cases.hpp>
#include <twill/perf/cases/multiply_contenders.hpp>

namespace twill::perf {

/// AᵀB for two tall matrices, as in a Gram matrix. They lie on one column of ranks, as tall data usually does.
std::vector<Case> multiply_tall_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const Index n : case_sizes(options, 1024, {4096})) {
    const Index width = divide_up(n, 16);
    const ProductShape shape{width, width, 32 * n, true};
    cases.push_back(in_precision(
        options, detail::text("multiply-tall-", shape.k, 'x', width), [shape](auto zero, const Communicator& ranks) {
          return every_algorithm_and_peer(ProductInput<decltype(zero)>(ranks, shape), Grid(ranks, ranks.size(), 1));
        }));
  }
  return cases;
}

}  // namespace twill::perf
