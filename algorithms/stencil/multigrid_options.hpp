#pragma once

#include <twill/algorithms/krylov/solve_options.hpp>

namespace twill {

/// What is built around the V-cycles.
enum class Acceleration {
  /// CG, or GMRES for α < 0.
  automatic,
  /// These two need α ≥ 0.
  none,
  cg,
  /// Flexible GMRES.
  gmres
};

/// "automatic", "none", "cg" or "gmres".
const char* name(Acceleration acceleration);

struct MultigridOptions {
  /// For the residual of the report. By default it is the root of the precision's epsilon.
  std::optional<double> tolerance = std::nullopt;
  Index max_iterations = 1000;
  Acceleration acceleration = Acceleration::automatic;
  /// Called after each iteration, on the ranks that set it.
  std::function<void(const SolveProgress&)> progress = {};
  /// GMRES's, as in SolveOptions.
  Index restart = 30;
};

struct MultigridReport : SolveReport {
  /// A singular problem has a solution only if f's mean is 0, so this mean is taken off it. Otherwise it is 0.
  double removed_mean = 0;
  /// Whether that was more than the tolerance allows, so that u does not solve the problem as it was given.
  bool was_projected = false;
};

}  // namespace twill
