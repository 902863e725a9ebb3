#pragma once

#include <twill/algorithms/regression/detail/likelihood.hpp>
#include <twill/algorithms/regression/gaussian_process.hpp>

namespace twill::detail::regression {

/// The covariance after a step in the free parameters.
Covariance stepped(const Covariance& from, const FreeParameters& free, const std::vector<double>& step);

struct Ascent {
  Covariance covariance;
  Likelihood likelihood = {};
  EstimationStop reason = EstimationStop::converged;
  Index iterations = 0;
};

struct ScoringLimits {
  double tolerance;
  /// Counted on from those of the start.
  Index max_iterations;
  double least_ridge;
  /// Of the points along each axis.
  std::vector<double> deviations;
};

/// Local, apart from what `likelihood_at` does. It climbs from start.covariance, and tells of each step that it tries.
Ascent fisher_scoring(const std::function<Likelihood(const Covariance&)>& likelihood_at, Ascent start,
                      const FreeParameters& free, const ScoringLimits& limits,
                      const std::function<void(const Ascent&)>& tell);

}  // namespace twill::detail::regression
