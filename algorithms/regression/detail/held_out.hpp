#pragma once

#include <twill/algorithms/regression/detail/likelihood.hpp>
#include <twill/algorithms/regression/detail/sample.hpp>

namespace twill::detail::regression {

/// Collective. How well a covariance predicts points from the others, in units of the targets' spreads.
double held_out_error(const Sample& sample, const Covariance& covariance);

}  // namespace twill::detail::regression
