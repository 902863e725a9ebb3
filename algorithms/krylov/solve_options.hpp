#pragma once

#include <functional>
#include <optional>
#include <twill/core/types.hpp>
#include <vector>

namespace twill {

struct SolveProgress {
  Index iteration = 0;
  /// The method's own estimate of ‖b − A·x‖ / ‖b‖, in the worst column.
  double residual = 0;
};

struct SolveOptions {
  /// A column has converged when ‖b − A·x‖ ≤ tolerance·‖b‖. By default it is the root of the precision's epsilon.
  std::optional<double> tolerance = std::nullopt;
  Index max_iterations = 10000;
  /// Called after each iteration, on the ranks that set it.
  std::function<void(const SolveProgress&)> progress = {};
  /// The steps after which GMRES starts again from its iterate. It holds a vector for each, and flexible GMRES two.
  Index restart = 30;
};

enum class StopReason {
  converged,
  max_iterations,
  /// The method had to divide by zero, or CG found that the operator or preconditioner is not definite.
  breakdown,
  /// Rounding keeps the true residual from falling further.
  stagnation,
  /// NaN or infinity, from the input or from overflow.
  not_finite,
  /// The residual grew so far beyond its least that the method cannot recover.
  divergence
};

/// "converged", "max-iterations", "breakdown", "stagnation", "not-finite" or "divergence".
const char* name(StopReason reason);

struct ColumnReport {
  StopReason reason = StopReason::converged;
  Index iterations = 0;
  /// ‖b − A·x‖ / ‖b‖, computed anew from the x that is returned; 0 if b is.
  double residual = 0;
};

/// The same on every rank.
struct SolveReport {
  /// That of the first column that did not converge.
  StopReason reason = StopReason::converged;
  /// The largest of any column. NaN counts as largest.
  Index iterations = 0;
  double residual = 0;
  std::vector<ColumnReport> columns;

  bool converged() const { return reason == StopReason::converged; }
};

}  // namespace twill
