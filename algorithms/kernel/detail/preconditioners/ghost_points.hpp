#pragma once

#include <twill/algorithms/kernel/detail/preconditioners/neighbours.hpp>

namespace twill::detail::kernel {

/// Collective. Returns the plan that brings the ghosts: the listed points that other ranks own. The lists then count
/// among this rank's points, followed by the ghosts.
Exchange localize(const NeighbourLists& lists, const Communicator& communicator, const std::vector<Index>& cuts);

}  // namespace twill::detail::kernel
