#pragma once

#include <twill/algorithms/hierarchical/detail/block_launch.hpp>
#include <twill/algorithms/hierarchical/detail/cross_step.hpp>

// The kernels of cross approximation that make a matrix's entries, and so are compiled with the function that does.
// `Entries` has a device member
//
//   template <int Count> void operator()(points, first, count, other, Pack<T> (&values)[Count]) const
//
// which sets the entries between the points from `first` on and the point `other`. Only the first `count` matter.
namespace twill::detail::hierarchical {

template <class T>
struct CrossLaunch {
  CrossBatch<T> batch;
  BatchShape shape;
  /// If above 0, each large block gets so many warps, which only make its next line. Otherwise all blocks run to their
  /// end.
  Index segments;
  Index segment_length;
};

template <class T, class Entries>
struct MakeLineSegments {
  static constexpr bool is_memory_bound = bounded_by_memory<Entries>;
  CrossLaunch<T> launch;
  Entries entries;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    const CrossState<T>& state = launch.batch.states[item / launch.segments];
    if (state.is_done) return;
    const Index first = item % launch.segments * launch.segment_length;
    launch.batch.make_line(lanes, entries, launch.batch.blocks[item / launch.segments], state, first,
                           first + launch.segment_length);
  }
};

template <class T, class Entries>
struct FinishCrosses {
  static constexpr bool is_memory_bound = bounded_by_memory<Entries>;
  CrossBatch<T> batch;
  Entries entries;

  template <class AnyLanes>
  TWILL_HOT_FUNCTION void operator()(const AnyLanes& lanes, Index index) const {
    // Copies, which the stores cannot alias.
    const FinishCrosses own = *this;
    Block<T> block = batch.blocks[index];
    CrossState<T> state = batch.states[index];
    while (!state.is_done) {
      own.batch.make_line(lanes, own.entries, block, state, 0, block.leading());
      own.batch.choose_next_line(lanes, block, state);
    }
    lanes.once([&] { batch.blocks[index].rank = block.rank; });
  }
};

template <class T, class Entries>
void launch_crosses(const CrossLaunch<T>& launch, const Entries& entries) {
  if (launch.segments == 0) {
    // Each line reads half of the crosses, on average.
    return for_each_block("twill::hierarchical::crosses", launch.shape, launch.batch.blocks, 12,
                          FinishCrosses<T, Entries>{launch.batch, entries});
  }
  if constexpr (Machine::team_width > 1) {
    describe_launch([&] {
      LaunchWork work;
      const std::vector<CrossState<T>> states = downloaded(launch.batch.states, launch.shape.large);
      const std::vector<Block<T>> blocks = downloaded(launch.batch.blocks, launch.shape.large);
      for (std::size_t i = 0; i < blocks.size(); ++i) {
        const Index length = states[i].is_done ? 0 : blocks[i].count[states[i].side];
        work.threads += static_cast<double>(divide_up(length, launch.segment_length) * lanes_in(LaunchUnit::warp));
        work.bytes += static_cast<double>(length * (blocks[i].rank + 4) * sizeof(T));
      }
      return work;
    });
    for_each_on_lanes<T>("twill::hierarchical::line_segments", launch.shape.large * launch.segments,
                         MakeLineSegments<T, Entries>{launch, entries});
  }
}

}  // namespace twill::detail::hierarchical
