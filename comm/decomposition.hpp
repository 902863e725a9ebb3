#pragma once

#include <memory>
#include <twill/comm/communicator.hpp>
#include <twill/core/types.hpp>
#include <vector>

namespace twill {

namespace detail {
struct DecompositionState;
}

/// A box of points with 1, 2 or 3 axes, of which each rank owns one block. A block may be empty. It cannot change, and
/// copies share it.
class DomainDecomposition {
 public:
  /// Collective. Axis i is cut into grid[i] ranges whose lengths differ by at most 1, and the ranks fill the grid in C
  /// order, as for MPI_Cart_create. Without a grid, it takes the one with the smallest cuts.
  DomainDecomposition(const Communicator& communicator, const std::vector<Index>& shape,
                      const std::vector<int>& grid = {});

  /// Collective. The caller's own: this rank has count[i] points from first[i] on. The blocks must cover the box
  /// without overlap, but need not form a grid or be in any order.
  static DomainDecomposition from_block(const Communicator& communicator, const std::vector<Index>& shape,
                                        const std::vector<Index>& first, const std::vector<Index>& count);

  const Communicator& communicator() const;
  const std::vector<Index>& shape() const;

  /// Empty for from_block.
  const std::vector<int>& grid() const;

  /// This rank's block.
  Index first(int axis) const;
  Index count(int axis) const;

 private:
  friend struct detail::DecompositionState;
  explicit DomainDecomposition(std::shared_ptr<const detail::DecompositionState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::DecompositionState> state_;
};

}  // namespace twill
