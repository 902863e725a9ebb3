#include <twill/algorithms/eigen/detail/merge_vectors.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::eigen {
namespace {

/// For a launch that gives a lane to each `per_lane` of the entries that columns(half) has in a batch's rows.
template <class T, class ColumnsOf>
LaunchWork work_on_halves(const HalfBatch<T>& batch, const Merge* merges, Index per_lane, double flops_each,
                          const ColumnsOf& columns) {
  double entries = 0;
  for (Index i = 0; i < batch.halves; ++i) {
    const MergeHalf<T> half = batch.half(merges, i);
    entries += static_cast<double>(half.rows * columns(half));
  }
  return {entries / static_cast<double>(per_lane), 2 * sizeof(T) * entries, flops_each * entries};
}

}  // namespace

// The room fits any matrix, so that a plan never needs more. It holds one half of the root, or a whole lower level.
template <class T>
VectorMerger<T>::VectorMerger(const MergeTree& tree, const Deflation& deflation, const VectorRows<T>& vectors,
                              Workspace& pool)
    : tree_(tree), deflation_(deflation), vectors_(vectors) {
  const Index rows = std::min(row_count(vectors.local), divide_up(tree.n, 2));
  gathered_ = pool.take<T>(rows, tree.n);
  tile_ = pool.take<T>(std::clamp<Index>(row_count(vectors.local) / 2, 32, 2 * Machine::gemm_depth), tree.n);
}

template <class T>
void VectorMerger<T>::merge_level(int level, const SecularPairs& pairs) const {
  const HalfBatch<T> batch = own_halves(level, 0, MergeTree::nodes(level + 1));
  arrange_columns(batch);
  // A wide machine takes all the products in one launch, until each would repay a launch of gemm.
  const Machine here = machine();
  const double flops_of_half = std::pow(static_cast<double>(deflation_.most_kept), 3) / 2;
  if (here.lanes > 1 && flops_of_half < here.launch_seconds * here.gemm_flops_per_second) {
    return multiply_together(batch, pairs);
  }
  for (Index i = 0; i < batch.halves; ++i) {
    const MergeHalf<T> half = batch.half(deflation_.merges.host(), i);
    multiply_by_gemm(half, pairs, half.merge.first, half.merge.first + half.merge.kept);
  }
}

template <class T>
void VectorMerger<T>::merge_root(const SecularPairs& pairs, Index first_root, Index end_root) const {
  for (const Index side : {0, 1}) {
    const HalfBatch<T> batch = own_halves(0, side, side + 1);
    arrange_columns(batch);
    if (batch.halves > 0) multiply_by_gemm(batch.half(deflation_.merges.host(), 0), pairs, first_root, end_root);
  }
}

template <class T>
HalfBatch<T> VectorMerger<T>::own_halves(int level, Index first, Index end) const {
  const auto is_foreign = [&](Index part) {
    return vectors_.before(tree_.start(level + 1, part)) == vectors_.before(tree_.start(level + 1, part + 1));
  };
  while (first < end && is_foreign(first)) ++first;
  while (first < end && is_foreign(end - 1)) --end;
  return {tree_, level, first, end - first, vectors_, gathered_.view.data(), tree_.largest_node(level)};
}

template <class T>
void VectorMerger<T>::arrange_columns(const HalfBatch<T>& batch) const {
  const Merge* const merges = deflation_.merges.host();
  Index rows = 0;
  Index rotations = 0;
  Index supported = 0;
  Index moves = 0;
  for (Index i = 0; i < batch.halves; ++i) {
    const MergeHalf<T> half = batch.half(merges, i);
    rows = larger(rows, half.rows);
    rotations = larger(rotations, half.merge.rotations);
    supported = larger(supported, half.merge.supported[half.side]);
    moves = larger(moves, half.merge.moves);
  }
  if (rotations > 0) {
    const Index height = chunk_height<T>(rows);
    const Index chunks = divide_up(rows, height);
    describe_launch([&] {
      return work_on_halves(batch, merges, rotations, 6, [](const auto& part) { return part.merge.rotations; });
    });
    for_each_on_lanes<T>(
        "twill::eigen::rotate_columns", batch.halves * chunks,
        RotateColumns<T>{batch, deflation_.merges.device(), deflation_.rotations.device(), height, chunks});
  }
  const Index height = larger(Machine::run_length, Index{4} * machine().lanes);
  const Index chunks = divide_up(rows, height);
  for (const bool gathers : {true, false}) {
    const Index groups = divide_up(gathers ? supported : moves, merge_group);
    describe_launch([&] {
      return work_on_halves(
          batch, merges, merge_group * divide_up(smaller(height, larger(rows, 1)), machine().lanes), 0,
          [&](const auto& part) { return gathers ? part.merge.supported[part.side] : part.merge.moves; });
    });
    for_each_on_lanes<T>(gathers ? "twill::eigen::gather_columns" : "twill::eigen::move_columns",
                         batch.halves * chunks * groups,
                         CopyMergeColumns<T>{batch,
                                             deflation_.merges.device(),
                                             {deflation_.supports[0].device(), deflation_.supports[1].device()},
                                             deflation_.columns.device(),
                                             gathers ? nullptr : deflation_.moves.device(),
                                             height,
                                             chunks,
                                             groups});
  }
}

template <class T>
void VectorMerger<T>::multiply_together(const HalfBatch<T>& batch, const SecularPairs& pairs) const {
  const Index lanes = machine().lanes;
  const Index root_chunks = divide_up(deflation_.most_kept, lanes);
  const Index row_groups = divide_up(tree_.largest_node(batch.level + 1), merge_group);
  describe_launch([&] {
    return work_on_halves(batch, deflation_.merges.host(), merge_group, 2 * static_cast<double>(deflation_.most_kept),
                          [](const auto& part) { return part.merge.kept; });
  });
  for_each_on_lanes<T>("twill::eigen::small_merges", batch.halves * root_chunks * row_groups,
                       MultiplySmallMerges<T>{batch,
                                              deflation_.merges.device(),
                                              {deflation_.supports[0].device(), deflation_.supports[1].device()},
                                              pairs,
                                              lanes,
                                              root_chunks,
                                              row_groups});
}

template <class T>
void VectorMerger<T>::multiply_by_gemm(const MergeHalf<T>& half, const SecularPairs& pairs, Index first_root,
                                       Index end_root) const {
  const Index depth = half.merge.supported[half.side];
  const LocalMatrix<T> rows = row_range(vectors_.local, half.first_row, half.rows);
  const LocalMatrix<T> gathered(half.gathered, half.rows, depth);
  const Index* support = deflation_.supports[half.side].device() + half.merge.first;
  for (Index root = first_root; root < end_root;) {
    const Index width = divide_up(end_root - root, divide_up(end_root - root, row_count(tile_.view)));
    const LocalMatrix<T> tile(tile_.view.data(), width, depth);
    describe_launch([&] {
      return LaunchWork{static_cast<double>(depth * smaller(width, machine().lanes)),
                        static_cast<double>(tile.size() * sizeof(T))};
    });
    for_each_on_lanes<T>("twill::eigen::secular_tile", depth, SecularTile<T>{tile, pairs, support, root});
    local_gemm<T>(1, gathered, {}, tile, {true}, 0, column_range(rows, root, width));
    root += width;
  }
}

template class VectorMerger<float>;
template class VectorMerger<double>;

}  // namespace twill::detail::eigen
