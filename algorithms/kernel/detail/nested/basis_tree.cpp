#include <twill/algorithms/kernel/detail/nested/series_kernels.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::kernel {
namespace {

constexpr const char* basis_tree_label = "twill::nested::tree";

/// The key of a cell without a basis is the count of levels.
struct KeyByBasis {
  const Cell* cells;
  const LevelLayout* layouts;
  Index levels;
  Keyed* keys;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index basis = first_where(0, levels, [&](Index b) { return layouts[b].level >= cells[i].level; });
    keys[i] = {static_cast<std::uint64_t>(basis < levels && layouts[basis].level == cells[i].level ? basis : levels),
               i};
  }
};

struct FindLevelStarts {
  const Keyed* sorted;
  Index count;
  Index* starts;

  KOKKOS_INLINE_FUNCTION void operator()(Index basis) const { starts[basis] = keys_below(sorted, count, basis); }
};

template <class T>
struct GiveCellsSlots {
  Cell* cells;
  const Keyed* sorted;
  const LevelLayout* layouts;
  Index levels;
  Group<T>* groups;

  KOKKOS_INLINE_FUNCTION void operator()(Index place) const {
    const Index i = sorted[place].index;
    const auto basis = static_cast<int>(sorted[place].key);
    Cell& cell = cells[i];
    cell.basis = basis < levels ? basis : -1;
    if (basis < levels)
      cell.slot = layouts[basis].first_slot + (place - layouts[basis].first_cell) * layouts[basis].stride;
    groups[group_number(i, false)] = group_of<T>(cell, false, layouts);
    groups[group_number(i, true)] = group_of<T>(cell, true, layouts);
  }
};

template <class T>
CellSeries<T> series_on(const BasisTree<T>& tree, const CellGrid& grid, const Keyed* by_level, std::size_t basis,
                        T* values, GrowingBuffer<T>& buffer) {
  const LevelLayout& layout = tree.layouts()[basis];
  const int order = tree.levels()[basis].order;
  const Index terms = terms_of(order, grid.axes);
  CellSeries<T> series{tree.cells().data(),
                       by_level + layout.first_cell,
                       tree.groups().data(),
                       tree.places().all(),
                       {},
                       order,
                       buffer.at_least("twill::nested::series", terms * layout.cells),
                       terms,
                       values};
  for (int axis = 0; axis < grid.axes && layout.level != point_level; ++axis)
    series.scales[axis] = static_cast<T>(2 / grid.width(layout.level, axis));
  return series;
}

}  // namespace

template <class T>
BasisTree<T>::BasisTree(const Points<T>& points, const Array<Cell>& cells, const CellGrid& grid,
                        std::vector<Level<T>> levels)
    : cells_(cells), grid_(grid), levels_(std::move(levels)), points_(points.count), values_(points.count) {
  const char* label = basis_tree_label;
  const auto count = static_cast<Index>(levels_.size());
  std::vector<Position> nodes;
  for (const Level<T>& level : levels_) {
    layouts_.push_back({level.level, static_cast<int>(level.rank()), static_cast<int>(level.stride()),
                        static_cast<int>(points_ + static_cast<Index>(nodes.size()))});
    nodes.insert(nodes.end(), level.nodes.begin(), level.nodes.end());
  }
  const PointSet<T> node_places = uploaded_points<T>(nodes, grid.axes);
  places_ = PointSet<T>(points_ + node_places.count(), grid.axes);
  copy_points(points, places_, 0);
  copy_points(node_places.all(), places_, points_);

  const auto keys = allocate<Array<Keyed>>(label, length(cells));
  layouts_on_device_ = uploaded(label, layouts_);
  for_each_index(label, length(cells), KeyByBasis{cells.data(), layouts_on_device(), count, keys.data()});
  by_level_ = sorted_by_key(keys);
  const auto found = allocate<Array<Index>>(label, count + 1);
  for_each_index(label, count + 1, FindLevelStarts{by_level_.data(), length(cells), found.data()});
  const std::vector<Index> starts = downloaded(found);
  for (Index basis = 0; basis < count; ++basis) {
    LevelLayout& layout = layouts_[basis];
    layout.first_cell = starts[basis];
    layout.cells = starts[basis + 1] - starts[basis];
    layout.first_slot = divide_up(values_, node_block<T>) * node_block<T>;
    values_ = layout.first_slot + layout.cells * layout.stride;
  }
  layouts_on_device_ = uploaded(label, layouts_);
  const auto groups = allocate<Array<Group<T>>>(label, 2 * length(cells));
  for_each_index(label, length(cells),
                 GiveCellsSlots<T>{cells.data(), by_level_.data(), layouts_on_device(), count, groups.data()});
  groups_ = groups;
}

template <class T>
void BasisTree<T>::gather(T* values, GrowingBuffer<T>& buffer) const {
  for (std::size_t basis = 0; basis < levels_.size(); ++basis) {
    const LevelLayout& layout = layouts_[basis];
    if (layout.cells == 0) continue;
    const SumMoments<T> kernel{series_on(*this, grid_, by_level_.data(), basis, values, buffer)};
    for_each_tile<TileSchedule::dynamic>("twill::nested::moments", layout.cells, Tile::room_for<T>(kernel.table_size()),
                                         kernel);
    local_gemm<T>(1, levels_[basis].coefficients, {},
                  LocalMatrix<T>(kernel.level.series, kernel.level.terms, layout.cells), {}, 0,
                  LocalMatrix<T>(values + layout.first_slot, layout.stride, layout.cells));
  }
}

template <class T>
void BasisTree<T>::spread(T* values, GrowingBuffer<T>& buffer) const {
  for (std::size_t basis = levels_.size(); basis-- > 0;) {
    const LevelLayout& layout = layouts_[basis];
    if (layout.cells == 0) continue;
    const AddSeries<T> kernel{series_on(*this, grid_, by_level_.data(), basis, values, buffer)};
    local_gemm<T>(1, levels_[basis].coefficients, op_transpose,
                  LocalMatrix<T>(values + layout.first_slot, layout.stride, layout.cells), {}, 0,
                  LocalMatrix<T>(kernel.level.series, kernel.level.terms, layout.cells));
    for_each_tile<TileSchedule::dynamic>("twill::nested::series", layout.cells, 0, kernel);
  }
}

template class BasisTree<float>;
template class BasisTree<double>;

}  // namespace twill::detail::kernel
