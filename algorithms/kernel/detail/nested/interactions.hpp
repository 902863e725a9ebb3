#pragma once

#include <twill/algorithms/hierarchical/hierarchical_options.hpp>
#include <twill/algorithms/kernel/detail/nested/couplings.hpp>

namespace twill::detail::kernel {

/// The blocks of this rank's rows, between points or nodes on each side. A vector of sources has the values of its
/// BasisTree, and then those of other ranks that the blocks need, the ghosts.
template <class T>
class Interactions {
 public:
  /// Collective.
  Interactions(const Communicator& communicator, const Accuracy<T>& accuracy, const BasisTree<T>& targets,
               const BasisTree<T>& sources);

  Index source_values() const { return own_values_ + (ghosts_ ? ghosts_->arriving() : 0); }

  /// Collective. Fetches the ghosts of up to columns_at_once columns of x, and adds the blocks' products to y.
  void add(const LocalMatrix<T>& x, const LocalMatrix<T>& y) const;

  /// This rank's counts of blocks and entries.
  const Compression& counts() const { return counts_; }

 private:
  void find_ghosts(const Communicator& communicator, const BasisTree<T>& sources, const Array<const Cell>& cells,
                   const Array<const int>& is_used);

  KernelEntries<T> entries_;
  Couplings<T> couplings_;
  Array<const Group<T>> targets_;
  PointSet<T> target_places_;
  Array<const Group<T>> sources_;
  PointSet<T> source_places_;
  /// For each group of targets, the groups of sources whose entries it makes anew.
  Array<const Index> starts_;
  Array<const int> partners_;
  Index own_values_;
  std::optional<Exchange> ghosts_;
  Compression counts_;
};

}  // namespace twill::detail::kernel
