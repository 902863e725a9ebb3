#pragma once

#include <Kokkos_Timer.hpp>
#include <optional>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/traffic.hpp>
#include <twill/core/detail/profile.hpp>

namespace twill::detail {

/// What this process sent in the work that it timed last, without the timing's own messages.
inline Traffic last_timed_traffic;

/// While it is set, timed work is profiled too, and leaves its counts there.
inline std::optional<ProfileCounts>* counts_of_timed_work = nullptr;

}  // namespace twill::detail

namespace twill::perf {

/// Collective. Times `work` from a fence and barrier to the last rank's fence, and counts its messages for the study.
template <class Work>
double time_together(const Communicator& communicator, const Work& work) {
  Kokkos::fence();
  communicator.barrier();
  const Traffic before = traffic();
  std::optional<detail::Profile> profile;
  if (detail::counts_of_timed_work != nullptr) profile.emplace();
  const Kokkos::Timer timer;
  work();
  if (profile) *detail::counts_of_timed_work = profile->counts();
  profile.reset();
  Kokkos::fence();
  detail::last_timed_traffic = traffic() - before;
  return detail::all_reduce_value(communicator, timer.seconds(), Reduction::max);
}

}  // namespace twill::perf
