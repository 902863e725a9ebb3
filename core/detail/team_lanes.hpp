#pragma once

#include <twill/core/tile.hpp>

// Lanes for work items that are too long for one warp. Code that takes its lanes as a template parameter serves both.
namespace twill::detail {

/// Plain numbers that one loop sums together.
template <class T, int Count>
struct alignas(alignof(T) < 8 ? 8 : alignof(T)) Totals {
  T of[Count] = {};

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Totals& other) {
    TWILL_UNROLL
    for (int i = 0; i < Count; ++i) of[i] += other.of[i];
  }
};

/// The members of Lanes, and its rules, for all the warps of a wide team. A barrier before each loop protects what the
/// code between loops has read.
template <class T>
class AllWarps {
 public:
  /// For each warp's part of a sum.
  static constexpr Index scratch_bytes = Index{8} * 64;

  KOKKOS_FORCEINLINE_FUNCTION AllWarps(const Tile& tile, int lanes)
      : tile_(tile), lanes_(lanes), parts_(tile.scratch<char>(scratch_bytes)) {}

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Index count, const Body& body) const {
    tile_.barrier();
    tile_.for_each(static_cast<int>(count), body);
    tile_.barrier();
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_packs(Index first, Index end, const Body& body) const {
    for_each(end - first, [&](Index i) { body(first + i); });
  }

  template <class Sum, class Body>
  KOKKOS_FORCEINLINE_FUNCTION Sum sum(Index count, const Body& body) const {
    static_assert(8 * sizeof(Sum) <= scratch_bytes, "the scratch memory holds a sum for each of eight warps");
    const Lanes<T> warp = tile_.lanes<T>();
    Sum* const parts = reinterpret_cast<Sum*>(parts_);
    tile_.barrier();
    const Sum own = warp.template sum<Sum>(lanes_, [&](int lane, Sum& part) {
      const auto end = static_cast<int>(count);
      for (int i = tile_.warp() * lanes_ + lane; i < end; i += tile_.warps() * lanes_) body(i, part);
    });
    warp.once([&] { parts[tile_.warp()] = own; });
    tile_.barrier();
    Sum total = parts[0];
    for (int other = 1; other < tile_.warps(); ++other) total += parts[other];
    return total;
  }

  template <int Count, class Body>
  KOKKOS_FORCEINLINE_FUNCTION Sums<T, Count> sum_packs(Index first, Index end, const Body& body) const {
    return sum<Sums<T, Count>>(end - first, [&](Index i, Sums<T, Count>& sums) { body(first + i, sums); });
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION MaxLocation<T> argmax(Index end, const Body& body) const {
    return sum<MaxLocation<T>>(end, [&](Index i, MaxLocation<T>& peak) { peak += {body(i)[0], static_cast<int>(i)}; });
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    for_each(1, [&](Index /*only*/) { body(); });
  }

 private:
  Tile tile_;
  int lanes_;
  char* parts_;
};

/// All the lanes of a team.
template <class T>
using TeamLanes = std::conditional_t<gpu_shaped, AllWarps<T>, Lanes<T>>;

template <class T, class Body>
struct ItemsOnTeams {
  static constexpr bool is_memory_bound = bounded_by_memory<Body>;
  Body body;
  int lanes;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& tile) const {
    if constexpr (gpu_shaped) {
      body(AllWarps<T>(tile, lanes), tile.index());
    } else {
      body(tile.lanes<T>(), tile.index());
    }
  }
};

/// for_each_on_lanes with a TeamLanes<T> for each item.
template <class T, TileSchedule Schedule = TileSchedule::even, class Body>
void for_each_on_team(const char* label, Index items, const Body& body) {
  if constexpr (gpu_shaped) {
    for_each_tile(label, items, Tile::room_for<char>(AllWarps<T>::scratch_bytes),
                  ItemsOnTeams<T, Body>{body, machine().lanes});
  } else if constexpr (Schedule == TileSchedule::dynamic) {
    for_each_tile<Schedule>(label, items, 0, ItemsOnTeams<T, Body>{body, 1});
  } else {
    for_each_on_lanes<T>(label, items, body);
  }
}

}  // namespace twill::detail
