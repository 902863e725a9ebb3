#pragma once

#include <twill/algorithms/data/detail/neighbours.hpp>

namespace twill::detail {

/// Collective. Returns the plan that brings the ghosts: the listed points that other ranks own. The lists then count
/// among this rank's points, followed by the ghosts.
Exchange localize(const NeighbourLists& lists, const Communicator& communicator, const std::vector<Index>& cuts);

}  // namespace twill::detail
