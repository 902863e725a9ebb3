#pragma once

#include <memory>
#include <twill/comm/communicator.hpp>
#include <twill/core/detail/pool.hpp>
#include <vector>

namespace twill::detail {

class Operation;

/// What a communicator shares with all that are split from it.
struct Family {
  /// Unfinished operations. Waiting for any of them advances all, or a ring could stall on a rank that waits elsewhere.
  std::vector<std::shared_ptr<Operation>> active;
  Pool host_staging{"twill::comm::staging", Pool::Kind::pinned_host};
  Pool device_staging{"twill::comm::packing"};
  /// One-shot calls borrow from it, since first touching new memory costs a small multiply several percent.
  Pool workspace{"twill::workspace"};
  /// MPI counts in int, so longer messages are split. Tests lower it.
  std::size_t message_limit = std::size_t{1} << 30U;
};

/// The most that a family's workspace keeps between calls.
inline constexpr std::size_t idle_workspace_bytes = std::size_t{32} << 20U;

struct CommunicatorState {
  /// Takes ownership of `owned`.
  CommunicatorState(MPI_Comm owned, std::shared_ptr<Family> shared);
  ~CommunicatorState();
  CommunicatorState(const CommunicatorState&) = delete;
  CommunicatorState& operator=(const CommunicatorState&) = delete;

  MPI_Comm handle;
  std::shared_ptr<Family> family;
  int next_tag = 0;
};

struct CommunicatorAccess {
  static CommunicatorState& state(const Communicator& communicator) { return *communicator.state_; }
  static Family& family(const Communicator& communicator) { return *communicator.state_->family; }

  /// Communicator::split without its check.
  static Communicator split(const Communicator& communicator, int color, int key);
};

/// The rank in `to` of each rank of `from`, or -1 where it has none.
std::vector<int> translate_ranks(const Communicator& from, const Communicator& to);

/// In any order.
bool same_processes(const Communicator& a, const Communicator& b);

}  // namespace twill::detail
