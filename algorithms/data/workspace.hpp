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

}  // namespace detail
}  // namespace twill
