#pragma once

#include <twill/algorithms/data/matrix.hpp>
#include <twill/algorithms/regression/detail/likelihood.hpp>
#include <twill/algorithms/regression/detail/sample.hpp>

namespace twill::detail::regression {

/// The likelihood and its gradient by dense algebra, without the information. Both calls are collective.
class ExactLikelihood {
 public:
  explicit ExactLikelihood(Sample sample);

  Likelihood operator()(const Covariance& covariance, const FreeParameters& free) const;

 private:
  Sample sample_;
  Matrix<double> matrix_;
  /// Its matrices have the sample's even rows.
  Grid line_;
};

}  // namespace twill::detail::regression
