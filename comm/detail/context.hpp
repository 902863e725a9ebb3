#pragma once

#include <memory>
#include <twill/core/workspace.hpp>
#include <vector>

namespace twill::detail {

class Operation;

/// What a communicator shares with all that are split from it.
struct Context {
  /// Unfinished operations. Waiting for any of them advances all, or a ring could stall on a rank that waits elsewhere.
  std::vector<std::shared_ptr<Operation>> active;
  /// Its users wait for the device before they write to it, so a block may be returned while it is being uploaded.
  Workspace host_staging{"twill::comm::staging", Workspace::Memory::pinned_host};
  Workspace device_staging{"twill::comm::packing"};
  /// For the layer above, which keeps its workspace here.
  std::shared_ptr<void> attachment;
  /// MPI counts in int, so longer messages are split. Tests lower it.
  std::size_t message_limit = std::size_t{1} << 30U;
};

/// When its last communicator goes, a context with unfinished operations becomes an orphan, and lasts until they
/// finish.
std::shared_ptr<Context> new_context();

/// Advances the context's operations, and those of orphans.
void advance_all(Context& context);

/// Waits for the operations of all contexts. No other thread may use Twill meanwhile.
void finish_dropped_operations();

}  // namespace twill::detail
