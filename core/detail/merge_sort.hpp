#pragma once

#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/sort.hpp>
#include <utility>

namespace twill::detail {

/// Merges each pair of sorted runs. An item writes one stretch, and finds where it starts in both runs by bisection.
template <class Before>
struct MergeRuns {
  static constexpr Index stretch = larger(8, Machine::run_length / 2);

  const Keyed* from;
  Keyed* to;
  Index count;
  Index run;
  Before before;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index end = smaller(count, (item + 1) * stretch);
    for (Index first = item * stretch; first < end; first += 2 * run) merge(first, smaller(end, first + 2 * run));
  }

  KOKKOS_INLINE_FUNCTION void merge(Index first, Index end) const {
    const Index start = first / (2 * run) * (2 * run);
    const Index middle = smaller(count, start + run);
    const Index last = smaller(count, middle + run);
    Index left = larger(start, first - (last - middle));
    for (Index most = smaller(middle, first); left < most;) {
      const Index guess = (left + most) / 2;
      if (!before(from[middle + first - guess - 1], from[guess])) {
        left = guess + 1;
      } else {
        most = guess;
      }
    }
    Index right = middle + first - left;
    for (Index i = first; i < end; ++i) {
      const bool takes_left = right == last || (left < middle && !before(from[right], from[left]));
      to[i] = from[takes_left ? left : right];
      left += static_cast<Index>(takes_left);
      right += static_cast<Index>(!takes_left);
    }
  }
};

/// sorted_by_key for any strict order before(a, b).
template <class Before>
Array<Keyed> sorted_by(Array<Keyed> items, const Before& before) {
  const Index count = length(items);
  auto other = allocate<Array<Keyed>>("twill::core::sort", count);
  for (Index run = 1; run < count; run *= 2) {
    for_each_index("twill::core::sort", divide_up(count, MergeRuns<Before>::stretch),
                   MergeRuns<Before>{items.data(), other.data(), count, run, before});
    std::swap(items, other);
  }
  return items;
}

}  // namespace twill::detail
