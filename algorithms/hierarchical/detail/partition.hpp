#pragma once

#include <twill/algorithms/hierarchical/detail/block_tree.hpp>
#include <twill/algorithms/hierarchical/detail/entry_source.hpp>
#include <twill/algorithms/hierarchical/hierarchical_options.hpp>

namespace twill::detail::hierarchical {

/// A kernel matrix's points in their curves' order, cut into blocks, with the error that each block may have.
template <class T>
struct Partition {
  std::function<void(const EntryBatch<T>&)> fill;
  std::function<void(const CrossLaunch<T>&)> approximate;
  Curve<T> targets;
  Curve<T> sources;
  /// Both in one set, so that one function makes rows and columns. The sources start at first_source.
  PointSet<T> points;
  Index first_source;
  /// These keep alive what the geometry points to.
  ClusterTree trees[2];
  Array<const double> inverse_lengths;
  Geometry geometry;
  /// This rank's.
  BlockQueues queues;
  /// A block's squared Frobenius error may be this times its rows and columns, which makes the storage least.
  double allowed_per_line;
  /// 0 if there is none.
  int fixed_rank;
  HierarchicalSeconds seconds;
};

/// Local. The matrix is not empty. ‖K − H‖ ≤ tolerance·‖K‖ in Frobenius norms.
template <class T>
Partition<T> partition_of(const EntrySource<T>& matrix, const HierarchicalOptions& options, double tolerance);

}  // namespace twill::detail::hierarchical
