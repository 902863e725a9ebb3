#pragma once

#include <memory>
#include <twill/comm/communicator.hpp>
#include <twill/comm/detail/context.hpp>
#include <vector>

namespace twill::detail {

/// Between MPI_Init and MPI_Finalize.
bool mpi_is_running();

struct CommunicatorState {
  /// Takes ownership of `owned`.
  CommunicatorState(MPI_Comm owned, std::shared_ptr<Context> shared);

  /// Unfinished operations share it.
  std::shared_ptr<const MPI_Comm> handle;
  std::shared_ptr<Context> context;
  int next_tag = 0;
};

struct CommunicatorAccess {
  static CommunicatorState& state(const Communicator& communicator) { return *communicator.state_; }
  static Context& context(const Communicator& communicator) { return *communicator.state_->context; }

  /// Of this process, and without MPI, which need not be running. On one rank no operation calls it.
  static Communicator alone();

  /// Communicator::split without its check.
  static Communicator split(const Communicator& communicator, int color, int key);
};

/// The rank in `to` of each rank of `from`, or -1 where it has none.
std::vector<int> translate_ranks(const Communicator& from, const Communicator& to);

/// In any order.
bool same_processes(const Communicator& a, const Communicator& b);

}  // namespace twill::detail
