#include <algorithm>
#include <limits>
#include <twill/algorithms/kernel/detail/nested/cell_tree.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail::kernel {
namespace {

template <class T>
struct CellMaker {
  Points<T> points;
  CellGrid grid;
  Index leaf_size;
  int rank;

  KOKKOS_FORCEINLINE_FUNCTION int level_of(Index i, Index j) const {
    return meeting_of(points.point(i), points.point(j), grid.shifts).level;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool splits(const Cell& cell) const {
    return cell.count > leaf_size && cell.level > grid.finest;
  }

  /// Of the child that starts at a point.
  KOKKOS_FORCEINLINE_FUNCTION Index end_of_child(const Cell& parent, Index first) const {
    return first_where(first + 1, Index{parent.first} + parent.count,
                       [&](Index i) { return level_of(first, i) >= parent.level; });
  }

  /// A leaf stays half as wide as its parent, so that it meets its like at whole offsets.
  KOKKOS_FORCEINLINE_FUNCTION Cell cell_of(Index first, Index end, int parent_level) const {
    int level = end - first <= leaf_size && grid.is_bounded(parent_level) ? parent_level - 1 : level_of(first, end - 1);
    if (level != point_level && level < grid.finest) level = grid.finest;
    Cell cell{{}, {}, 0, level, -1, static_cast<int>(first), static_cast<int>(end - first), 0, 0, rank, true};
    for (int axis = 0; axis < grid.axes && grid.is_bounded(level); ++axis) {
      const double x = points(first, axis);
      cell.corner[axis] = level == point_level ? x : cell_corner(x, level + grid.shifts[axis]);
    }
    for (int axis = 0; axis < grid.axes && !splits(cell); ++axis) {
      Interval& side = cell.box[axis];
      side = {points(first, axis), points(first, axis)};
      for (Index i = first + 1; i < end && level != point_level; ++i) {
        const double x = points(i, axis);
        side = {x < side.least ? x : side.least, x > side.most ? x : side.most};
      }
    }
    return cell;
  }
};

template <class T>
struct MakeRootCell {
  CellMaker<T> maker;
  Cell* root;

  KOKKOS_INLINE_FUNCTION void operator()(Index /*only*/) const {
    *root = maker.cell_of(0, maker.points.count, sign_level);
  }
};

template <class T>
struct CountChildCells {
  CellMaker<T> maker;
  Cell* cells;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Cell& cell = cells[i];
    if (!maker.splits(cell)) return;
    for (Index first = cell.first; first < Index{cell.first} + cell.count; first = maker.end_of_child(cell, first))
      ++cell.children;
  }
};

struct ChildCellCount {
  const Cell* cells;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const { return cells[i].children; }
};

template <class T>
struct MakeChildCells {
  CellMaker<T> maker;
  Cell* cells;
  const Index* starts;
  Cell* next;
  Index first_of_next;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Cell& cell = cells[i];
    cell.child = static_cast<int>(first_of_next + starts[i]);
    for (Index child = starts[i], first = cell.first; child < starts[i + 1]; first += next[child++].count)
      next[child] = maker.cell_of(first, maker.end_of_child(cell, first), cell.level);
  }
};

}  // namespace

template <class T>
CellGrid cell_grid(const std::vector<int>& shifts, const std::vector<double>& length_scales) {
  constexpr int margin = 24;
  const int widest = *std::max_element(shifts.begin(), shifts.end());
  CellGrid grid{static_cast<int>(shifts.size()),
                {},
                {},
                std::numeric_limits<T>::min_exponent + margin,
                std::numeric_limits<T>::max_exponent - margin - widest};
  std::copy(shifts.begin(), shifts.end(), grid.shifts);
  std::copy(length_scales.begin(), length_scales.end(), grid.lengths);
  return grid;
}

template <class T>
Array<Cell> cell_tree(const Stretch<T>& stretch, const CellGrid& grid, Index leaf_size) {
  const char* label = "twill::nested::cells";
  const Region region(label);
  const CellMaker<T> maker{stretch.points.own(), grid, leaf_size, stretch.communicator().rank()};
  std::vector<Array<Cell>> depths{allocate<Array<Cell>>(label, smaller(1, maker.points.count))};
  for_each_index(label, length(depths[0]), MakeRootCell<T>{maker, depths[0].data()});
  for (Index made = 1; length(depths.back()) > 0; made += length(depths.back())) {
    const Array<Cell> cells = depths.back();
    for_each_index(label, length(cells), CountChildCells<T>{maker, cells.data()});
    const Starts starts = starts_of(label, length(cells), ChildCellCount{cells.data()});
    depths.push_back(allocate<Array<Cell>>(label, starts.total));
    for_each_index(label, length(cells),
                   MakeChildCells<T>{maker, cells.data(), starts.of.data(), depths.back().data(), made});
  }
  return joined(label, depths);
}

#define TWILL_INSTANTIATE(T)                                                           \
  template CellGrid cell_grid<T>(const std::vector<int>&, const std::vector<double>&); \
  template Array<Cell> cell_tree(const Stretch<T>&, const CellGrid&, Index);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
