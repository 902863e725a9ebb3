#pragma once

#include <twill/algorithms/data/detail/dyadic_grid.hpp>
#include <twill/algorithms/data/detail/stretch.hpp>
#include <twill/algorithms/kernel/detail/nested/group_product.hpp>

namespace twill::detail::kernel {

/// The dyadic grid for points of up to most_nested_axes.
struct CellGrid {
  int axes;
  int shifts[most_nested_axes];
  double lengths[most_nested_axes];
  /// Between these levels the precision holds a cell's sides and their inverses.
  int finest;
  int coarsest;

  KOKKOS_FORCEINLINE_FUNCTION bool is_bounded(int level) const { return level <= coarsest; }
  KOKKOS_FORCEINLINE_FUNCTION double width(int level, int axis) const {
    return level == point_level ? 0 : power_of_two(level + shifts[axis]);
  }
};

template <class T>
CellGrid cell_grid(const std::vector<int>& shifts, const std::vector<double>& length_scales);

/// One rank's points in a cell of the grid. Other ranks may have points there too, and cells of their own for them.
struct Cell {
  double corner[most_nested_axes];
  /// Of a leaf's points. Where a rank has only a sliver of a wide cell, they fill little of it.
  Interval box[most_nested_axes];
  /// Where its nodes' values start among its rank's values, if it has a basis.
  Index slot;
  int level;
  /// Which of the levels' bases, or -1 for none.
  int basis;
  /// Of its points in its rank's stretch.
  int first;
  int count;
  /// They lie side by side. A leaf has none.
  int child;
  int children;
  int rank;
  /// Whether `child` counts among this rank's cells, and not among the owner's.
  bool is_open;
};

/// Local. The cells of this rank's points, with the root first; none without points. A cell of more than `leaf_size`
/// shrinks to the least that holds them, and is split unless they are all equal.
template <class T>
Array<Cell> cell_tree(const Stretch<T>& stretch, const CellGrid& grid, Index leaf_size);

}  // namespace twill::detail::kernel
