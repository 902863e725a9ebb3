#pragma once

#include <mpi.h>

#include <memory>

namespace twill {

namespace detail {
struct CommunicatorState;
struct CommunicatorAccess;
}  // namespace detail

/// A group of ranks. Copies share one MPI communicator, which is freed with the last of them.
///
/// Every rank must start the same operations on it in the same order. One thread at a time may use a communicator and
/// those split from it.
class Communicator {
 public:
  /// Collective. Duplicates `communicator`, so that Twill's messages never meet the caller's.
  explicit Communicator(MPI_Comm communicator);

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Collective. Ranks of equal `color` (0 or more) form a group, ordered by `key` and then by their rank here.
  Communicator split(int color, int key = 0) const;

  /// Collective. Groups the ranks that share a node.
  Communicator split_by_node() const;

  /// Collective. Returns when every rank has called it and finished its kernels.
  void barrier() const;

  /// For MPI's own collectives. Duplicate it before sending point-to-point messages, and do not free it.
  MPI_Comm handle() const;

 private:
  friend struct detail::CommunicatorAccess;
  explicit Communicator(std::shared_ptr<detail::CommunicatorState> state);

  std::shared_ptr<detail::CommunicatorState> state_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace twill
