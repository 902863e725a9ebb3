#pragma once

#include <twill/algorithms/eigen/detail/secular.hpp>
#include <twill/core/lanes.hpp>

// The kernels that take all the merges of a level at once. The rows of each half of a merge are worked on apart, since
// most columns have entries in only one.
namespace twill::detail::eigen {

/// The columns, or rows, that an item takes together.
inline constexpr int merge_group = 8;

/// This rank's rows of one half.
template <class T>
struct MergeHalf {
  const Merge& merge;
  int side;
  Index first_row;
  Index rows;
  /// The kept columns that have entries here, one after another.
  T* gathered;
};

/// Consecutive halves of a level's merges.
template <class T>
struct HalfBatch {
  MergeTree tree;
  int level;
  Index first_half;
  Index halves;
  VectorRows<T> vectors;
  T* room;
  /// The most columns of a merge.
  Index width;

  /// `merges` lie in the memory of whoever asks.
  KOKKOS_INLINE_FUNCTION MergeHalf<T> half(const Merge* merges, Index index) const {
    const Index node = first_half + index;
    const Index first_row = vectors.before(tree.start(level + 1, node));
    return {merges[node / 2], static_cast<int>(node % 2), first_row,
            vectors.before(tree.start(level + 1, node + 1)) - first_row,
            room + (first_row - vectors.before(tree.start(level + 1, first_half))) * width};
  }
};

/// An item is a chunk of a half's rows.
template <class T>
struct RotateColumns {
  HalfBatch<T> batch;
  const Merge* merges;
  const ColumnRotation* rotations;
  Index height;
  Index chunks;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    const MergeHalf<T> half = batch.half(merges, item / chunks);
    const Index first = item % chunks * height;
    if (first >= half.rows) return;
    for (Index turn = half.merge.first; turn < half.merge.first + half.merge.rotations; ++turn) {
      T* kept = &batch.vectors.local(half.first_row + first, rotations[turn].kept);
      T* dropped = &batch.vectors.local(half.first_row + first, rotations[turn].dropped);
      const double cosine = rotations[turn].cosine;
      const double sine = rotations[turn].sine;
      lanes.for_each(smaller(height, half.rows - first), [&](Index i) {
        const double old = kept[i];
        kept[i] = static_cast<T>(cosine * old + sine * dropped[i]);
        dropped[i] = static_cast<T>(cosine * dropped[i] - sine * old);
      });
    }
  }
};

/// Copies out the kept columns or, given `moves`, takes the finished ones out of their way. An item is a chunk of a
/// half's rows in a group of columns.
template <class T>
struct CopyMergeColumns {
  static constexpr bool is_memory_bound = true;
  HalfBatch<T> batch;
  const Merge* merges;
  const Index* supports[2];
  const Index* columns;
  const ColumnMove* moves;
  Index height;
  Index chunks;
  Index groups;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    const MergeHalf<T> half = batch.half(merges, item / chunks / groups);
    const Index first = item % chunks * height;
    if (first >= half.rows) return;
    const Index first_column = item / chunks % groups * merge_group;
    const Index count = moves != nullptr ? half.merge.moves : half.merge.supported[half.side];
    const Index* const support = half.side == 0 ? supports[0] : supports[1];
    for (Index j = first_column; j < smaller(first_column + merge_group, count); ++j) {
      const auto start = [&](Index column) { return &batch.vectors.local(half.first_row + first, column); };
      const Index place = half.merge.first + j;
      const T* const from = start(moves != nullptr ? moves[place].from : columns[support[place]]);
      T* const to = moves != nullptr ? start(moves[place].to) : half.gathered + first + j * half.rows;
      lanes.for_each(smaller(height, half.rows - first), [&](Index i) { to[i] = from[i]; });
    }
  }
};

/// Multiplies the gathered columns by the merge's own eigenvectors, which are never stored. A lane makes those of one
/// root, and an item is a group of a half's rows in a warp's roots.
template <class T>
struct MultiplySmallMerges {
  HalfBatch<T> batch;
  const Merge* merges;
  const Index* supports[2];
  SecularPairs pairs;
  Index roots_each;
  Index root_chunks;
  Index row_groups;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    const MergeHalf<T> half = batch.half(merges, item / row_groups / root_chunks);
    const Index first = item % row_groups * merge_group;
    const Index first_root = item / row_groups % root_chunks * roots_each;
    if (first >= half.rows || first_root >= half.merge.kept) return;
    const auto last = static_cast<int>(smaller(merge_group, half.rows - first)) - 1;
    const Index* const support = (half.side == 0 ? supports[0] : supports[1]) + half.merge.first;
    const Index depth = half.merge.supported[half.side];
    lanes.for_each(smaller(roots_each, half.merge.kept - first_root), [&](Index lane) {
      const Index root = half.merge.first + first_root + lane;
      T sums[merge_group] = {};
      const T* column = half.gathered + first;
      for (Index j = 0; j < depth; ++j, column += half.rows) {
        const auto entry = static_cast<T>(pairs.vector_entry(support[j], root));
        TWILL_UNROLL
        for (int i = 0; i < merge_group; ++i) sums[i] += column[i < last ? i : last] * entry;
      }
      TWILL_UNROLL
      for (int i = 0; i < merge_group; ++i) {
        if (i <= last) batch.vectors.local(half.first_row + first + i, root) = sums[i];
      }
    });
  }
};

/// A tile of one merge's own eigenvectors, transposed. An item is a pole.
template <class T>
struct SecularTile {
  LocalMatrix<T> tile;
  SecularPairs pairs;
  const Index* support;
  Index first_root;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index j) const {
    const Index pole = support[j];
    T* entries = &tile(0, j);
    lanes.for_each(static_cast<Index>(tile.extent(0)),
                   [&](Index i) { entries[i] = static_cast<T>(pairs.vector_entry(pole, first_root + i)); });
  }
};

}  // namespace twill::detail::eigen
