#pragma once

#include <cmath>
#include <twill/algorithms/kronecker/kronecker.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/timing.hpp>

namespace twill::perf {

/// The entries that a Kronecker case should have, about; 0 for its full size.
inline double wanted_entries(const StudyOptions& options) {
  return std::pow(static_cast<double>(case_sizes(options, 1024, {0}).front()), 2);
}

/// The sizes, all scaled alike to even numbers if the study asks for other entries.
inline std::vector<Index> scaled_sizes(const StudyOptions& options, std::vector<Index> sizes) {
  double ratio = wanted_entries(options);
  if (ratio == 0) return sizes;
  for (const Index size : sizes) ratio /= static_cast<double>(size);
  const double scale = std::pow(ratio, 1 / static_cast<double>(sizes.size()));
  for (Index& size : sizes) size = 2 * std::max(1L, std::lround(scale * static_cast<double>(size) / 2));
  return sizes;
}

/// Those of the experiments in Tadonki's paper.
inline std::vector<Index> paper_sizes(const StudyOptions& options) {
  return scaled_sizes(options, {20, 36, 32, 18, 24, 16});
}

/// Collective on `ranks`, as its functions are.
template <class T>
Contender twill_kronecker(const std::string& application, KroneckerInput<T>& input, const Communicator& ranks,
                          const KroneckerOptions& options = {}) {
  const Kronecker<T> a(ranks, std::vector<KroneckerFactor<T>>(input.factors().begin(), input.factors().end()), options);
  const KroneckerOperands<T> operands = input.operands(a.domain());
  const auto multiply = [=] { a.apply(1, operands.x, 0, operands.y); };
  const KroneckerOptions& chosen = a.options();
  Contender contender{application,
                      chosen.grid.empty() ? detail::text("all-to-all, ", chosen.leading_factors, " leading")
                      : ranks.size() == 1 ? "one rank"
                                          : "ring " + detail::shape_text(chosen.grid),
                      [=] { return time_together(ranks, multiply); },
                      [=, checker = input] { return checker.error_after(operands, multiply); }};
  contender.ranks = ranks.size();
  contender.details = [a] {
    return std::vector<Detail>{{"workspace_bytes", static_cast<double>(a.workspace_bytes())}};
  };
  return contender;
}

}  // namespace twill::perf
