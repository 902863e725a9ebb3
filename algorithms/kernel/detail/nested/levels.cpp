#include <algorithm>
#include <twill/algorithms/kernel/detail/nested/levels.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail::kernel {
namespace {

constexpr const char* levels_label = "twill::nested::bases";
constexpr Index level_count = sign_level - point_level + 1;

/// A functor is probed in so many of each rank's cells on a level.
constexpr Index probed_cells = 4;

/// Of the cells on one level, over all ranks.
struct Census {
  int level;
  double points;
  /// The count of the cell that a point is in, on average, and the largest.
  double occupancy;
  Index fullest;
};

struct CountCellsByLevel {
  const Cell* cells;
  Index* points;
  Index* squares;
  Index* fullest;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index count = cells[i].count;
    const int place = cells[i].level - point_level;
    Kokkos::atomic_add(points + place, count);
    Kokkos::atomic_add(squares + place, count * count);
    Kokkos::atomic_fetch_max(fullest + place, count);
  }
};

struct IsCellOnLevel {
  const Cell* cells;
  int level;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const { return cells[i].level == level ? 1 : 0; }
};

std::vector<Census> census_of(const Communicator& ranks, const std::vector<Array<Cell>>& trees) {
  const Array<Index> table("twill::nested::census", 3 * level_count);
  for (const Array<Cell>& cells : trees) {
    for_each_index(
        levels_label, length(cells),
        CountCellsByLevel{cells.data(), table.data(), table.data() + level_count, table.data() + 2 * level_count});
  }
  std::vector<Index> found = downloaded(table);
  const auto reduce = [&](Index first, Index count, Reduction how) {
    begin_reduce(ranks, buffer_at(&found[first], count), number_of<Index>(), how, every_rank).finish();
  };
  reduce(0, 2 * level_count, Reduction::sum);
  reduce(2 * level_count, level_count, Reduction::max);
  std::vector<Census> levels;
  for (Index i = 0; i < level_count; ++i) {
    const auto points = static_cast<double>(found[i]);
    if (points == 0) continue;
    levels.push_back({static_cast<int>(i + point_level), points, static_cast<double>(found[level_count + i]) / points,
                      found[2 * level_count + i]});
  }
  return levels;
}

/// Of a cell at the origin.
template <class T>
FarField far_field_of(const Accuracy<T>& accuracy, const Census& census) {
  const CellGrid& grid = accuracy.grid;
  FarField field{grid.axes, {}, {}, census.occupancy, static_cast<double>(accuracy.sources), 0, {}};
  for (int axis = 0; axis < grid.axes; ++axis) {
    field.widths[axis] = grid.width(census.level, axis);
    const double extent = accuracy.box[axis].most - accuracy.box[axis].least;
    const double gap = std::min(extent, accuracy.reach() * grid.lengths[axis]);
    // Across less, two cells of the level are hardly ever apart.
    if (extent > 2 * field.widths[axis])
      field.farthest = std::max(field.farthest, std::min(gap / field.widths[axis], 1e60));
  }
  return field;
}

/// Collective. A functor may differ from place to place, so the order is the highest that some cells need.
template <class T>
Basis basis_for_functor(const Accuracy<T>& accuracy, const Communicator& ranks, const Census& census,
                        const std::vector<Array<Cell>>& trees) {
  FarField field = far_field_of(accuracy, census);
  field.box = accuracy.box;
  int order = 1;
  for (const Array<Cell>& cells : trees) {
    const auto on_level = indices_where(levels_label, length(cells), IsCellOnLevel{cells.data(), census.level});
    const auto places = uploaded(levels_label, spread_sample(length(on_level), probed_cells));
    for (const Cell& cell :
         downloaded(taken(levels_label, cells.data(), taken(levels_label, on_level.data(), places)))) {
      std::copy_n(cell.corner, most_nested_axes, field.corner.begin());
      order = std::max(order, order_for(accuracy.entries, field, accuracy.allowed));
    }
  }
  order = all_reduce_value(ranks, order, Reduction::max);
  if (order > most_order(field.axes) || terms_of(order, field.axes) >= census.fullest) return {};
  return whole_grid(order, field.axes);
}

/// In double in either precision, since elimination magnifies rounding.
template <class T>
Basis basis_for_formula(const Accuracy<T>& accuracy, const Census& census) {
  const KernelEntries<T>& given = accuracy.entries;
  const KernelEntries<double> entries(BuiltInKernel{given.family().value_or(KernelFamily{}), given.length_scales()},
                                      accuracy.grid.axes);
  const FarField field = far_field_of(accuracy, census);
  // Both sides of a block err, and so does every level.
  const double allowed = 0.3 * accuracy.allowed;
  const int order = order_for(entries, field, allowed);
  if (order > most_order(field.axes)) return {};
  return skeleton_of_grid(entries, field, order, allowed);
}

void broadcast_basis(const Communicator& ranks, Basis& basis, int root, int axes) {
  basis.order = broadcast_value(ranks, basis.order, root);
  basis.nodes.resize(broadcast_value(ranks, basis.nodes.size(), root));
  if (basis.nodes.empty()) return;
  basis.coefficients.resize(basis.nodes.size() * terms_of(basis.order, axes));
  begin_broadcast(ranks, buffer_at(basis.nodes.data(), basis.nodes.size()), root, {BroadcastMethod::mpi}).finish();
  begin_broadcast(ranks, buffer_at(basis.coefficients.data(), basis.coefficients.size()), root, {BroadcastMethod::mpi})
      .finish();
}

template <class T>
Level<T> on_device(const CellGrid& grid, int level_number, const Basis& basis) {
  Level<T> level{level_number, basis.order, basis.nodes, {}};
  for (Position& node : level.nodes) {
    for (int axis = 0; axis < grid.axes; ++axis) node[axis] *= grid.width(level_number, axis);
  }
  const Index terms = terms_of(basis.order, grid.axes);
  std::vector<T> padded(level.stride() * terms);
  for (Index term = 0; term < terms; ++term) {
    for (Index j = 0; j < level.rank(); ++j)
      padded[term * level.stride() + j] = static_cast<T>(basis.coefficients[term * level.rank() + j]);
  }
  const auto matrix = allocate<LocalMatrix<T>>(levels_label, level.stride(), terms);
  copy_bytes(matrix.data(), place_of<MemorySpace>, padded.data(), Place::host, padded.size() * sizeof(T));
  level.coefficients = matrix;
  return level;
}

}  // namespace

template <class T>
std::vector<Level<T>> levels_for(const Accuracy<T>& accuracy, const Communicator& communicator,
                                 const std::vector<Array<Cell>>& trees) {
  const Region region(levels_label);
  const CellGrid& grid = accuracy.grid;
  std::vector<Level<T>> levels;
  std::vector<Census> wanted;
  for (const Census& census : census_of(communicator, trees)) {
    const bool has_few =
        census.fullest <= accuracy.leaf_size && census.points < 8.0 * static_cast<double>(accuracy.leaf_size);
    if (has_few || !grid.is_bounded(census.level)) continue;
    if (census.level == point_level) {
      levels.push_back(on_device<T>(grid, point_level, whole_grid(1, grid.axes)));
    } else if (far_field_of(accuracy, census).farthest > 1) {
      wanted.push_back(census);
    }
  }

  // Ranks must agree on a skeleton to the bit, so one finds each.
  const bool is_functor = accuracy.entries.formula() == nullptr;
  const auto finder = [&](std::size_t i) { return static_cast<int>(i % communicator.size()); };
  std::vector<Basis> bases(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (is_functor) {
      bases[i] = basis_for_functor(accuracy, communicator, wanted[i], trees);
    } else if (finder(i) == communicator.rank()) {
      bases[i] = basis_for_formula(accuracy, wanted[i]);
    }
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!is_functor) broadcast_basis(communicator, bases[i], finder(i), grid.axes);
    if (!bases[i].nodes.empty()) levels.push_back(on_device<T>(grid, wanted[i].level, bases[i]));
  }
  return levels;
}

#define TWILL_INSTANTIATE(T) \
  template std::vector<Level<T>> levels_for(const Accuracy<T>&, const Communicator&, const std::vector<Array<Cell>>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
