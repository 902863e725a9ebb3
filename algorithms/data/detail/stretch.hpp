#pragma once

#include <twill/algorithms/data/detail/exchange.hpp>
#include <twill/algorithms/data/detail/spread_points.hpp>

namespace twill::detail {

/// Points in Morton's order on the dyadic grid, of which each rank has about as many. The order does not depend on the
/// ranks, unless they came with even shares of regions apart: they keep those, so that no vector has to travel.
template <class T>
struct Stretch {
  SpreadPoints<T> points;
  /// Leading bits of this rank's places on the curve. They do not compare with another rank's.
  Array<const Keyed> codes;
  /// From the rows as they were given.
  Exchange arrival;
  /// For each axis: the grid's shift, and the extent of all ranks' points.
  std::vector<int> shifts;
  std::vector<Interval> box;

  const Communicator& communicator() const { return points.rows().communicator(); }

  /// Collective. The rows of vectors, from the given order to the curve's and back.
  void sort(const LocalMatrix<const T>& given, const LocalMatrix<T>& sorted) const;
  void unsort(const LocalMatrix<const T>& sorted, const LocalMatrix<T>& given) const;
};

/// `dissolved` gives one order on any ranks, for a result that depends on the order.
enum class Regions { kept, dissolved };

/// Collective. A sample sort, in which no rank sees more than its own points and a sample of the others.
template <class T>
Stretch<T> stretch_of(const SpreadPoints<T>& given, const std::vector<double>& length_scales,
                      Regions regions = Regions::kept);

}  // namespace twill::detail
