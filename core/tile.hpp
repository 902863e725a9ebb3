#pragma once

#include <numeric>
#include <twill/core/lanes.hpp>
#include <twill/core/workspace.hpp>

// Kernels in which a team stages a tile of data in scratch memory, and uses it many times.
namespace twill {

/// One team's part of a launch. All of the team's lanes run the code between its loops, and must reach the same loops
/// and barriers, so that code writes to memory only in `once`.
class Tile {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Tile(const detail::Team* team) : team_(team) {}

  KOKKOS_FORCEINLINE_FUNCTION Index index() const { return team_->league_rank(); }

  /// What a launch must ask for, for each call of scratch<T>(count).
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::size_t room_for(Index count) {
    return count * sizeof(T) + Machine::cache_line_bytes;
  }

  /// A new array of the team's scratch memory, which starts on a cache line. Its entries are unspecified.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* scratch(Index count) const {
    return static_cast<T*>(team_->team_scratch(int{detail::scratch_level})
                               .get_shmem_aligned(count * sizeof(T), Machine::cache_line_bytes));
  }

  /// After it, every lane sees what the others wrote before it. No loop ends with one.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team_->team_barrier(); }

  /// Shares out body(i), for i below `count`, among all of the team's lanes.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    if constexpr (detail::gpu_shaped) {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(*team_, count), body);
    } else {
      for (int i = 0; i < count; ++i) body(i);
    }
  }

  /// The same for body(a, b) and body(a, b, c), with the last index the fastest.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count_a, int count_b, const Body& body) const {
    if constexpr (detail::gpu_shaped) {
      for_each(count_a * count_b, [&](int i) { body(i / count_b, i % count_b); });
    } else {
      for (int a = 0; a < count_a; ++a) {
        for (int b = 0; b < count_b; ++b) body(a, b);
      }
    }
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count_a, int count_b, int count_c, const Body& body) const {
    if constexpr (detail::gpu_shaped) {
      for_each(count_a * count_b * count_c,
               [&](int i) { body(i / count_c / count_b, i / count_c % count_b, i % count_c); });
    } else {
      for (int a = 0; a < count_a; ++a) {
        for (int b = 0; b < count_b; ++b) {
          for (int c = 0; c < count_c; ++c) body(a, b, c);
        }
      }
    }
  }

  /// Shares out body(i, sum), which adds to a double. Every lane gets the total.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION double sum(int count, const Body& body) const {
    double total = 0;
    Kokkos::parallel_reduce(Kokkos::TeamVectorRange(*team_, count), body, total);
    return total;
  }

  /// Calls body() on one lane.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    Kokkos::single(Kokkos::PerTeam(*team_), body);
  }

  /// For work that is shared out warp by warp: this warp's number, their count, and its lanes.
  KOKKOS_FORCEINLINE_FUNCTION int warp() const { return team_->team_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION int warps() const { return team_->team_size(); }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> lanes() const {
    return Lanes<T>(team_);
  }

 private:
  const detail::Team* team_;
};

/// How a CPU's threads share the tiles.
enum class TileSchedule {
  /// Each takes a range of consecutive ones.
  even,
  /// Those that finish early take tiles from the others.
  dynamic
};

namespace detail {

template <class Body>
struct TeamsOnTiles {
  Body body;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const { body(Tile(&team)); }
};

template <class Body>
struct StoreTileTerms {
  static constexpr bool is_memory_bound = bounded_by_memory<Body>;
  Body body;
  double* terms;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& tile) const {
    const double term = body(tile);
    tile.once([&] { terms[tile.index()] = term; });
  }
};

template <class Body>
struct AddTileTerms {
  Body body;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team, double& sum) const { sum += body(Tile(&team)); }
};

}  // namespace detail

/// Calls body(tile) for each of `tiles` tiles. Throws an Error if `scratch_bytes` is above Machine::scratch_bytes.
template <TileSchedule Schedule = TileSchedule::even, class Body>
void for_each_tile(const char* label, Index tiles, std::size_t scratch_bytes, const Body& body) {
  using Policy =
      detail::TeamPolicyFor<Body, std::conditional_t<Schedule == TileSchedule::even, Kokkos::Static, Kokkos::Dynamic>>;
  const detail::LaunchScope scope(tiles, detail::LaunchUnit::team);
  const Policy policy = detail::team_per_tile<Policy>(tiles, scratch_bytes);
  if (tiles > 0) Kokkos::parallel_for(label, policy, detail::TeamsOnTiles<Body>{body});
}

/// The same, and waits for the sum of the doubles that the tiles return. All lanes of a team return the same one.
template <class Body>
double sum_over_tiles(const char* label, Index tiles, std::size_t scratch_bytes, const Body& body) {
  detail::check_teams(tiles, scratch_bytes);
  if constexpr (detail::gpu_shaped) {
    // Kokkos's own reduction over SYCL teams overruns local memory unless their lanes are just the kernel's sub-group,
    // whose width the compiler picks. So the teams write their terms to the host, which costs the same one wait.
    static thread_local Workspace workspace("twill::core::tile_terms", Workspace::Memory::pinned_host);
    const Lease lease = workspace.take_bytes(tiles * sizeof(double));
    auto* const terms = static_cast<double*>(lease.get());
    for_each_tile(label, tiles, scratch_bytes, detail::StoreTileTerms<Body>{body, terms});
    if (detail::Profile* profile = detail::Profile::active()) profile->count_copy(tiles * sizeof(double));
    finish_kernels();
    return std::accumulate(terms, terms + tiles, 0.0);
  } else {
    const detail::LaunchScope scope(tiles, detail::LaunchUnit::team);
    double sum = 0;
    Kokkos::parallel_reduce(label, detail::team_per_tile(tiles, scratch_bytes), detail::AddTileTerms<Body>{body}, sum);
    return sum;
  }
}

}  // namespace twill
