#pragma once

#include <twill/algorithms/hierarchical/detail/block.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/team_lanes.hpp>

// Launches over a batch of blocks, which come roughly in the order of falling size.
namespace twill::detail::hierarchical {

/// The first `large` blocks of a batch are too much for one team, and the first `wide` for one warp.
struct BatchShape {
  Index count;
  Index wide;
  Index large;
};

/// For the profile, of a launch in which `units` warps or teams share each block's columns and go over them `passes`
/// times. A block that has yet to be approximated counts with a typical rank.
template <class T>
LaunchWork work_on_blocks(const Block<T>* blocks, Index count, LaunchUnit unit, Index units, double passes) {
  constexpr int typical_rank = 16;
  const Index lanes = lanes_in(unit);
  LaunchWork work;
  for (Block<T> block : downloaded(blocks, count)) {
    if (block.rank == 0) block.rank = typical_rank;
    const Index groups = divide_up(block.size() / block.leading(), 4);
    work.threads +=
        static_cast<double>(smaller(lanes, larger(block.count[0], block.count[1])) * smaller(units, groups));
    work.bytes += passes * static_cast<double>(block.size() * sizeof(T));
  }
  return work;
}

template <class Body>
struct BlocksFrom {
  static constexpr bool is_memory_bound = bounded_by_memory<Body>;
  Body body;
  Index first;

  template <class AnyLanes>
  KOKKOS_INLINE_FUNCTION void operator()(const AnyLanes& lanes, Index item) const {
    body(lanes, first + item);
  }
};

/// Calls body(lanes, index) with a team's lanes for each wide block, and with a warp's for the others. `blocks` and
/// `passes` describe the work; without blocks, it counts as slight.
template <class T, class Body>
void for_each_block(const char* label, const BatchShape& shape, const Block<T>* blocks, double passes,
                    const Body& body) {
  const auto describe = [&](Index first, Index count, LaunchUnit unit) {
    if (blocks != nullptr) describe_launch([&] { return work_on_blocks(blocks + first, count, unit, 1, passes); });
  };
  const Index wide = Machine::team_width > 1 ? shape.wide : shape.count;
  describe(0, wide, LaunchUnit::team);
  for_each_on_team<T, TileSchedule::dynamic>(label, wide, body);
  if constexpr (Machine::team_width > 1) {
    describe(wide, shape.count - wide, LaunchUnit::warp);
    for_each_on_lanes<T>(label, shape.count - wide, BlocksFrom<Body>{body, wide});
  }
}

}  // namespace twill::detail::hierarchical
