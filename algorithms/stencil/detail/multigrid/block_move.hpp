#pragma once

#include <twill/algorithms/stencil/detail/partition.hpp>
#include <twill/comm/all_to_all.hpp>
#include <twill/core/detail/box_copies.hpp>

namespace twill::detail::stencil {

/// Copies the points of a padded array into one that has the same points on other ranks.
class BlockMove {
 public:
  /// Local.
  BlockMove(const Partition& from, const Partition& to, Index entry_bytes);

  /// Collective. Only ranks that share points exchange messages.
  void run(const void* from, void* to) const;

 private:
  Communicator communicator_;
  AllToAllCounts bytes_;
  BoxCopies pack_;
  BoxCopies unpack_;
  Array<char> outgoing_;
  Array<char> incoming_;
};

}  // namespace twill::detail::stencil
