#pragma once

#include <twill/algorithms/data/detail/distributed_view.hpp>
#include <twill/algorithms/eigen/detail/bulge_chase.hpp>

// The second stage's reflectors are too short for gemm. Those of a few neighbouring sweeps at one step span b + 3 rows,
// and their product is I − Y·Vᴴ. A lane applies it to a strip of whole vectors, with Vᴴ·Z in its registers. Such blocks
// may be applied step by step from the top, and within a step from the last sweep back. Ranks exchange only the
// reflectors.
namespace twill::detail::eigen {

/// The entries that apply_sweeps borrows for this rank's share of `count` vectors.
template <class T>
Index room_for_sweeps(const SweepReflectors<T>& reflectors, Index count);

/// Collective. vectors ← Q·vectors, for the Q of chase_bulges.
template <class T>
void apply_sweeps(const Communicator& ranks, const SweepReflectors<T>& reflectors, const DistributedView<T>& vectors,
                  Workspace& pool);

}  // namespace twill::detail::eigen
