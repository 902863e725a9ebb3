#pragma once

#include <twill/algorithms/data/detail/nearest_search.hpp>
#include <twill/algorithms/data/detail/neighbours.hpp>
#include <twill/algorithms/kernel/kernel.hpp>

namespace twill::detail::regression {

/// Predicts single points from a few of the known ones. All its calls are local.
class Kriging {
 public:
  /// The points are measured in length scales. The first `known` of them lie along a curve.
  Kriging(KernelFamily family, double ridge, PointSet<double> points, Index known, int neighbours);

  struct Result {
    /// Of a new observation, for a variance of 1.
    Array<const double> deviations;
    /// A row for each query, and a column for each axis of the values.
    LocalMatrix<const double> errors;
  };

  /// For the points at some places. One that is known is predicted without the run of `held_out` places that it lies
  /// in. `values` may have no axes.
  Result operator()(const Array<const Index>& places, const Points<double>& values, Index held_out = 1) const;

 private:
  NeighbourLists neighbours_of(const Array<const Index>& places, Index held_out) const;

  KernelFamily family_;
  double ridge_;
  PointSet<double> points_;
  Index known_;
  int neighbours_;
  Array<const double> scales_;
  std::vector<SearchLevel<double>> levels_;
  mutable GrowingBuffer<double> buffer_;
};

}  // namespace twill::detail::regression
