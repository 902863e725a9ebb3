#include <algorithm>
#include <twill/algorithms/kernel/detail/nested/nested_matrix.hpp>
#include <twill/algorithms/kernel/detail/system.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail::kernel {

Index nested_leaf_size(int axes, double tolerance, bool is_functor) {
  const double digits = std::max(3.0, -std::log10(tolerance));
  // A functor's cells have the whole grid of nodes, and no stored couplings.
  const double points = is_functor ? 3 * std::pow(digits + 1, axes) : (axes < 3 ? 0.55 : 4) * digits * digits;
  // A leaf has a quarter or an eighth of the most on average, which should still fill a warp.
  return std::max<Index>({32, Index{3} * machine().lanes, static_cast<Index>(points)});
}

template <class T>
NestedMatrix<T>::NestedMatrix(const KernelEntries<T>& entries, const Stretch<T>* targets, const Stretch<T>& sources,
                              Index leaf_size, double allowed) {
  const Region region("twill::nested::build");
  const Communicator& ranks = sources.communicator();
  const CellGrid grid = cell_grid<T>(sources.shifts, entries.length_scales());
  Accuracy<T> accuracy{entries, grid, sources.box, sources.points.count(), leaf_size, allowed};
  Kokkos::Timer timer;
  std::vector<Array<Cell>> trees{cell_tree(sources, grid, leaf_size)};
  if (targets != nullptr) {
    trees.push_back(cell_tree(*targets, grid, leaf_size));
    for (int axis = 0; axis < grid.axes; ++axis) accuracy.box[axis] = hull_of(accuracy.box[axis], targets->box[axis]);
  }
  survey_.seconds.trees = timer.seconds();

  const std::vector<Level<T>> levels = levels_for(accuracy, ranks, trees);
  sources_ = std::make_shared<BasisTree<T>>(sources.points.own(), trees[0], grid, levels);
  targets_ =
      targets == nullptr ? sources_ : std::make_shared<BasisTree<T>>(targets->points.own(), trees[1], grid, levels);
  interactions_ = std::make_shared<Interactions<T>>(ranks, accuracy, *targets_, *sources_);
  survey_.seconds.blocks = timer.seconds() - survey_.seconds.trees;
  const Index rows = (targets == nullptr ? sources : *targets).points.count();
  take_survey(ranks, static_cast<double>(rows) * static_cast<double>(sources.points.count()));
}

template <class T>
void NestedMatrix<T>::take_survey(const Communicator& ranks, double all_entries) {
  struct OfRank {
    Compression counts;
    Index cells;
    Index nodes;
  };
  OfRank own{interactions_->counts(), 0, 0};
  own.counts.seconds = survey_.seconds;
  for (const Level<T>& level : sources_->levels()) {
    own.counts.stored_entries += static_cast<Index>(level.coefficients.size());
    survey_.max_rank = std::max(survey_.max_rank, level.rank());
  }
  for (const LevelLayout& layout : sources_->layouts()) {
    own.cells += layout.cells;
    own.nodes += layout.cells * layout.rank;
  }

  Index cells = 0;
  Index nodes = 0;
  for (const OfRank& rank : all_gather_value(ranks, own)) {
    survey_.dense_blocks += rank.counts.dense_blocks;
    survey_.low_rank_blocks += rank.counts.low_rank_blocks;
    survey_.zero_blocks += rank.counts.zero_blocks;
    survey_.entries += rank.counts.entries;
    survey_.stored_entries += rank.counts.stored_entries;
    survey_.max_stored_entries = std::max(survey_.max_stored_entries, rank.counts.stored_entries);
    survey_.seconds.trees = std::max(survey_.seconds.trees, rank.counts.seconds.trees);
    survey_.seconds.blocks = std::max(survey_.seconds.blocks, rank.counts.seconds.blocks);
    cells += rank.cells;
    nodes += rank.nodes;
  }
  survey_.mean_rank = static_cast<double>(nodes) / static_cast<double>(std::max<Index>(1, cells));
  survey_.share = static_cast<double>(survey_.entries) / all_entries;
}

template <class T>
void NestedMatrix<T>::operator()(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) const {
  const Region region("twill::nested::product");
  // Every column's slots then start on a whole block.
  const auto in_blocks = [](Index values) { return divide_up(values, node_block<T>) * node_block<T>; };
  for (Index first = 0; first < column_count(x); first += columns_at_once) {
    const Index columns = smaller(columns_at_once, column_count(x) - first);
    const LocalMatrix<T> weights = matrix_in(weights_, in_blocks(interactions_->source_values()), columns);
    const LocalMatrix<T> fields = matrix_in(fields_, in_blocks(targets_->values()), columns);
    copy_block(whole(row_range(weights, 0, sources_->points())), whole(column_range(x, first, columns)));
    scale(fields, 0);
    for (Index j = 0; j < columns; ++j) sources_->gather(column_range(weights, j, 1).data(), series_);
    interactions_->add(weights, fields);
    for (Index j = 0; j < columns; ++j) targets_->spread(column_range(fields, j, 1).data(), series_);
    copy_block(whole(column_range(y, first, columns)), whole<const T>(row_range(fields, 0, targets_->points())));
  }
}

template class NestedMatrix<float>;
template class NestedMatrix<double>;

}  // namespace twill::detail::kernel
