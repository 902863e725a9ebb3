#pragma once

#include <twill/algorithms/data/detail/stretch.hpp>

namespace twill::detail {

/// For each of some points: its neighbours, and then itself in all the places that remain.
struct NeighbourLists {
  /// `width` places for each point.
  Array<int> points;
  int width;
  /// The neighbours, and one for the point itself.
  Array<int> sizes;
};

/// Collective. For each point of this rank's stretch, up to `wanted` nearest among the points of all ranks that come
/// before it, by their places on the whole curve. Distances are in length scales.
///
/// Points come in the order of their places with the bits reversed. Like maximin order, that runs from coarse to fine,
/// but it needs no sequential search. The stretch's codes may be null, and then more ranks are asked.
template <class T>
NeighbourLists earlier_neighbours(const SpreadPoints<T>& points, const Keyed* codes,
                                  const std::vector<double>& length_scales, int wanted);

template <class T>
NeighbourLists earlier_neighbours(const Stretch<T>& stretch, const std::vector<double>& length_scales, int wanted) {
  return earlier_neighbours(stretch.points, stretch.codes.data(), length_scales, wanted);
}

}  // namespace twill::detail
