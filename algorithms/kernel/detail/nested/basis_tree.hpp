#pragma once

#include <twill/algorithms/kernel/detail/nested/levels.hpp>

namespace twill::detail::kernel {

/// Of a cell's points, and of its nodes.
KOKKOS_FORCEINLINE_FUNCTION int group_number(Index cell, bool are_nodes) {
  return static_cast<int>(2 * cell + (are_nodes ? 1 : 0));
}

/// A level as kernels see it in one rank's tree.
struct LevelLayout {
  int level;
  int rank;
  int stride;
  /// Among the tree's places.
  int first_node;
  /// Among its cells in the order of their levels.
  Index first_cell = 0;
  Index cells = 0;
  Index first_slot = 0;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Group<T> group_of(const Cell& cell, bool are_nodes, const LevelLayout* layouts) {
  Group<T> group{cell.first, cell.first, cell.count, {}, false};
  if (!are_nodes) return group;
  group = {cell.slot, 0, 0, {}, true};
  if (cell.basis < 0) return group;
  group.first = layouts[cell.basis].first_node;
  group.count = layouts[cell.basis].rank;
  for (int axis = 0; axis < most_nested_axes; ++axis) group.origin[axis] = static_cast<T>(cell.corner[axis]);
  return group;
}

/// One rank's tree with its bases. A vector on it has a value for each point, and then those of the cells' nodes, level
/// by level. All calls are local.
template <class T>
class BasisTree {
 public:
  /// It gives the cells their bases and slots.
  BasisTree(const Points<T>& points, const Array<Cell>& cells, const CellGrid& grid, std::vector<Level<T>> levels);

  const Array<const Cell>& cells() const { return cells_; }
  const std::vector<Level<T>>& levels() const { return levels_; }
  const std::vector<LevelLayout>& layouts() const { return layouts_; }
  const LevelLayout* layouts_on_device() const { return layouts_on_device_.data(); }
  /// By group_number.
  const Array<const Group<T>>& groups() const { return groups_; }
  /// The points, and then each level's nodes.
  const PointSet<T>& places() const { return places_; }

  Index points() const { return points_; }
  Index values() const { return values_; }

  /// Upwards: sets the nodes' weights, so that from afar they act as their cells' points do.
  void gather(T* values, GrowingBuffer<T>& buffer) const;

  /// Downwards: adds to each point the fields at the nodes of the cells that hold it, interpolated.
  void spread(T* values, GrowingBuffer<T>& buffer) const;

 private:
  Array<const Cell> cells_;
  CellGrid grid_;
  std::vector<Level<T>> levels_;
  std::vector<LevelLayout> layouts_;
  Array<const LevelLayout> layouts_on_device_;
  /// The cells by their bases.
  Array<const Keyed> by_level_;
  Array<const Group<T>> groups_;
  PointSet<T> places_;
  Index points_;
  Index values_;
};

}  // namespace twill::detail::kernel
