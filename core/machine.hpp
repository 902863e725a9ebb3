#pragma once

#include <cstddef>
#include <twill/core/detail/backend.hpp>

namespace twill {

/// What a kernel may know about the machine: properties to derive its sizes from. The static ones are fixed by the
/// build, and can size arrays and choose between schedules. machine() gives the others.
///
/// A *team* works on one tile: a thread block on a GPU, and one thread on a CPU. It consists of *warps*, whose *lanes*
/// run in step. A CPU's team is one warp of one lane, which works on whole packs.
struct Machine {
  /// The most lanes in a team, over all its warps. Above 1, each lane is a thread with its own control flow.
  static constexpr int team_width = detail::gpu_shaped ? 256 : 1;
  /// The packs that one lane can keep in registers at full speed.
  static constexpr int registers = TWILL_DETAIL_PACK_BYTES == 64 ? 32 : 16;
  /// The independent packs that a lane must work on to hide an instruction's latency. It is 1 where other warps do so.
  static constexpr int packs_in_flight = detail::gpu_shaped ? 1 : 4;
  /// The consecutive entries that one lane should take. It is 1 where neighbouring lanes must read neighbouring ones.
  static constexpr Index run_length = detail::gpu_shaped ? 1 : 2048;

  /// The most scratch memory that a tile may ask for.
  static constexpr std::size_t scratch_bytes = detail::gpu_shaped ? 40 * 1024 : 640 * 1024;
  /// Lanes that read one bank of it take turns. It is 1 where scratch memory is ordinary, cached memory.
  static constexpr int scratch_banks = detail::gpu_shaped ? 32 : 1;
  static constexpr int cache_line_bytes = detail::gpu_shaped ? 128 : 64;
  /// The inner size from which local_gemm runs at its full rate.
  static constexpr Index gemm_depth = detail::gpu_shaped ? 512 : 256;

  /// Whether prefetch() does anything.
  static constexpr bool prefetches = TWILL_DETAIL_PACK_BYTES > 0;
  /// Whether an atomic addition costs about as much as a store.
  static constexpr bool has_fast_atomics = detail::gpu_shaped;
  /// Whether a launch may return before its kernel has finished, so that the machine idles after the host has waited.
  static constexpr bool is_asynchronous = detail::gpu_shaped;

  /// In a warp, wavefront or sub-group.
  int lanes = 1;
  int warps_per_team = 1;
  /// A GPU's streaming multiprocessors or compute units, or a CPU's threads.
  Index multiprocessors = 1;
  /// The teams that fit at once.
  Index concurrent_teams = 1;
  /// The items to cut work into when each needs a large buffer of its own.
  Index workers = 1;
  /// This rank's share of all caches.
  Index cache_bytes = 0;
  /// The bytes that a launch should work on to repay its cost.
  Index launch_bytes = 0;

  /// The costs from here on are nominal, unless a description of the machine gives them.
  double launch_seconds = 0;
  /// What the machine loses when the host waits for it.
  double wait_seconds = 0;
  /// In double, by a kernel's own arithmetic and by local_gemm.
  double flops_per_second = 0;
  double gemm_flops_per_second = 0;
  double memory_bytes_per_second = 0;
  /// Between the host and the device.
  double link_bytes_per_second = 0;

  /// A launch with fewer busy lanes leaves part of the machine idle: two wide teams for each multiprocessor.
  Index filling_lanes() const { return multiprocessors * (team_width > 1 ? 2 * team_width : 1); }
};

/// The machine that this rank's kernels run on, with whatever the file named by TWILL_MACHINE says in place of what
/// was detected. Kokkos must be running. Throws an Error if that file is bad.
Machine machine();

namespace detail {

/// In a team of the described machine. The build that imitates one runs fewer.
int described_warps(int lanes);

}  // namespace detail
}  // namespace twill
