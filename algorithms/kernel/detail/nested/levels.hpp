#pragma once

#include <twill/algorithms/kernel/detail/nested/basis.hpp>
#include <twill/algorithms/kernel/detail/nested/cell_tree.hpp>

namespace twill::detail::kernel {

/// A cell's nodes have a whole number of so many values, which the couplings' kernel takes together.
template <class T>
inline constexpr int node_block = static_cast<int>(smaller(2, Machine::packs_in_flight)) * Pack<T>::width;

/// A level whose cells have a basis. It is the same on every rank.
template <class T>
struct Level {
  int level;
  int order;
  /// From a cell's corner.
  std::vector<Position> nodes;
  /// Those of Basis, with zeros in the rows beyond the nodes.
  LocalMatrix<const T> coefficients;

  Index rank() const { return static_cast<Index>(nodes.size()); }
  Index stride() const { return divide_up(rank(), node_block<T>) * node_block<T>; }
};

/// What decides the bases.
template <class T>
struct Accuracy {
  KernelEntries<T> entries;
  CellGrid grid;
  /// Of all targets and sources.
  std::vector<Interval> box;
  Index sources;
  Index leaf_size;
  /// The error of an entry of the product with a random vector, whose entries have a mean square of 1.
  double allowed;

  /// In length scales. Entries farther apart are left out.
  double reach() const { return entries.reach(0.1 * allowed / std::sqrt(static_cast<double>(sources))); }
};

/// Collective. The levels of all ranks' trees on which a basis serves, finest first.
template <class T>
std::vector<Level<T>> levels_for(const Accuracy<T>& accuracy, const Communicator& communicator,
                                 const std::vector<Array<Cell>>& trees);

}  // namespace twill::detail::kernel
