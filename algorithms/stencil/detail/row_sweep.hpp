#pragma once

#include <twill/algorithms/stencil/detail/partition.hpp>
#include <twill/core/lanes.hpp>

// Launches over the rows of a block. A body has these members:
//   operator()(lanes, i, j, first, end)   works on that stretch of row (i, j), and returns its term if there is a sum
//   bytes_per_point                       what it reads and writes
namespace twill::detail::stencil {

/// Each item takes consecutive stretches.
struct RowShares {
  Index middle;
  Index length;
  Index stretch;
  Index stretches_per_row;
  Index stretches;
  Index items;

  explicit RowShares(const PaddedBlock& block);
  LaunchWork work(double bytes_per_point) const;
};

template <class T, class Body>
struct SweepRows {
  Body body;
  RowShares shares;
  double* terms;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    // A copy, which no store can change, stays in registers.
    const Body own = body;
    constexpr bool has_sum = !std::is_void_v<decltype(own(lanes, 0, 0, 0, 0))>;
    [[maybe_unused]] double sum = 0;
    const Index end = balanced_cut(shares.stretches, shares.items, item + 1);
    for (Index stretch = balanced_cut(shares.stretches, shares.items, item); stretch < end; ++stretch) {
      const Index row = stretch / shares.stretches_per_row;
      const Index first = (stretch - row * shares.stretches_per_row) * shares.stretch;
      const Index i = row / shares.middle;
      if constexpr (has_sum) {
        sum += own(lanes, i, row - i * shares.middle, first, smaller(first + shares.stretch, shares.length));
      } else {
        own(lanes, i, row - i * shares.middle, first, smaller(first + shares.stretch, shares.length));
      }
    }
    if constexpr (has_sum) lanes.once([&] { terms[item] = sum; });
  }
};

template <class T, class Body>
void for_each_row(const char* label, const PaddedBlock& block, const Body& body, double* terms = nullptr) {
  if (block.points() == 0) return;
  const RowShares shares(block);
  describe_launch([&] { return shares.work(Body::bytes_per_point); });
  for_each_on_lanes<T>(label, shares.items, SweepRows<T, Body>{body, shares, terms});
}

/// For a body whose in_row(i, j)(l) takes `step` points from l on.
template <class T, class Body>
struct PointsOfRow {
  static constexpr Index bytes_per_point = Body::entries_per_point * sizeof(T);
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index i, Index j, Index first, Index end) const {
    const auto row = body.in_row(i, j);
    lanes.for_each(divide_up(end - first, Body::step),
                   [&](Index turn) TWILL_INLINED { row(first + turn * Body::step); });
  }
};

template <class T, class Body>
void for_each_point(const char* label, const PaddedBlock& block, const Body& body) {
  for_each_row<T>(label, block, PointsOfRow<T, Body>{body});
}

/// Sums over the rows of all ranks, in a fixed order, into the device's memory.
class RowSums {
 public:
  explicit RowSums(const Partition& partition);

  /// Collective. A single rank does not wait for the device.
  template <class T, class Body>
  void run(const char* label, const Body& body, double* total) const {
    for_each_row<T>(label, block_, body, terms_.data());
    add_up(total);
  }

 private:
  void add_up(double* total) const;

  Communicator communicator_;
  PaddedBlock block_;
  Array<double> terms_;
};

}  // namespace twill::detail::stencil
