#include <twill/algorithms/data/workspace.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/core/detail/mirrored.hpp>

namespace twill {

namespace {

struct SharedWorkspaces {
  Workspace device;
  Workspace host{"twill::workspace", Workspace::Memory::pinned_host};
};

constexpr std::size_t idle_workspace_bytes = std::size_t{32} << 20U;

}  // namespace

detail::WorkspacePair detail::shared_workspaces(const Communicator& communicator) {
  std::shared_ptr<void>& kept = CommunicatorAccess::context(communicator).attachment;
  if (!kept) kept = std::make_shared<SharedWorkspaces>();
  auto* const both = static_cast<SharedWorkspaces*>(kept.get());
  return {both->device, both->host};
}

Workspace& shared_workspace(const Communicator& communicator) {
  return detail::shared_workspaces(communicator).device;
}

void trim_shared_workspace(const Communicator& communicator) {
  const detail::WorkspacePair both = detail::shared_workspaces(communicator);
  both.device.shrink_to(idle_workspace_bytes);
  both.host.shrink_to(idle_workspace_bytes);
}

}  // namespace twill
