#pragma once

#include <twill/algorithms/data/distribution.hpp>
#include <twill/comm/decomposition.hpp>
#include <twill/core/detail/cuts.hpp>
#include <twill/core/detail/shapes.hpp>

// What a Distribution is inside: ranges are the blocks of a tensor with one axis.
namespace twill::detail {

class TensorBlocks {
 public:
  /// An axis that is not cut joins the one before it, so that equal layouts compare equal.
  explicit TensorBlocks(const std::vector<Cuts>& axes);

  struct Range {
    Index first;
    Index count;
    /// Of the axis, in the whole tensor.
    Index stride;
  };

  /// A stretch of rows that lie together on one rank.
  struct Run {
    int owner;
    Index end;
  };

  Index size() const { return size_; }
  std::vector<Range> block_of(int rank) const;
  Index local_size(int rank) const;
  Index largest_local_size() const { return largest_local_size_; }
  bool has_empty_block() const { return has_empty_block_; }
  Run run_at(Index row) const;

  /// Of as many ranks: whether each has the same rows in both.
  bool operator==(const TensorBlocks& other) const;

 private:
  std::vector<Cuts> axes_;
  Index size_ = 1;
  Index largest_local_size_ = 1;
  bool has_empty_block_ = false;
};

/// How many of a block's rows lie before a global one.
Index count_below(const std::vector<TensorBlocks::Range>& block, Index row);

/// Local. The cuts of all three axes. Throws an Error, which starts with `call`, unless the blocks form a grid that the
/// ranks fill in C order.
std::vector<Cuts> grid_cuts(const char* call, const DomainDecomposition& decomposition);

/// Collective. The blocks of Distribution::tensor, for a valid shape and grid of up to three axes.
DomainDecomposition blocks_of_tensor(const Communicator& communicator, const std::vector<Index>& shape,
                                     const std::vector<int>& grid);

struct DistributionState {
  Communicator communicator;
  TensorBlocks blocks;
  Index local_size;
};

struct DistributionAccess {
  /// Local, and unchecked.
  static Distribution make(const Communicator& communicator, const std::vector<Cuts>& axes);
  static const TensorBlocks& blocks(const Distribution& distribution) { return distribution.state_->blocks; }
};

}  // namespace twill::detail
