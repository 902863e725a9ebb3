#pragma once

#include <array>
#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/kernel/detail/entries.hpp>

namespace twill::detail::kernel {

using Position = std::array<double, most_nested_axes>;

/// A cell, and the sources that may lie one of its widths away or more.
struct FarField {
  int axes;
  Position corner;
  Position widths;
  /// The usual number of points in such a cell, and that of all sources.
  double occupancy;
  double sources;
  /// The largest gap to a source that matters, in widths.
  double farthest;
  /// If it is not empty, no source lies outside it.
  std::vector<Interval> box;
};

/// Local. What the far sources cause at some positions, which are given in widths from the corner: a contiguous column
/// for each of several random vectors whose entries have a mean square of 1.
template <class T>
std::vector<double> random_far_fields(const KernelEntries<T>& entries, const FarField& field,
                                      const std::vector<Position>& positions, Index columns);

template <class T>
PointSet<T> uploaded_points(const std::vector<Position>& positions, int axes);

}  // namespace twill::detail::kernel
