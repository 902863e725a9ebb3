#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/core/workspace.hpp>

namespace twill {

/// Local. The workspace that one-shot calls share, on a communicator and all that are split from it. It lasts as long
/// as they do. Touching new memory costs a small call several percent, which borrowing from here avoids.
Workspace& shared_workspace(const Communicator& communicator);

/// Local. Frees what it holds beyond 32 MiB, as Twill's own calls do when they end.
void trim_shared_workspace(const Communicator& communicator);

namespace detail {

struct WorkspacePair;

/// The same, with pinned host memory beside it.
WorkspacePair shared_workspaces(const Communicator& communicator);

/// Local. Sets how much each of the two keeps between calls, in the place of 32 MiB.
void set_idle_workspace(const Communicator& communicator, std::size_t bytes);

/// Local. Frees memory until the two and the buffers for messages hold at most so much together, and returns what they
/// hold then.
std::size_t shrink_all_workspaces(const Communicator& communicator, std::size_t bytes);

}  // namespace detail
}  // namespace twill
