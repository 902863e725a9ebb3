#pragma once

#include <algorithm>
#include <cstddef>
#include <twill/core/types.hpp>

// All that algorithms may know about the machine that they run on.
namespace twill::detail {

/// Kernels really run on a device, and return before they finish.
inline constexpr bool on_gpu =
    !static_cast<bool>(Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible);

/// A CPU build that keeps a GPU's rules, so that tests meet a GPU's failures.
inline constexpr bool imitates_gpu = TWILL_DETAIL_GPU_SHAPE != 0;

inline constexpr bool gpu_shaped = on_gpu || imitates_gpu;

/// Whether memory of this space must be copied before the host reads it.
template <class Space>
inline constexpr bool is_device_space = !Kokkos::SpaceAccessibility<Kokkos::HostSpace, Space>::accessible ||
                                        (gpu_shaped && std::is_same_v<Space, MemorySpace>);

/// The sizes of the pieces that work is cut into.
struct Tiles {
  static constexpr std::size_t scratch_bytes = gpu_shaped ? 40 * 1024 : 512 * 1024;
  static constexpr Index entrywise_rows = gpu_shaped ? 256 : 2048;
  static constexpr Index entrywise_columns = 8;
  static constexpr Index transpose = 32;
  /// Width of the panels of a multiply.
  static constexpr Index panel = gpu_shaped ? 512 : 256;
  /// The rows of a symmetric product that one work item takes; 0 for all.
  static constexpr Index product_rows = on_gpu ? 512 : imitates_gpu ? 48 : 0;
  /// Columns whose sums fit in registers at once.
  static constexpr int columns_in_registers = gpu_shaped || TWILL_DETAIL_PACK_BYTES == 64 ? 8 : 4;
  /// A worker's share of all caches. Within it, rewriting a matrix costs little more than reading it.
  static constexpr Index cache_bytes = (on_gpu ? 256 : imitates_gpu ? 32 : 3072) * Index{1024};
};

using TeamPolicy = Kokkos::TeamPolicy<ExecutionSpace>;
using Team = TeamPolicy::member_type;

template <class T>
using ScratchMatrix =
    Kokkos::View<T**, Kokkos::LayoutLeft, ExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged>;

using RangePolicy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>;

/// A team per tile, with `ScratchBytes` of level-0 scratch: eight warps on a GPU, one thread on a CPU.
template <std::size_t ScratchBytes = 0>
TeamPolicy team_per_tile(Index tiles) {
  static_assert(ScratchBytes <= Tiles::scratch_bytes, "a tile must fit in a team's scratch memory");
  const int threads = on_gpu ? 8 : imitates_gpu ? std::min(3, static_cast<int>(ExecutionSpace().concurrency())) : 1;
  TeamPolicy policy(static_cast<int>(tiles), threads, on_gpu ? 32 : 1);
  if (ScratchBytes > 0) policy.set_scratch_size(0, Kokkos::PerTeam(ScratchBytes));
  return policy;
}

}  // namespace twill::detail
