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

void detail::stop_trimming_workspaces(const Communicator& communicator) {
  workspaces_of(communicator).idle_bytes = SIZE_MAX;
}

std::size_t detail::limit_workspaces(const Communicator& communicator, std::size_t bytes) {
  SharedWorkspaces& both = workspaces_of(communicator);
  Context& context = CommunicatorAccess::context(communicator);
  const auto pools = {&both.device, &both.host, &context.host_staging, &context.device_staging};
  std::size_t held = 0;
  for (const Workspace* pool : pools) held += pool->held_bytes();
  if (held <= bytes) return held;
  for (Workspace* pool : pools) pool->shrink_to(0);
  return 0;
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
