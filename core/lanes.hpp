#pragma once

#include <twill/core/launch.hpp>
#include <twill/core/pack.hpp>
#include <twill/core/pack_math.hpp>

// Kernels whose work items each run down columns: a warp on a GPU, and a thread with its packs on a CPU.
namespace twill {

/// Several sums that one loop makes, lane by lane: a total is `of[i].sum()`. Kokkos shuffles two floats as one double,
/// which needs its alignment.
template <class T, int Count>
struct alignas(Count > 1 && alignof(Pack<T>) < 8 ? 8 : alignof(Pack<T>)) Sums {
  Pack<T> of[Count] = {};

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Sums& other) {
    TWILL_UNROLL
    for (int i = 0; i < Count; ++i) of[i] += other.of[i];
  }
};

/// What Lanes::argmax finds. Adding another keeps the larger, or the earlier of equal ones.
template <class T>
struct alignas(8) MaxLocation {
  T value = 0;
  int index = 0;

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const MaxLocation& other) {
    if (other.value > value || (other.value == value && other.index < index)) *this = other;
  }
};

/// The lanes that share a work item. All of them run the code between its loops, so that code writes to memory only in
/// `once`. What one loop writes, the next may read. A loop has fewer than 2³¹ turns, since a wider counter would cost
/// a device registers.
template <class T>
class Lanes {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Lanes(const detail::Team* team) : team_(team) {}

  /// Calls body(i) for i below count.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Index count, const Body& body) const {
    if constexpr (detail::gpu_shaped) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(*team_, static_cast<int>(count)), body);
    } else {
      for (Index i = 0; i < count; ++i) body(i);
    }
  }

  /// Calls body(i) for the start of each pack from `first` up to `end`. The last pack may reach beyond `end`.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_packs(Index first, Index end, const Body& body) const {
    for_each(divide_up(end - first, width), [&](Index pack) { body(first + pack * width); });
  }

  /// Calls body(i, sum) for i below count. Sum is a number, or has += and starts as zero. Every lane gets the result.
  template <class Sum, class Body>
  KOKKOS_FORCEINLINE_FUNCTION Sum sum(Index count, const Body& body) const {
    Sum total{};
    if constexpr (detail::gpu_shaped) {
      Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(*team_, static_cast<int>(count)), body, total);
    } else {
      for (Index i = 0; i < count; ++i) body(i, total);
    }
    return total;
  }

  /// for_packs with body(i, sums). Every lane gets the result.
  template <int Count, class Body>
  KOKKOS_FORCEINLINE_FUNCTION Sums<T, Count> sum_packs(Index first, Index end, const Body& body) const {
    Sums<T, Count> total;
    if constexpr (detail::gpu_shaped) {
      total = sum<Sums<T, Count>>(divide_up(end - first, width),
                                  [&](Index pack, Sums<T, Count>& sums) { body(first + pack * width, sums); });
    } else {
      for (Index i = first; i < end; i += width) body(i, total);
    }
    return total;
  }

  /// The largest entry of the packs that body(i) gives for i below `end`, and the first index that has it. Entries are
  /// 0 or more, and NaN is passed over. Every lane gets the result.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION MaxLocation<T> argmax(Index end, const Body& body) const {
    MaxLocation<T> peak;
    if constexpr (detail::gpu_shaped) {
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(*team_, static_cast<int>(end)),
          [&](int i, MaxLocation<T>& own) {
            own += {body(i)[0], i};
          },
          peak);
    } else {
      Pack<T> values{};
      Pack<T> packs{};
      Pack<T> counter{};
      for (Index i = 0; i < end; i += width, counter += Pack<T>(1)) {
        const Pack<T> found = body(i);
        packs = select(values < found, counter, packs);
        values = max(found, values);
      }
      for (int lane = 0; lane < width; ++lane) {
        peak += {values[lane], static_cast<int>(static_cast<Index>(packs[lane]) * width + lane)};
      }
    }
    return peak;
  }

  /// Calls body() on one lane.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void once(const Body& body) const {
    for_each(1, [&](Index /*only*/) { body(); });
  }

 private:
  static constexpr Index width = Pack<T>::width;
  const detail::Team* team_;
};

namespace detail {

template <class T, class Body>
struct ItemsOnLanes {
  Body body;
  Index items;

  KOKKOS_INLINE_FUNCTION void operator()(const detail::Team& team) const {
    const Index item = Index{team.league_rank()} * team.team_size() + team.team_rank();
    if (item < items) body(Lanes<T>(&team), item);
  }
  KOKKOS_INLINE_FUNCTION void operator()(Index item) const { body(Lanes<T>(nullptr), item); }
};

}  // namespace detail

/// Calls body(lanes, item) for every item below `items`. T is float or double, the type of the packs that it loops
/// over.
template <class T, class Body>
void for_each_on_lanes(const char* label, Index items, const Body& body) {
  const detail::LaunchScope scope(items, detail::LaunchUnit::warp);
  if (items <= 0) return;
  if constexpr (detail::gpu_shaped) {
    const Index teams = divide_up(items, machine().warps_per_team);
    Kokkos::parallel_for(label, detail::team_per_tile<detail::TeamPolicyFor<Body>>(teams),
                         detail::ItemsOnLanes<T, Body>{body, items});
  } else if (items == 1 && !Kokkos::Tools::profileLibraryLoaded()) {
    // Even on one thread, a parallel region costs a system call.
    detail::require_usable_kokkos();
    body(Lanes<T>(nullptr), 0);
  } else {
    for_each_index(label, items, detail::ItemsOnLanes<T, Body>{body, items});
  }
}

/// The rows for each item, in whole packs, when items share out the rows of a matrix and each visits many columns.
template <class T>
Index chunk_height(Index rows) {
  const Machine here = machine();
  return here.lanes > 1 ? here.lanes : in_whole_packs<T>(larger(1, divide_up(rows, here.workers)));
}

}  // namespace twill
