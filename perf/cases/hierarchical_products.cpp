#include <twill/perf/cases/hierarchical_contenders.hpp>

namespace twill::perf {
namespace {

template <class T>
Problem beside_hmat_oss(const Communicator& ranks, Index n, bool builds_each_time) {
  const KernelInput<T> input(halton_points<T>(ranks, n, 2), Matern32{0.1});
  const KernelMatrixOptions options = compressed_for_study<T>();
  Problem problem = compressed_product(input, 10 * *options.hierarchical.tolerance);
  problem.contenders.push_back(builds_each_time ? build_of_blocks(input, options)
                                                : product_with_blocks(input, options));
  add_hmat_oss(problem, input, problem.contenders[0].check(), builds_each_time ? 1 : 0);
  problem.contenders.push_back(kernel_product("fused", input, input.matrix({KernelMethod::fused})));
  return problem;
}

template <class T>
Problem recomputed_as_in_source(const Communicator& ranks, Index n) {
  const KernelInput<T> input(halton_points<T>(ranks, n, 2), unit_gaussian());
  KernelMatrixOptions options{KernelMethod::hierarchical};
  options.hierarchical.rank = 16;
  options.hierarchical.eta = 1;
  options.hierarchical.leaf_size = 512;
  options.hierarchical.split_by_count = true;
  options.hierarchical.storage = BlockStorage::recomputed;
  Problem problem = compressed_product(input, 1e-4);
  problem.contenders.push_back(product_with_blocks(input, options));
  return problem;
}

template <class T>
Problem crossover(const Communicator& ranks, Index n, Index axes) {
  const KernelInput<T> input(halton_points<T>(ranks, n, axes), unit_gaussian());
  KernelMatrixOptions options{KernelMethod::hierarchical};
  options.hierarchical.tolerance = 1e-5;
  Problem problem = compressed_product(input, 1e-4);
  problem.contenders.push_back(product_with_blocks(input, options));
  problem.contenders.push_back(kernel_product("fused", input, input.matrix({KernelMethod::fused})));
  return problem;
}

}  // namespace

/// Builds and products beside hmat-oss and the fused product, and the experiments of Zaspel's slides.
std::vector<Case> hierarchical_product_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const bool builds : {true, false}) {
    add_at_sizes(cases, options, builds ? "hierarchical-build-" : "hierarchical-product-", 1024, {4096, 16384, 100000},
                 [builds](auto zero, const Communicator& ranks, Index n) {
                   return beside_hmat_oss<decltype(zero)>(ranks, n, builds);
                 });
  }
  add_at_sizes(
      cases, options, "hierarchical-source-", 4096, {4096, 8192, 16384, 32768, 65536, 131072, 262144, 524288},
      [](auto zero, const Communicator& ranks, Index n) { return recomputed_as_in_source<decltype(zero)>(ranks, n); });
  for (Index axes = 2; axes <= 8; axes += options.quick ? 6 : 1) {
    add_at_sizes(
        cases, options, detail::text("hierarchical-crossover-", axes, "d-"), 1024, {2048, 8192, 32768},
        [axes](auto zero, const Communicator& ranks, Index n) { return crossover<decltype(zero)>(ranks, n, axes); });
  }
  return cases;
}

}  // namespace twill::perf
