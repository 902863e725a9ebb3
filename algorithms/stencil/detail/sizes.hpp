#pragma once

#include <twill/core/detail/machine_description.hpp>
#include <twill/core/machine.hpp>

// The sizes that Jacobi's tiles derive from the machine.
namespace twill::detail::stencil {

/// Each sweep of a pass needs up to 10 KiB of scratch memory, and beyond 12 the margins cost more than the passes save.
inline constexpr Index fitting_sweeps = smaller(12, Machine::scratch_bytes / 1024 / 10);

/// The sweeps in one pass over memory.
inline Index default_sweeps() {
  return tuned(MachineKey::jacobi_sweeps, fitting_sweeps);
}

/// The most rows that a tile writes. More sweeps have wider margins, which need a taller tile.
inline Index tile_rows() {
  return tuned(MachineKey::jacobi_tile_rows, lowered_for_tests(fitting_sweeps > 4 ? 256 : 64, 16));
}

/// The most columns that it loads: one for each lane of a wide team, and else what keeps a step in the first cache.
inline Index tile_columns() {
  return tuned(MachineKey::jacobi_tile_columns,
               lowered_for_tests(Machine::team_width > 1 ? Machine::team_width : 288, 48));
}

}  // namespace twill::detail::stencil
