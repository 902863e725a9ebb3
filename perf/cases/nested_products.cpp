#include <twill/perf/cases/all_cases.hpp>
#include <twill/perf/cases/hierarchical_contenders.hpp>

namespace twill::perf {
namespace {

/// About those of a solve.
constexpr int solve_products = 20;

/// Beyond it, the flat form and hmat-oss need over 10 GB.
constexpr Index most_for_flat_peers = 200000;

/// Its megabytes are the most that it allocates, and it lets the matrix go after each run.
template <class T>
Contender build_and_products(const std::string& label, const KernelInput<T>& input, KernelMethod method) {
  const Vector<T> x = input.random_vector();
  const Vector<T> y(input.rows());
  const auto run = [=] {
    detail::scale(y.local(), 0);
    std::optional<KernelMatrix<T>> matrix;
    return time_together(input.communicator(), [&] {
      matrix = input.matrix(compressed_for_study<T>(method));
      for (int product = 0; product < solve_products; ++product) matrix->apply(1, x, 0, y);
    });
  };
  const auto error = [=] { return input.sampled_error(x, y); };
  const auto peak_bytes = std::make_shared<double>();
  Contender contender = checked_after_run(label, name(method), run, error);
  contender.check = [=] {
    *peak_bytes = peak_bytes_of(input.communicator(), run);
    return error();
  };
  contender.details = [=] { return std::vector<Detail>{{"megabytes", *peak_bytes / 1e6}}; };
  return contender;
}

template <class T>
Problem beside_flat_forms(const Communicator& ranks, Index n, Index axes) {
  const KernelInput<T> input(halton_points<T>(ranks, n, axes), Matern32{0.1});
  Problem problem = compressed_product(input, 10 * *compressed_for_study<T>().hierarchical.tolerance);
  problem.flops *= solve_products;
  problem.contenders.push_back(build_and_products("twill", input, KernelMethod::nested));
  if (n > most_for_flat_peers) return problem;
  problem.contenders.push_back(build_and_products("flat", input, KernelMethod::hierarchical));
  if (axes == 2) add_hmat_oss(problem, input, problem.contenders[0].check(), solve_products);
  return problem;
}

}  // namespace

/// A build with nested bases and its products, beside the flat H-matrix and hmat-oss.
std::vector<Case> nested_product_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  add_at_sizes(
      cases, options, "nested-products-2d-", 1024, {100000, 1000000},
      [](auto zero, const Communicator& ranks, Index n) { return beside_flat_forms<decltype(zero)>(ranks, n, 2); });
  add_at_sizes(
      cases, options, "nested-products-3d-", 1024, {100000},
      [](auto zero, const Communicator& ranks, Index n) { return beside_flat_forms<decltype(zero)>(ranks, n, 3); });
  return cases;
}

}  // namespace twill::perf
