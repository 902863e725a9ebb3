#pragma once

#include <Kokkos_Timer.hpp>
#include <twill/comm/detail/host_values.hpp>

namespace twill::perf {

/// Collective. Seconds from a fence and barrier to the last rank's fence.
template <class Work>
double time_together(const Communicator& communicator, const Work& work) {
  Kokkos::fence();
  communicator.barrier();
  const Kokkos::Timer timer;
  work();
  Kokkos::fence();
  return detail::all_reduce_value(communicator, timer.seconds(), Reduction::max);
}

}  // namespace twill::perf
