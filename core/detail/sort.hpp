#pragma once

#include <cstdint>
#include <twill/core/detail/arrays.hpp>

namespace twill::detail {

/// A key, and the index of what it belongs to.
struct Keyed {
  std::uint64_t key;
  Index index;
};

/// The first index from `first` on at which holds(i) is true, or `end`. Once true, it must stay so.
template <class Holds>
KOKKOS_FORCEINLINE_FUNCTION Index first_where(Index first, Index end, const Holds& holds) {
  while (first < end) {
    const Index guess = first + (end - first) / 2;
    if (holds(guess)) {
      end = guess;
    } else {
      first = guess + 1;
    }
  }
  return first;
}

/// By rising key, and stable. It returns either the array that it was given or a new one.
Array<Keyed> sorted_by_key(Array<Keyed> items);

/// How many of `count` sorted items have a key below this one.
KOKKOS_INLINE_FUNCTION Index keys_below(const Keyed* sorted, Index count, std::uint64_t key) {
  return first_where(0, count, [&](Index i) { return sorted[i].key >= key; });
}

}  // namespace twill::detail
