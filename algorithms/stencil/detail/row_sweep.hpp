#pragma once

#include <twill/algorithms/stencil/detail/partition.hpp>
#include <twill/core/tile.hpp>

// Launches over the rows of a block. A body has these members:
//   operator()(lane, i, j, first, end)   works on that stretch of row (i, j), and returns its term if there is a sum
//   bytes_per_point                      what it reads and writes
// A single lane runs along whole stretches, so that what a row's points share is worked out once. In a wide team that
// would take too many registers, so each lane gets stretches of one point.
namespace twill::detail::stencil {

/// The loops of Lanes, for a stretch of one point.
template <class T>
struct LaneAtPoint {
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(Index /*one*/, const Body& body) {
    body(0);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_packs(Index first, Index /*end*/, const Body& body) {
    body(first);
  }
  template <int Count, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static Sums<T, Count> sum_packs(Index first, Index /*end*/, const Body& body) {
    Sums<T, Count> sums;
    body(first, sums);
    return sums;
  }
};

template <class T>
using RowLane = std::conditional_t<(Machine::team_width > 1), LaneAtPoint<T>, Lanes<T>>;

/// Each team takes consecutive stretches.
struct RowShares {
  static constexpr Index stretch = Machine::run_length;
  Index middle;
  Index length;
  Index stretches_per_row;
  Index stretches;
  Index teams;

  explicit RowShares(const PaddedBlock& block);
  LaunchWork work(double bytes_per_point) const;
};

template <class T, class Body>
struct SweepRows {
  static constexpr bool is_memory_bound = true;
  static constexpr bool has_sum = !std::is_void_v<std::invoke_result_t<Body, RowLane<T>, Index, Index, Index, Index>>;
  Body body;
  RowShares shares;
  double* terms;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lane, Index team) const {
    // A copy, which no store can change, stays in registers.
    const Body own = body;
    [[maybe_unused]] double sum = 0;
    const Index end = balanced_cut(shares.stretches, shares.teams, team + 1);
    for (Index stretch = balanced_cut(shares.stretches, shares.teams, team); stretch < end; ++stretch) {
      const Index row = stretch / shares.stretches_per_row;
      const Index first = (stretch - row * shares.stretches_per_row) * shares.stretch;
      const Index i = row / shares.middle;
      if constexpr (has_sum) {
        sum += own(lane, i, row - i * shares.middle, first, smaller(first + shares.stretch, shares.length));
      } else {
        own(lane, i, row - i * shares.middle, first, smaller(first + shares.stretch, shares.length));
      }
    }
    if constexpr (has_sum) terms[team] = sum;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& tile) const {
    const Index start = balanced_cut(shares.stretches, shares.teams, tile.index());
    const auto count = static_cast<int>(balanced_cut(shares.stretches, shares.teams, tile.index() + 1) - start);
    // A device divides far faster in 32 bits.
    const auto first_l = static_cast<unsigned>(start % shares.length);
    const auto first_row = static_cast<unsigned>(start / shares.length);
    const auto at_point = [&](int turn) {
      const auto length = static_cast<unsigned>(shares.length);
      const auto middle = static_cast<unsigned>(shares.middle);
      const unsigned row = first_row + (first_l + turn) / length;
      const Index l = (first_l + turn) % length;
      return body(LaneAtPoint<T>(), row / middle, row % middle, l, l + 1);
    };
    if constexpr (has_sum) {
      const double sum = tile.sum(count, [&](int turn, double& part) { part += at_point(turn); });
      tile.once([&] { terms[tile.index()] = sum; });
    } else {
      tile.for_each(count, at_point);
    }
  }
};

template <class T, class Body>
void for_each_row(const char* label, const PaddedBlock& block, const Body& body, double* terms = nullptr) {
  if (block.points() == 0) return;
  const RowShares shares(block);
  describe_launch([&] { return shares.work(Body::bytes_per_point); });
  if constexpr (Machine::team_width > 1) {
    for_each_tile(label, shares.teams, 0, SweepRows<T, Body>{body, shares, terms});
  } else {
    for_each_on_lanes<T>(label, shares.teams, SweepRows<T, Body>{body, shares, terms});
  }
}

/// For a body whose in_row(i, j)(l) takes `step` points from l on.
template <class T, class Body>
struct PointsOfRow {
  static constexpr Index bytes_per_point = Body::entries_per_point * sizeof(T);
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowLane<T>& lanes, Index i, Index j, Index first, Index end) const {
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
