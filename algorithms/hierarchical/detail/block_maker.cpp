#include <algorithm>
#include <twill/algorithms/hierarchical/cross_approximation.hpp>
#include <twill/algorithms/hierarchical/detail/block_maker.hpp>
#include <twill/algorithms/hierarchical/detail/recompression.hpp>
#include <twill/core/detail/growing_buffer.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail::hierarchical {
namespace {

/// The room that each block of a queue needs while it is made.
template <class T>
struct BlockRoom {
  /// A block of higher rank is split.
  static constexpr Index most_rank = 128;

  Geometry geometry;
  const ClusterPair* pairs;
  bool is_dense;
  int fixed_rank;

  KOKKOS_INLINE_FUNCTION Block<T> block(Index i, T* data) const {
    const Cluster target = geometry.cluster(pairs[i], 0);
    const Cluster source = geometry.cluster(pairs[i], 1);
    return {data,
            {target.first, source.first},
            {target.count, source.count},
            is_dense ? int{Block<T>::dense} : 0,
            geometry.is_mirrored(pairs[i])};
  }

  /// A little more than the rank at which a dense block is smaller, since recompression lowers it.
  KOKKOS_INLINE_FUNCTION int capacity(const Block<T>& shape) const {
    const Index rows = shape.count[0];
    const Index columns = shape.count[1];
    const Index useful =
        fixed_rank > 0 ? fixed_rank : smaller(most_rank, rows * columns / (rows + columns) * 5 / 4 + 2);
    return static_cast<int>(smaller(useful, smaller(rows, columns)));
  }

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const {
    const Block<T> shape = block(i, nullptr);
    return is_dense ? shape.size() : shape.leading() * (capacity(shape) + 3);
  }
};

/// A block's share of a batch. On a CPU, a batch of small blocks just repays its launches, so that it stays in cache,
/// and one of large blocks has several for each team.
template <class T>
struct BatchShare {
  BlockRoom<T> room;
  Index entries_per_share;
  Index most_lines;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const {
    const Index lines = room.is_dense ? room(i) / 16 : room.block(i, nullptr).leading();
    return larger(smaller(lines, most_lines), 1 + room(i) / entries_per_share);
  }
};

struct StartsBatch {
  const Index* shares_before;
  Index batch;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const {
    return i == 0 || shares_before[i] / batch != shares_before[i - 1] / batch ? 1 : 0;
  }
};

struct BlockLines {
  Geometry geometry;
  const ClusterPair* pairs;

  KOKKOS_INLINE_FUNCTION Index of(Index i) const {
    return Index{geometry.cluster(pairs[i], 0).count} + geometry.cluster(pairs[i], 1).count;
  }
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& sum) const { sum += of(i); }
};

struct EndOfLongBlocks {
  BlockLines lines;
  Index most_lines;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& end) const {
    if (lines.of(i) > most_lines) end = larger(end, i + 1);
  }
};

/// A block is large if one team would still be at it when the machine has done the rest of the batch.
BatchShape shape_of_batch(const BlockLines& lines, Index count) {
  if (Machine::team_width == 1) return {count, count, 0};
  const char* label = "twill::hierarchical::batch";
  const auto end_of_longer = [&](Index most_lines) {
    Index end = 0;
    Kokkos::parallel_reduce(label, indices_below(count), EndOfLongBlocks{lines, most_lines}, Kokkos::Max<Index>(end));
    return larger(end, 0);
  };
  Index total = 0;
  Kokkos::parallel_reduce(label, indices_below(count), lines, total);
  const Index fair_share = 2 * total / machine().concurrent_teams;
  const Index large = end_of_longer(larger(fair_share, Index{8} * Machine::team_width));
  return {count, larger(large, end_of_longer(2 * tuned(MachineKey::hierarchical_warp_side, 128))), large};
}

template <class T>
struct StartCrosses {
  static constexpr bool is_memory_bound = true;
  CrossBatch<T> batch;
  BlockRoom<T> room;
  T* workspace;
  const Index* starts;
  double allowed_per_line;

  template <class AnyLanes>
  KOKKOS_INLINE_FUNCTION void operator()(const AnyLanes& lanes, Index i) const {
    const Block<T> block = room.block(i, workspace + starts[i]);
    const double allowed = allowed_per_line * (block.count[0] + block.count[1]);
    batch.start(lanes, i, block, {room.pairs[i], room.capacity(block), allowed, 0, 0, 0, 0, 0, {}, false});
  }
};

template <class T>
struct ChooseNextLines {
  static constexpr bool is_memory_bound = true;
  CrossBatch<T> batch;

  KOKKOS_INLINE_FUNCTION void operator()(const TeamLanes<T>& lanes, Index i) const {
    Block<T> block = batch.blocks[i];
    CrossState<T> state = batch.states[i];
    if (state.is_done) return;
    batch.choose_next_line(lanes, block, state);
    lanes.once([&] { batch.keep(i, block, state); });
  }
};

template <class T>
struct RecompressBlocks {
  static constexpr bool is_memory_bound = true;
  Block<T>* blocks;
  const CrossState<T>* states;

  template <class AnyLanes>
  KOKKOS_INLINE_FUNCTION void operator()(const AnyLanes& lanes, Index i) const {
    const Block<T> block = blocks[i];
    if (block.rank <= 0) return;
    T* const notes = CrossBatch<T>::gaps(block, states[i], 0);
    const int rank = Recompression<T, AnyLanes>(lanes, block, notes).lower_rank(states[i].allowed);
    const bool is_smaller = rank * block.leading() < block.padded(0) * block.count[1];
    lanes.once([&] { blocks[i].rank = is_smaller ? rank : int{Block<T>::failed}; });
  }
};

template <class T>
struct HasFailed {
  const Block<T>* blocks;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const { return blocks[i].rank == Block<T>::failed ? 1 : 0; }
};

template <class T>
struct AskForDense {
  BlockRoom<T> room;
  const Index* starts;
  Index first_source;
  T* workspace;
  Block<T>* blocks;
  EntryBlock* requests;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Block<T> block = room.block(i, workspace + starts[i]);
    blocks[i] = block;
    requests[i] = {block.first[0], first_source + block.first[1], starts[i], block.leading(), block.count[0],
                   block.count[1]};
    if (block.padded(0) == block.count[0]) return;
    for (int j = 1; j <= block.count[1]; ++j) Pack<T>{}.store(block.line(0, j) - Pack<T>::width);
  }
};

template <class T>
class BlockMaker {
 public:
  BlockMaker(const Partition<T>& partition, bool for_storage, const BlockSink<T>& sink)
      : partition_(partition), for_storage_(for_storage), sink_(sink) {}

  /// Returns the end of the queue that the sink has not taken.
  Queue work_through(const Queue& queue, bool is_dense, std::vector<Queue>& failed) {
    const BlockRoom<T> room{partition_.geometry, queue.data(), is_dense, partition_.fixed_rank};
    const std::vector<Index> cuts = batch_cuts(room, length(queue));
    for (std::size_t batch = 0; batch + 1 < cuts.size(); ++batch) {
      const Index first = cuts[batch];
      const Index count = cuts[batch + 1] - first;
      const BlockRoom<T> own{room.geometry, room.pairs + first, is_dense, room.fixed_rank};
      const Array<Block<T>> blocks = is_open_ ? made(own, count) : Array<Block<T>>();
      is_open_ = is_open_ && sink_(blocks);
      if (!is_open_) return Kokkos::subview(queue, Kokkos::make_pair(first, length(queue)));
      if (!is_dense)
        failed.push_back(taken(label, own.pairs, indices_where(label, count, HasFailed<T>{blocks.data()})));
    }
    return {};
  }

 private:
  static constexpr const char* label = "twill::hierarchical::batch";

  static std::vector<Index> batch_cuts(const BlockRoom<T>& room, Index count) {
    // Each batch makes the host wait a few times, so where that is dear only memory limits it.
    const double most_bytes =
        Machine::is_asynchronous ? std::clamp(available_device_bytes() / 8, 0x1p30, 0x1p33) : 0x1p30;
    const auto most_entries = static_cast<Index>(most_bytes / sizeof(T));
    const Machine here = machine();
    const Index batch = here.launch_bytes / lowered_for_tests(Machine::is_asynchronous ? 4 : 32, 192);
    const Starts shares =
        starts_of(label, count,
                  BatchShare<T>{room, divide_up(most_entries, batch), larger(1, batch / 4 / here.concurrent_teams)});
    std::vector<Index> cuts = downloaded(indices_where(label, count, StartsBatch{shares.of.data(), batch}));
    cuts.push_back(count);
    return cuts;
  }

  Array<Block<T>> made(const BlockRoom<T>& room, Index count) {
    const Starts starts = starts_of(label, count, room);
    T* workspace = workspace_.at_least("twill::hierarchical::workspace", starts.total);
    Array<Block<T>> blocks(blocks_.at_least(label, count), count);
    const Points<T>& points = partition_.points.all();
    if (room.is_dense) {
      EntryBlock* requests = requests_.at_least(label, count);
      for_each_index(
          "twill::hierarchical::ask_for_dense", count,
          AskForDense<T>{room, starts.of.data(), partition_.first_source, workspace, blocks.data(), requests});
      partition_.fill({points, points, requests, count, workspace});
      return blocks;
    }

    const CrossBatch<T> batch{room.geometry,       points,        partition_.first_source,
                              room.fixed_rank > 0, blocks.data(), states_.at_least(label, count)};
    const BatchShape shape = shape_of_batch({room.geometry, room.pairs}, count);
    for_each_block<T>("twill::hierarchical::start_crosses", shape, nullptr, 0,
                      StartCrosses<T>{batch, room, workspace, starts.of.data(), partition_.allowed_per_line});
    if constexpr (Machine::team_width > 1) share_large_blocks(batch, shape);
    partition_.approximate({batch, shape, 0, 0});
    if (for_storage_) {
      for_each_block("twill::hierarchical::recompress", shape, blocks.data(), 40,
                     RecompressBlocks<T>{blocks.data(), batch.states});
    }
    return blocks;
  }

  /// Many teams make each line of a large block, which takes two launches for a turn. The host cannot know when the
  /// blocks end, so it queues the turns that usual ranks need, and leaves any more to one team.
  void share_large_blocks(const CrossBatch<T>& batch, const BatchShape& shape) const {
    if (shape.large == 0) return;
    const Index length = Index{4} * machine().lanes;
    const Index turns = partition_.fixed_rank > 0 ? smaller(2 * Index{partition_.fixed_rank}, 64) : 64;
    for (Index turn = 0; turn < turns; ++turn) {
      partition_.approximate({batch, shape, divide_up(partition_.geometry.longest_side, length), length});
      for_each_on_team<T>("twill::hierarchical::choose_lines", shape.large, ChooseNextLines<T>{batch});
    }
  }

  const Partition<T>& partition_;
  bool for_storage_;
  const BlockSink<T>& sink_;
  bool is_open_ = true;
  GrowingBuffer<T> workspace_;
  GrowingBuffer<Block<T>> blocks_;
  GrowingBuffer<CrossState<T>> states_;
  GrowingBuffer<EntryBlock> requests_;
};

}  // namespace

template <class T>
BlockQueues make_blocks(const Partition<T>& partition, BlockQueues queues, bool for_storage, const BlockSink<T>& sink) {
  const char* label = "twill::hierarchical::make_blocks";
  const Region region(label);
  BlockMaker<T> maker(partition, for_storage, sink);
  std::vector<Queue> left;
  std::vector<Queue> dense{queues.dense};
  std::vector<Queue> failed;
  while (length(queues.low_rank) > 0) {
    left.push_back(maker.work_through(queues.low_rank, false, failed));
    const BlockQueues refined = refined_queues(partition.geometry, joined(label, std::exchange(failed, {})));
    dense.push_back(refined.dense);
    queues.low_rank = refined.low_rank;
    queues.zero_blocks += refined.zero_blocks;
  }
  return {joined(label, left), maker.work_through(joined(label, dense), true, failed), queues.zero_blocks};
}

template BlockQueues make_blocks(const Partition<float>&, BlockQueues, bool, const BlockSink<float>&);
template BlockQueues make_blocks(const Partition<double>&, BlockQueues, bool, const BlockSink<double>&);

}  // namespace twill::detail::hierarchical
