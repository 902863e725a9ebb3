#pragma once

#include <twill/algorithms/data/detail/neighbours.hpp>
#include <twill/algorithms/kernel/detail/system.hpp>

namespace twill::detail::kernel {

/// Local. For each list, the last row of the inverse Cholesky factor of the system on its points, in the list's own
/// places. `progress` may be empty, and learns the share of the lists that is done.
template <class T>
Array<const T> local_weights(const KernelSystem<T>& system, const Points<T>& points, const NeighbourLists& lists,
                             const std::function<void(double)>& progress);

}  // namespace twill::detail::kernel
