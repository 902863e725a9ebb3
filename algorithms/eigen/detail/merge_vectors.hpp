#pragma once

#include <twill/algorithms/eigen/detail/secular.hpp>

namespace twill::detail {

/// Turns the vectors of a merge's two halves into those of the whole. Each rank works on its own rows, without
/// messages.
template <class T>
class VectorMerger {
 public:
  VectorMerger(const VectorRows<T>& vectors, Pool& pool);

  /// Of the kept columns it computes only [first_root, end_root), and leaves the others unspecified.
  void merge(const Deflation& deflation, const Merge& merge, const SecularPairs& pairs, Index first_root,
             Index end_root) const;

 private:
  VectorRows<T> vectors_;
  LeasedMatrix<T> gathered_;
  LeasedMatrix<T> tile_;
};

}  // namespace twill::detail
