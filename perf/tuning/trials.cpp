#include <twill/perf/cases/eigen_contenders.hpp>
#include <twill/perf/cases/hierarchical_contenders.hpp>
#include <twill/perf/cases/kron_contenders.hpp>
#include <twill/perf/cases/multiply_contenders.hpp>
#include <twill/perf/tuning/trials.hpp>

namespace twill::perf {
namespace {

Trial hierarchical_trial(const Communicator& ranks, Index n, bool builds,
                         KernelMethod method = KernelMethod::hierarchical) {
  const KernelInput<double> input(halton_points<double>(ranks, n, 2), Matern32{0.1});
  const KernelMatrixOptions options = compressed_for_study<double>(method);
  return {compressed_product(input, 10 * *options.hierarchical.tolerance),
          [=] { return builds ? build_of_blocks(input, options) : product_with_blocks(input, options); }};
}

}  // namespace

Trial multiply_trial(const Communicator& ranks, Index n) {
  const ProductInput<double> input(ranks, {n, n, n});
  const ProductOperands<double> operands = input.operands(Grid(ranks));
  return {input.problem(), [=] { return twill_gemm("twill", input, operands, {}); }};
}

Trial eigen_trial(const Communicator& ranks, Index n) {
  const EigenInput<double> input(ranks, {SymmetricKind::random, n, n});
  const Matrix<double> a = input.matrix(Grid(ranks));
  return {input.problem(), [=] { return twill_eigh("twill", input, a, {}); }};
}

Trial kronecker_trial(const Communicator& ranks, Index n) {
  // Fewer factors rather than smaller ones, since their orders decide the tiles.
  std::vector<Index> sizes;
  Index entries = 1;
  for (const Index size : paper_sizes({})) {
    if (entries >= n * n / 4 && !sizes.empty()) break;
    sizes.push_back(size);
    entries *= size;
  }
  const auto input = std::make_shared<KroneckerInput<double>>(ranks, sizes);
  return {input->problem(), [=] { return twill_kronecker("twill", *input, ranks); }};
}

Trial jacobi_trial(const Communicator& ranks, Index n) {
  StudyOptions few_sweeps;
  few_sweeps.quick = true;
  const JacobiInput<double> input(ranks, std::max<Index>(n, 3), few_sweeps);
  return {input.problem(), [=] { return input.twill_jacobi("twill", HelmholtzOptions().threading); }};
}

Trial fused_trial(const Communicator& ranks, Index n) {
  const KernelInput<double> input(halton_points<double>(ranks, n, 3), unit_gaussian());
  Problem problem;
  problem.tolerance = 1e-13;
  return {problem, [=] { return kernel_product("twill", input, input.matrix({KernelMethod::fused})); }};
}

Trial hierarchical_build_trial(const Communicator& ranks, Index n) {
  return hierarchical_trial(ranks, n, true);
}

Trial hierarchical_product_trial(const Communicator& ranks, Index n) {
  return hierarchical_trial(ranks, n, false);
}

Trial nested_build_trial(const Communicator& ranks, Index n) {
  return hierarchical_trial(ranks, n, true, KernelMethod::nested);
}

Trial nested_product_trial(const Communicator& ranks, Index n) {
  return hierarchical_trial(ranks, n, false, KernelMethod::nested);
}

}  // namespace twill::perf
