#pragma once

#include <twill/algorithms/kernel/detail/nested/cell_tree.hpp>

namespace twill::detail::kernel {

/// A block of the matrix: one of this rank's target cells, and a source cell of any rank.
struct CellPair {
  int target;
  int source;
  /// Whether each one's basis may stand for its points, since the other is at least its own width away.
  bool expands_target;
  bool expands_source;
  /// The cells are beyond the kernel's reach.
  bool is_zero;
};

struct Traversal {
  /// They cover this rank's rows. In each, a cell is a leaf or may be expanded, unless the block is zero.
  Array<const CellPair> pairs;
  /// This rank's source cells, and then those of other ranks that it has met.
  Array<const Cell> sources;
};

/// Collective. Descends this rank's tree of targets and every rank's tree of sources together, one depth at a time.
/// It asks another rank only for the children of a cell that lies too near to be taken whole. `reach` is in length
/// scales.
Traversal traverse(const Communicator& communicator, const Array<const Cell>& targets, const Array<const Cell>& sources,
                   const CellGrid& grid, double reach);

}  // namespace twill::detail::kernel
