#pragma once

#include <twill/comm/grid.hpp>

// A Grid for each BLACS context, kept with its workspace until the context ends.
namespace twill::detail::scalapack {

/// Collective in the context. Starts Twill if need be, or throws an Error on every rank.
Grid grid_of(int context);

/// Local. Brings all the grids' memory within the limit, from those that were used longest ago.
void limit_kept_memory();

}  // namespace twill::detail::scalapack
