#pragma once

#include <twill/algorithms/kernel/detail/nested/basis_tree.hpp>
#include <twill/algorithms/kernel/detail/nested/traversal.hpp>
#include <twill/core/detail/groups.hpp>

namespace twill::detail::kernel {

/// Two cells of a level whose parents touch lie at most three widths apart along an axis.
inline constexpr int offsets_along_axis = 7;

/// The pairs of so many consecutive target cells are sorted by offset, and then share each coupling that they load.
inline constexpr Index cells_in_tile = Machine::team_width > 1 ? 8 : 64;

/// Says which pairs go by a shared coupling.
struct CouplingRule {
  CellGrid grid;
  const LevelLayout* layouts;
  /// For each level, the first of its lists: one for each offset of each tile. It is -1 if the level has none.
  const Index* first_lists;
  Index offsets;

  /// For a cell with a basis. A leaf may have fewer points than nodes.
  KOKKOS_FORCEINLINE_FUNCTION bool prefers_nodes(const Cell& cell) const {
    return cell.children > 0 || cell.count > layouts[cell.basis].rank;
  }

  /// The pair's list, or -1.
  KOKKOS_FORCEINLINE_FUNCTION int list_of(const CellPair& pair, const Cell& target, const Cell& source) const {
    if (!pair.expands_target || !pair.expands_source) return -1;
    if (source.basis != target.basis || first_lists[target.basis] < 0) return -1;
    const LevelLayout& layout = layouts[target.basis];
    // To use a shared entry costs about a thirtieth of making one.
    const auto places = [&](const Cell& cell) { return prefers_nodes(cell) ? layout.rank : cell.count; };
    if (Index{30} * places(target) * places(source) < Index{layout.rank} * layout.stride) return -1;
    Index offset = 0;
    for (int axis = grid.axes - 1; axis >= 0; --axis) {
      const double steps = (source.corner[axis] - target.corner[axis]) / grid.width(target.level, axis);
      if (!(std::abs(steps) <= 3)) return -1;
      offset = offset * offsets_along_axis + static_cast<Index>(steps) + 3;
    }
    const Index tile = (target.slot - layout.first_slot) / layout.stride / cells_in_tile;
    return static_cast<int>(first_lists[target.basis] + tile * offsets + offset);
  }
};

/// Where the values of a pair's nodes start.
struct CoupledSlots {
  Index target;
  Index source;
};

/// The kernel between the nodes of two cells of a level. For a kernel of x − y it depends only on their offset, so a
/// level with many cells has one matrix for each, which all its pairs share. Those that do not fit are made anew in
/// every product, a few at a time. All calls are local.
template <class T>
class Couplings {
 public:
  Couplings(const KernelEntries<T>& entries, const CellGrid& grid, const BasisTree<T>& targets);

  CouplingRule rule(const BasisTree<T>& targets) const {
    return {grid_, targets.layouts_on_device(), first_lists_.data(), offsets_};
  }
  Index lists() const { return lists_; }
  Index stored_entries() const;

  /// The pairs, list by list.
  void set_pairs(Array<const Index> starts, Array<const CoupledSlots> pairs);

  /// y += K·x for all those pairs.
  void add(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) const;

 private:
  struct CoupledLevel {
    LevelLayout layout;
    Index first_list;
    /// The nodes, and the same at every offset.
    PointSet<T> rows;
    PointSet<T> columns;
    /// They ask for the matrices of so many offsets.
    Array<const EntryBlock> blocks;
    Index batch;
    /// Empty if they are not stored.
    Array<T> matrices;
  };

  CoupledLevel coupled(const Level<T>& level, const LevelLayout& layout, Index batch) const;
  void make(const CoupledLevel& level, Index first_offset, T* matrices) const;
  /// For the profile.
  LaunchWork work_of(const CoupledLevel& level, Index first_offset) const;

  KernelEntries<T> entries_;
  CellGrid grid_;
  Index offsets_;
  Index lists_ = 0;
  std::vector<CoupledLevel> levels_;
  Array<T> buffer_;
  Array<const Index> first_lists_;
  Array<const Index> starts_;
  Array<const CoupledSlots> pairs_;
};

}  // namespace twill::detail::kernel
