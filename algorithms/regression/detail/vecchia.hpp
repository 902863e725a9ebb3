#pragma once

#include <twill/algorithms/data/detail/neighbours.hpp>
#include <twill/algorithms/regression/detail/likelihood.hpp>
#include <twill/algorithms/regression/detail/sample.hpp>

namespace twill::detail::regression {

/// Vecchia's likelihood, on neighbours that stay as they were found. Both calls are collective.
class VecchiaLikelihood {
 public:
  /// It searches in the metric of `covariance`.
  VecchiaLikelihood(Sample sample, const Covariance& covariance, int neighbours);

  Likelihood operator()(const Covariance& covariance, const FreeParameters& free) const;

 private:
  Sample sample_;
  NeighbourLists lists_;
  /// This rank's rows of the sample, and then the other ranks' that its lists name.
  PointSet<double> rows_;
  mutable GrowingBuffer<double> buffer_;
};

}  // namespace twill::detail::regression
