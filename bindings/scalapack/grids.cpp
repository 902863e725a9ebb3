#include <algorithm>
#include <list>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/bindings/scalapack/blacs.hpp>
#include <twill/bindings/scalapack/grids.hpp>
#include <twill/bindings/scalapack/routine.hpp>
#include <twill/bindings/scalapack/settings.hpp>
#include <twill/comm/detail/guest.hpp>

namespace twill::detail::scalapack {
namespace {

struct KeptGrid {
  int context;
  /// BLACS makes it when asked for the communicator, and would never free it.
  int system_handle;
  Grid grid;
  bool has_started = false;
};

/// The last one used comes first.
std::list<KeptGrid>& kept_grids() {
  static auto& grids = *[] {
    at_guest_end([] { kept_grids().clear(); });
    return new std::list<KeptGrid>;
  }();
  return grids;
}

std::list<KeptGrid>::iterator find_kept(int context) {
  return std::find_if(kept_grids().begin(), kept_grids().end(),
                      [&](const KeptGrid& kept) { return kept.context == context; });
}

KeptGrid new_grid(int context) {
  constexpr int ask_for_communicator = 10;
  int handle = 0;
  Cblacs_get(context, ask_for_communicator, &handle);
  const GridPlace place(context);
  const Communicator ranks = Communicator(Cblacs2sys_handle(handle)).split(0, place.row * place.columns + place.column);
  stop_trimming_workspaces(ranks);
  return {context, handle, Grid(ranks, place.rows, place.columns)};
}

/// BLACS gives a context's number to the next grid.
void forget_grid(int context) {
  const auto kept = find_kept(context);
  if (kept == kept_grids().end()) return;
  Cfree_blacs_system_handle(kept->system_handle);
  const GuestVisit visit;
  kept_grids().erase(kept);
}

}  // namespace

Grid grid_of(int context) {
  std::list<KeptGrid>& grids = kept_grids();
  const auto found = find_kept(context);
  if (found == grids.end()) {
    grids.push_front(new_grid(context));
  } else {
    grids.splice(grids.begin(), grids, found);
  }
  KeptGrid& kept = grids.front();
  if (!kept.has_started) start_as_guest(kept.grid.communicator());
  kept.has_started = true;
  return kept.grid;
}

void limit_kept_memory() {
  std::size_t room = settings().kept_bytes;
  for (const KeptGrid& kept : kept_grids()) room -= limit_workspaces(kept.grid.communicator(), room);
}

extern "C" void Cblacs_gridexit(int context) {
  static const auto original = reinterpret_cast<void (*)(int)>(next_definition("Cblacs_gridexit"));
  forget_grid(context);
  original(context);
}

extern "C" void blacs_gridexit_(const int* context) {
  static const auto original = reinterpret_cast<void (*)(const int*)>(next_definition("blacs_gridexit_"));
  forget_grid(*context);
  original(context);
}

}  // namespace twill::detail::scalapack
