#include <twill/algorithms/data/workspace.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/core/detail/mirrored.hpp>

namespace twill {

namespace {

struct SharedWorkspaces {
  Workspace device;
  Workspace host{"twill::workspace", Workspace::Memory::pinned_host};
  std::size_t idle_bytes = std::size_t{32} << 20U;
};

SharedWorkspaces& workspaces_of(const Communicator& communicator) {
  std::shared_ptr<void>& kept = detail::CommunicatorAccess::context(communicator).attachment;
  if (!kept) kept = std::make_shared<SharedWorkspaces>();
  return *static_cast<SharedWorkspaces*>(kept.get());
}

}  // namespace

detail::WorkspacePair detail::shared_workspaces(const Communicator& communicator) {
  SharedWorkspaces& both = workspaces_of(communicator);
  return {both.device, both.host};
}

void detail::set_idle_workspace(const Communicator& communicator, std::size_t bytes) {
  workspaces_of(communicator).idle_bytes = bytes;
}

std::size_t detail::shrink_all_workspaces(const Communicator& communicator, std::size_t bytes) {
  SharedWorkspaces& both = workspaces_of(communicator);
  Context& context = CommunicatorAccess::context(communicator);
  std::size_t held = 0;
  for (Workspace* pool : {&both.host, &context.host_staging, &context.device_staging, &both.device}) {
    pool->shrink_to(bytes - std::min(held, bytes));
    held += pool->held_bytes();
  }
  return held;
}

Workspace& shared_workspace(const Communicator& communicator) {
  return workspaces_of(communicator).device;
}

void trim_shared_workspace(const Communicator& communicator) {
  SharedWorkspaces& both = workspaces_of(communicator);
  both.device.shrink_to(both.idle_bytes);
  both.host.shrink_to(both.idle_bytes);
}

}  // namespace twill
