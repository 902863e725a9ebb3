#pragma once

#include <functional>
#include <twill/algorithms/data/detail/even_rows.hpp>

namespace twill::detail::hierarchical {

template <class T>
struct CrossLaunch;

/// All that compression needs to know about a matrix with a row for each target and a column for each source. Every
/// rank has all the points.
template <class T>
struct EntrySource {
  Communicator communicator;
  PointSet<T> targets;
  PointSet<T> sources;
  /// The two sets are one, and so is an entry and its mirror image.
  bool is_symmetric;
  /// For each axis, the distance over which entries change.
  std::vector<double> length_scales;
  /// Entries are products of exp(−|x − y|) over the axes.
  bool has_kinks;
  /// Launches a kernel that makes the entries.
  std::function<void(const EntryBatch<T>&)> fill;
  /// Calls launch_crosses with them.
  std::function<void(const CrossLaunch<T>&)> approximate;
  /// The distance, in length scales, beyond which every entry is below the given one.
  std::function<double(double)> reach;
  /// The root mean square of the norms of the rows.
  double row_norm;
};

}  // namespace twill::detail::hierarchical
