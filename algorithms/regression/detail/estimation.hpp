#pragma once

#include <twill/algorithms/regression/detail/fisher_scoring.hpp>
#include <twill/algorithms/regression/detail/sample.hpp>

// The search for the parameters that the options leave open. Length scales are those of the axes here, and not of the
// features. The calls that take a sample are collective.
namespace twill::detail::regression {

/// Local.
FreeParameters free_parameters(const GaussianProcessOptions& options, int axes);

struct Estimate {
  /// Its likelihood is that of the sample's own units.
  Ascent ascent;
  bool is_exact;
  std::vector<KernelTrial> kernels = {};
};

/// With every parameter given, it evaluates the likelihood once. An estimated ridge is at least `least_ridge`.
Estimate estimate(const Sample& sample, const GaussianProcessOptions& options, double least_ridge);

}  // namespace twill::detail::regression
