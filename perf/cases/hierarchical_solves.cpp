#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/core/random.hpp>
#include <twill/perf/cases/kernel_contenders.hpp>

namespace twill::perf {
namespace {

/// The mean distance between neighbours, of so many points in the unit square.
double spacing_of(Index n) {
  return 1 / std::sqrt(static_cast<double>(n));
}

template <class T>
Problem source_at_short_scale(const Communicator& ranks, Index n) {
  const KernelInput<T> input(halton_points<T>(ranks, n, 2), Gaussian{2 * spacing_of(n)}, 0.01);
  Problem problem = kernel_system(input, tolerance_in<T>(1e-9));
  problem.contenders.push_back(
      kernel_solve("twill", input, manufactured(input), {tolerance_in<T>(1e-9)}, {KernelMethod::hierarchical}));
  return problem;
}

template <class T>
Vector<T> noisy_waves(const KernelInput<T>& input, double length) {
  const HostMatrix<T>& x = input.host_points();
  const HostMatrix<T> values("twill::perf::values", input.size(), 1);
  for (Index i = 0; i < input.size(); ++i) {
    values(i, 0) =
        static_cast<T>(std::sin(x(i, 0) / length) * std::cos(x(i, 1) / length) + 0.1 * RandomEntries<double>(2)(i, 0));
  }
  Vector<T> b(input.rows());
  scatter(values, b);
  return b;
}

/// The length scale shrinks with the spacing, which is the same as a square that grows.
template <class T>
Problem fit_at_fixed_density(const Communicator& ranks, Index n, KernelMethod method = KernelMethod::automatic) {
  const double length = 20 * spacing_of(n);
  const KernelInput<T> input(halton_points<T>(ranks, n, 2), Matern32{length}, 0.01);
  Problem problem = kernel_system(input, tolerance_in<T>(1e-6));
  problem.contenders.push_back(
      kernel_solve("twill", input, noisy_waves(input, length), {tolerance_in<T>(1e-6)}, {method}));
  return problem;
}

}  // namespace

/// The solve of Zaspel's slides at a length scale that no low rank serves, and whole fits of growing size.
std::vector<Case> hierarchical_solve_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  add_at_sizes(
      cases, options, "hierarchical-solve-", 2000, {300000},
      [](auto zero, const Communicator& ranks, Index n) { return source_at_short_scale<decltype(zero)>(ranks, n); });
  add_at_sizes(
      cases, options, "hierarchical-fit-", 2000, {100000, 1000000},
      [](auto zero, const Communicator& ranks, Index n) { return fit_at_fixed_density<decltype(zero)>(ranks, n); });
  add_at_sizes(cases, options, "nested-fit-", 2000, {10000000}, [](auto zero, const Communicator& ranks, Index n) {
    return fit_at_fixed_density<decltype(zero)>(ranks, n, KernelMethod::nested);
  });
  return cases;
}

}  // namespace twill::perf
