#pragma once

#include <algorithm>
#include <twill/core/detail/limits.hpp>
#include <twill/core/detail/profile.hpp>
#include <twill/core/machine.hpp>

// The library's only way to an execution space and its policies.
namespace twill::detail {

/// Throws an Error where a launch would abort or go wrong: before Kokkos starts, after it ends, and with Kokkos 3
/// inside the application's own OpenMP region.
void require_usable_kokkos();

template <class Space = ExecutionSpace>
Space execution_space() {
  require_usable_kokkos();
  return Space();
}

/// Without this hint, CUDA and HIP pass a functor above 512 bytes through one constant buffer, and so wait for the
/// last such launch to end.
using AsKernelArgument = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

template <class Space>
using RangePolicy = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, AsKernelArgument>;

/// For a reduction or a scan. Loops go through for_each_index.
inline RangePolicy<ExecutionSpace> indices_below(Index count) {
  describe_launch([&] { return plain_work(count, LaunchUnit::lane); });
  return {execution_space(), 0, count};
}

template <class Space, class Body>
void for_each_index_on(const char* label, Index count, const Body& body) {
  const LaunchScope scope(count, LaunchUnit::lane);
  for (Index first = 0, end = 0; first < count; first = end) {
    end = first + std::min(count - first, limits().range_items);
    Kokkos::parallel_for(label, RangePolicy<Space>(execution_space<Space>(), first, end), body);
  }
}

/// Whether a body has `static constexpr bool is_memory_bound = true`.
template <class Body, class = void>
inline constexpr bool bounded_by_memory = false;

template <class Body>
inline constexpr bool bounded_by_memory<Body, std::enable_if_t<Body::is_memory_bound>> = true;

/// Four teams fill half of a multiprocessor, which hides the memory's delay. The compiler then keeps to 64 registers.
template <class Body>
using BoundsFor = std::conditional_t<on_gpu && bounded_by_memory<Body>, Kokkos::LaunchBounds<Machine::team_width, 4>,
                                     Kokkos::LaunchBounds<>>;

template <class Body, class Schedule = Kokkos::Static>
using TeamPolicyFor = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Schedule>, AsKernelArgument, BoundsFor<Body>>;
using TeamPolicy = TeamPolicyFor<void>;
using Team = TeamPolicy::member_type;

/// Throws an Error unless one launch can have so many teams, each with so much scratch memory.
void check_teams(Index tiles, std::size_t scratch_bytes);

template <class Policy = TeamPolicy>
Policy team_per_tile(Index tiles, std::size_t scratch_bytes = 0) {
  check_teams(tiles, scratch_bytes);
  const ExecutionSpace space = execution_space();
  // A thread must be a whole warp, since its lanes wait for each other. SYCL's compiler picks a width for each kernel,
  // to which Kokkos narrows this one.
  static const int lanes = on_gpu ? Policy::vector_length_max() : 1;
  Policy policy(space, static_cast<int>(tiles), gpu_shaped ? machine().warps_per_team : 1, lanes);
  if (scratch_bytes > 0) policy.set_scratch_size(scratch_level, Kokkos::PerTeam(static_cast<int>(scratch_bytes)));
  return policy;
}

}  // namespace twill::detail
