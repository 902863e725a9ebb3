#pragma once

#include <optional>
#include <twill/core/types.hpp>

namespace twill {

enum class BlockStorage {
  /// Stores what fits, blocks of low rank first, and recomputes the rest.
  automatic,
  /// An Error on every rank if they do not all fit.
  stored,
  /// Every product approximates every block anew.
  recomputed
};

/// Nested bases heed only the tolerance and nested_leaf_size.
struct HierarchicalOptions {
  /// Of ‖K − H‖ / ‖K‖ in Frobenius norms, from 32 times the precision's epsilon to below 1. Without it and without a
  /// rank, it is the root of epsilon. A solve compresses as tightly as its residual needs, and never more loosely.
  std::optional<double> tolerance = std::nullopt;
  /// If above 0, no block's rank goes beyond it, whatever the error. A solve ignores it.
  Index rank = 0;
  /// A block is approximated if the smaller of its clusters' diameters is at most eta times their distance.
  double eta = 3;
  Index leaf_size = 64;
  /// Halves each cluster's points, instead of its cell of the Morton curve.
  bool split_by_count = false;
  BlockStorage storage = BlockStorage::automatic;
  /// The most that automatic storage takes on each rank. By default it is three quarters of the free memory.
  std::optional<Index> max_bytes = std::nullopt;
  /// The most points in a leaf with nested bases; 0 chooses them.
  Index nested_leaf_size = 0;
};

/// The phases of a build, each on the slowest rank.
struct HierarchicalSeconds {
  /// Morton codes and their sort.
  double order = 0;
  /// Clusters, boxes and the queues of blocks.
  double trees = 0;
  /// Approximating and storing them.
  double blocks = 0;
};

/// What a hierarchical matrix holds, over all ranks. Of a symmetric matrix it holds one triangle of blocks.
///
/// With nested bases the blocks of both triangles count. The ranks are those of the cells' bases, the entries are those
/// that a product makes or reads, and the stored ones are the bases and the couplings that blocks share.
struct Compression {
  /// What it was built to; 0 for a fixed rank alone.
  double tolerance = 0;
  /// The relative error of its product with a random vector, on a sample of exact rows.
  double error = 0;
  Index dense_blocks = 0;
  Index low_rank_blocks = 0;
  /// Of rank 0.
  Index zero_blocks = 0;
  Index max_rank = 0;
  double mean_rank = 0;
  /// The numbers in all blocks, and their share of the whole matrix's entries.
  Index entries = 0;
  double share = 0;
  /// Those that are not recomputed, in all and on the rank that has most.
  Index stored_entries = 0;
  Index max_stored_entries = 0;
  HierarchicalSeconds seconds;
};

}  // namespace twill
