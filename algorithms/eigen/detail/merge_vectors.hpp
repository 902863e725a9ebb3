#pragma once

#include <twill/algorithms/eigen/detail/merge_kernels.hpp>

namespace twill::detail::eigen {

/// Turns the vectors of each merge's two halves into those of the whole. Each rank works on its own rows, without
/// messages.
template <class T>
class VectorMerger {
 public:
  VectorMerger(const MergeTree& tree, const Deflation& deflation, const VectorRows<T>& vectors, Workspace& pool);

  /// All the merges of a level below the root.
  void merge_level(int level, const SecularPairs& pairs) const;

  /// Of the kept columns it computes only [first_root, end_root), and leaves the others unspecified.
  void merge_root(const SecularPairs& pairs, Index first_root, Index end_root) const;

 private:
  /// Those of the halves [first, end) in which this rank has rows.
  HalfBatch<T> own_halves(int level, Index first, Index end) const;
  void arrange_columns(const HalfBatch<T>& batch) const;
  void multiply_together(const HalfBatch<T>& batch, const SecularPairs& pairs) const;
  void multiply_by_gemm(const MergeHalf<T>& half, const SecularPairs& pairs, Index first_root, Index end_root) const;

  MergeTree tree_;
  const Deflation& deflation_;
  VectorRows<T> vectors_;
  BorrowedMatrix<T> gathered_;
  BorrowedMatrix<T> tile_;
};

}  // namespace twill::detail::eigen
