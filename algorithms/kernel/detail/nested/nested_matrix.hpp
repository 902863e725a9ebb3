#pragma once

#include <twill/algorithms/kernel/detail/nested/interactions.hpp>

// A kernel matrix with nested bases (H²), applied as in the fast multipole method. The points lie in a tree of cells.
// Seen from a width away or more, a cell's points act as a few weighted nodes do, and the field in it follows from its
// values at those nodes. A parent's nodes stand for its children's in the same way, which is the nesting. So a product
// gathers weights up the tree, applies the kernel between the nodes of cells that are apart and between the points of
// leaves that touch, and spreads the fields down again. Work and memory grow as the points do.
//
// Each rank has the tree of its own stretch of the curve, and of other ranks only the cells that its own meet: whole
// ones from afar, and leaves along its boundary.
namespace twill::detail::kernel {

/// The most points in a leaf that makes a product cheapest.
Index nested_leaf_size(int axes, double tolerance, bool is_functor);

/// H ≈ K, for vectors on the stretches' rows. It is not empty, and every call is collective.
template <class T>
class NestedMatrix {
 public:
  /// A symmetric one has no targets. `allowed` is as in Accuracy.
  NestedMatrix(const KernelEntries<T>& entries, const Stretch<T>* targets, const Stretch<T>& sources, Index leaf_size,
               double allowed);

  void operator()(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) const;

  /// The caller fills in the tolerance, the error and the time of the order.
  const Compression& survey() const { return survey_; }

 private:
  void take_survey(const Communicator& ranks, double all_entries);

  std::shared_ptr<const BasisTree<T>> sources_;
  std::shared_ptr<const BasisTree<T>> targets_;
  std::shared_ptr<const Interactions<T>> interactions_;
  Compression survey_;
  mutable GrowingBuffer<T> weights_;
  mutable GrowingBuffer<T> fields_;
  mutable GrowingBuffer<T> series_;
};

}  // namespace twill::detail::kernel
