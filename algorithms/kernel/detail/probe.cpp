#include <algorithm>
#include <cmath>
#include <twill/algorithms/kernel/detail/preconditioners/sparse_inverse.hpp>
#include <twill/algorithms/kernel/detail/probe.hpp>
#include <twill/algorithms/kernel/detail/products.hpp>
#include <twill/algorithms/kernel/detail/sampled_rows.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/random.hpp>

namespace twill::detail::kernel {
namespace {

Index sample_size() {
  return lowered_for_tests(2048, 512);
}

template <class T>
KernelSystem<T> sample_of(const KernelSystem<T>& system, Index count) {
  if (system.size() <= count) return system;
  KernelSystem<T> sample = system;
  sample.sources = sample.targets =
      SpreadPoints<T>::from_all(system.communicator, system.sources.picked(spread_sample(system.size(), count)));
  return sample;
}

template <class T>
double iterations_per_digit(const KernelSystem<T>& sample, int neighbours) {
  constexpr double digits = sizeof(T) == 8 ? 6 : 3;
  const Distribution& rows = sample.sources.rows();
  const Vector<T> b(rows);
  const Vector<T> w(rows);
  b.fill(RandomEntries<T>(3));
  const Stretch<T> stretch = stretch_of(sample.sources, sample.entries.length_scales());
  const RowMap<T> inverse = in_given_order(sparse_inverse(sample, stretch, neighbours), stretch, stretch);
  // b lies in the range even of a singular matrix.
  const Operator<T> matrix = operator_of(fused_product(sample), sample.ridge, rows, rows);
  if (sample.ridge == 0) matrix.apply(1, b.clone(), 0, b);
  const SolveReport report = cg(matrix, operator_in_place(inverse, 0, rows, rows), b, w, {std::pow(10, -digits), 60});
  const double gained = report.converged() ? digits : -std::log10(report.residual);
  return static_cast<double>(report.iterations + 1) / (gained > 0.1 ? gained : 0.1);
}

}  // namespace

double Decay::at(double other_rank) const {
  return remaining * std::pow(static_cast<double>(rank) / other_rank, power);
}

template <class T>
Decay probe_decay(const KernelSystem<T>& system, double enough, Index most_rank) {
  const Index count = std::min(sample_size(), most_rank * 16 / 3 + 1);
  const Index rank = count * 3 / 16;
  const KernelSystem<T> sample = sample_of(system, count);
  const double share = static_cast<double>(sample.size()) / static_cast<double>(system.size());
  const PartialCholesky<T> factor = pivoted_cholesky(sample, {rank, rank, enough * share});
  auto known = factor.traces.rbegin();
  if (factor.is_complete) {
    // Where most points repeat, the sample runs out of others, and its rank only counts them.
    const Index of_half =
        pivoted_cholesky(sample_of(sample, sample.size() / 2), {rank, rank, enough * share / 2}).rank();
    const bool counts_points = 2 * factor.rank() > 3 * of_half;
    const Index expected =
        counts_points ? static_cast<Index>(static_cast<double>(factor.rank()) / share) : factor.rank();
    if (expected <= 2 * rank || factor.traces.size() < 3) return {true, expected, 0, 0};
    ++known;
    while (known + 2 != factor.traces.rend() && 3 * known->rank > 2 * factor.rank()) ++known;
  }

  // A pivot's own remainder is 0, which says nothing about points outside the sample.
  const auto mean = [&](const auto& trace) {
    return trace.remaining / static_cast<double>(sample.size() - trace.rank);
  };
  const auto& last = *known;
  const auto& earlier =
      *std::find_if(known, factor.traces.rend(), [&](const auto& trace) { return 2 * trace.rank <= last.rank; });
  const double power = std::log(mean(earlier) / mean(last)) /
                       std::log(static_cast<double>(last.rank) / static_cast<double>(std::max<Index>(1, earlier.rank)));
  return {false, last.rank, mean(last), power > 0 ? power : 0};
}

template <class T>
double iterations_with_factor(const KernelSystem<T>& system, const Decay& decay, Index rank, double tolerance) {
  const auto n = static_cast<double>(system.size());
  const auto k = static_cast<double>(rank);
  const double next_eigenvalue = n * decay.at(k) / k;
  // Real data have close pairs, which put it well below the trend.
  const double least_eigenvalue = system.ridge + decay.at(n) / 64;
  return std::sqrt(1 + next_eigenvalue / least_eigenvalue) * std::log(2 / tolerance) / 2;
}

template <class T>
double iterations_with_neighbours(const KernelSystem<T>& system, int neighbours, double tolerance) {
  const KernelSystem<T> sample = sample_of(system, sample_size());
  const double at_sample = iterations_per_digit(sample, neighbours);
  const double at_quarter = iterations_per_digit(sample_of(sample, sample.size() / 4), neighbours);
  // The growth quickens a little with the size, and never exceeds that of plain CG.
  const double power = std::clamp(1.15 * std::log(at_sample / at_quarter) / std::log(4), 0.0, 0.75);
  return -std::log10(tolerance) * at_sample *
         std::pow(static_cast<double>(system.size()) / static_cast<double>(sample.size()), power);
}

#define TWILL_INSTANTIATE(T)                                                                   \
  template Decay probe_decay(const KernelSystem<T>&, double, Index);                           \
  template double iterations_with_factor(const KernelSystem<T>&, const Decay&, Index, double); \
  template double iterations_with_neighbours(const KernelSystem<T>&, int, double);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
