#include <algorithm>
#include <cmath>
#include <twill/algorithms/krylov/detail/solve_monitor.hpp>

namespace twill::detail::krylov {
namespace {

using State = ColumnProgress::State;

double worse_residual(double a, double b) {
  return std::isnan(a) || a > b ? a : b;
}

}  // namespace

SolveMonitor::SolveMonitor(const SolveOptions& options, double epsilon, double most_growth,
                           const std::vector<double>& b_norms, const std::vector<double>& scales)
    : options_(options), epsilon_(epsilon), tolerance_(options.tolerance.value_or(std::sqrt(epsilon))) {
  for (std::size_t j = 0; j < b_norms.size(); ++j) {
    columns_.push_back({b_norms[j], scales[j], most_growth, options.max_iterations});
  }
}

std::optional<StopReason> SolveMonitor::verdict(const ColumnProgress& column, double residual) const {
  if (!std::isfinite(residual)) return StopReason::not_finite;
  if (column.relative(residual) <= tolerance_) return StopReason::converged;
  if (column.state == State::failed) return column.reason;
  // The estimate fell at least fourfold, and the truth did not follow.
  if (column.state == State::reached_goal && residual > column.verified / 2) return StopReason::stagnation;
  if (column.iterations >= options_.max_iterations) return StopReason::max_iterations;
  return std::nullopt;
}

bool SolveMonitor::begin_cycle(const std::vector<double>& residuals) {
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    ColumnProgress& column = columns_[j];
    if (column.state == State::finished) continue;
    const double residual = residuals[j];
    const std::optional<StopReason> reason = verdict(column, residual);
    column.state = reason ? State::finished : State::running;
    column.reason = reason.value_or(StopReason::converged);
    column.verified = column.estimate = residual;
    column.least = column.least_verified = std::min(column.least_verified, residual);
    column.steps_in_cycle = 0;
    // Far below where it started, an estimate says nothing about the truth.
    column.goal = std::clamp(tolerance_ * column.b_norm, epsilon_ * residual, residual / 4);
  }
  return is_running();
}

bool SolveMonitor::is_running() const {
  return std::any_of(columns_.begin(), columns_.end(), [](const auto& column) { return column.is_running(); });
}

Index SolveMonitor::steps_without_looking() const {
  // A callback may want to see every iterate.
  if (options_.progress) return 1;
  // A quarter of the steps so far, and of those that the mean rate forecasts. Convergence often speeds up.
  constexpr double most_steps = 32;
  double steps = 1;
  for (const ColumnProgress& column : columns_) {
    if (!column.is_running()) continue;
    // The fallback must get its chance at a residual that rises.
    if (column.estimate > 10 * column.least) return 1;
    if (!(column.least < column.verified && column.goal > 0)) continue;
    const double done = std::log(column.verified) - std::log(column.least);
    const double left = std::log(column.least) - std::log(column.goal);
    const auto taken = static_cast<double>(column.steps_in_cycle);
    steps = std::max(steps, std::min({most_steps, (left < done ? taken * left / done : taken) / 4,
                                      static_cast<double>(column.max_iterations - column.iterations)}));
  }
  return static_cast<Index>(steps);
}

void SolveMonitor::announce() {
  SolveProgress progress{++steps_, 0};
  for (const ColumnProgress& column : columns_) {
    progress.residual = worse_residual(progress.residual, column.relative(column.estimate));
  }
  if (options_.progress) options_.progress(progress);
}

SolveReport SolveMonitor::report() const {
  SolveReport report;
  for (const ColumnProgress& column : columns_) {
    report.columns.push_back({column.reason, column.iterations, column.relative(column.verified)});
    if (report.converged()) report.reason = column.reason;
    report.iterations = std::max(report.iterations, column.iterations);
    report.residual = worse_residual(report.residual, report.columns.back().residual);
  }
  return report;
}

}  // namespace twill::detail::krylov
