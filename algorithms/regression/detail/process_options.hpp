#pragma once

#include <twill/algorithms/regression/gaussian_process.hpp>

namespace twill::detail::regression {

/// Of a likelihood, or of kriging.
inline constexpr int most_local_neighbours = 1000;

/// Collective. Throws an Error on every rank unless all pass the same options, and those suit so many features.
void agree_on_process(const char* call, const Communicator& ranks, const GaussianProcessOptions& options,
                      Index features);

/// The same options, with any length scales given for each axis.
GaussianProcessOptions on_axes(GaussianProcessOptions options, Index features);

inline bool has_full_metric(const GaussianProcessOptions& options) {
  return options.anisotropy == Anisotropy::full && options.length_scales.empty();
}

}  // namespace twill::detail::regression
