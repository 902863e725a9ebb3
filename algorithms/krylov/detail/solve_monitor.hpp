#pragma once

#include <twill/algorithms/krylov/detail/column_progress.hpp>

namespace twill::detail::krylov {

/// Decides between cycles when each column of a solve stops, and why. A cycle starts from a true residual, and only a
/// true residual can declare convergence. All ranks see the same sums, and so decide alike.
class SolveMonitor {
 public:
  /// A column diverges when its residual exceeds `most_growth` times its least.
  SolveMonitor(const SolveOptions& options, double epsilon, double most_growth, const std::vector<double>& b_norms,
               const std::vector<double>& scales);

  /// Takes each column's true residual, and says whether any needs another cycle.
  bool begin_cycle(const std::vector<double>& residuals);

  double epsilon() const { return epsilon_; }
  bool is_running() const;

  /// A cycle copies these to the device and back.
  ColumnProgress& column(Index j) { return columns_[j]; }

  /// How many steps a single rank may queue before it looks at the columns again. Steps beyond a column's end leave it
  /// as it is, but their products are wasted.
  Index steps_without_looking() const;

  /// After a look that found a step taken.
  void announce();

  SolveReport report() const;

 private:
  std::optional<StopReason> verdict(const ColumnProgress& column, double residual) const;

  const SolveOptions& options_;
  double epsilon_;
  double tolerance_;
  Index steps_ = 0;
  std::vector<ColumnProgress> columns_;
};

}  // namespace twill::detail::krylov
