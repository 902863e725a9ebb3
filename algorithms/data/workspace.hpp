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

/// Local. Calls no longer trim the two, and the caller uses `limit_workspaces` instead.
void stop_trimming_workspaces(const Communicator& communicator);

/// Local. Empties the two and the buffers for messages if they hold more than this together, and returns what they hold
/// then. Freeing only a part could keep the blocks of calls long past, and drop those of the next.
std::size_t limit_workspaces(const Communicator& communicator, std::size_t bytes);

}  // namespace detail
}  // namespace twill
