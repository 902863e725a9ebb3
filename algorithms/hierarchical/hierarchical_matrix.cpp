#include <Kokkos_Timer.hpp>
#include <algorithm>
#include <twill/algorithms/hierarchical/hierarchical_matrix.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/error.hpp>

namespace twill::detail::hierarchical {
namespace {

/// Of one rank.
struct Tally {
  Index dense_blocks = 0;
  Index low_rank_blocks = 0;
  Index zero_blocks = 0;
  Index ranks = 0;
  int max_rank = 0;
  Index entries = 0;

  template <class T>
  void add(const Array<Block<T>>& blocks) {
    for (const Block<T>& block : downloaded(blocks)) {
      if (block.rank == Block<T>::failed) continue;
      ++(block.rank == Block<T>::dense ? dense_blocks : block.rank == 0 ? zero_blocks : low_rank_blocks);
      ranks += std::max(block.rank, 0);
      max_rank = std::max(max_rank, block.rank);
      entries += block.size();
    }
  }
};

template <class T>
double forecast_for_queue(const Partition<T>& partition, const Queue& queue, bool is_dense) {
  if (length(queue) == 0) return 0;
  const char* label = "twill::hierarchical::forecast";
  const Array<const Index> places =
      uploaded(label, spread_sample(length(queue), std::max<Index>(64, length(queue) / 128)));
  BlockQueues sample;
  (is_dense ? sample.dense : sample.low_rank) = taken(label, queue.data(), places);
  Tally tally;
  make_blocks<T>(partition, sample, true, [&](const Array<Block<T>>& blocks) {
    tally.add(blocks);
    return true;
  });
  return static_cast<double>(tally.entries) * total_lines(partition.geometry, queue) /
         total_lines(partition.geometry, is_dense ? sample.dense : sample.low_rank);
}

template <class T>
double room_for_blocks(const Communicator& communicator, const Partition<T>& partition,
                       const HierarchicalOptions& options) {
  if (options.storage == BlockStorage::recomputed) return 0;
  if (options.storage == BlockStorage::automatic) return storage_room(communicator, options);
  try {
    require_memory(communicator, "storing a hierarchical matrix", 1.1 * forecast_entries(partition) * sizeof(T));
  } catch (const Error& error) {
    throw Error(text(error.what(), "; automatic storage recomputes what does not fit"));
  }
  return std::numeric_limits<double>::infinity();
}

}  // namespace

template <class T>
void agree_on_compression(const char* call, const Communicator& communicator, const HierarchicalOptions& options) {
  agree(communicator, call,
        {{"the tolerance of compression (-1 for none)", options.tolerance.value_or(-1)},
         {"the fixed rank", options.rank},
         {"eta", options.eta},
         {"the leaf size", options.leaf_size},
         {"split_by_count", options.split_by_count},
         {"the storage", static_cast<int>(options.storage)},
         {"max_bytes (-1 for none)", options.max_bytes.value_or(-1)},
         {"the nested leaf size", options.nested_leaf_size}},
        [&] {
          const double least = least_compression_tolerance<T>;
          if (const double tolerance = options.tolerance.value_or(least); !(tolerance >= least && tolerance < 1)) {
            throw Error(text(call, ": in ", sizeof(T) == 8 ? "double" : "single",
                             " precision the tolerance of compression must be at least ", least,
                             " and below 1, and is ", tolerance));
          }
          if (options.rank < 0) throw Error(text(call, ": the fixed rank must be 0 or more, and is ", options.rank));
          if (!(options.eta > 0 && std::isfinite(options.eta)))
            throw Error(text(call, ": eta must be finite and above 0, and is ", options.eta));
          if (options.leaf_size < 1)
            throw Error(text(call, ": the leaf size must be 1 or more, and is ", options.leaf_size));
          if (options.nested_leaf_size < 0)
            throw Error(text(call, ": the nested leaf size must be 0 or more, and is ", options.nested_leaf_size));
          if (options.max_bytes.value_or(0) < 0)
            throw Error(text(call, ": max_bytes must be 0 or more, and is ", *options.max_bytes));
        });
}

double storage_room(const Communicator& communicator, const HierarchicalOptions& options) {
  return options.max_bytes ? static_cast<double>(*options.max_bytes) : 0.75 * free_bytes_per_rank(communicator);
}

template <class T>
double forecast_entries(const Partition<T>& partition) {
  return forecast_for_queue(partition, partition.queues.low_rank, false) +
         forecast_for_queue(partition, partition.queues.dense, true);
}

template <class T>
HierarchicalMatrix<T>::HierarchicalMatrix(const EntrySource<T>& matrix, const HierarchicalOptions& options,
                                          double tolerance)
    : matrix_(matrix),
      tolerance_(tolerance),

      partition_(partition_of(matrix, options, tolerance)),
      store_(room_for_blocks(matrix.communicator, partition_, options)),
      recomputed_(partition_.queues),
      x_(matrix.communicator, partition_.sources),
      y_(matrix.is_symmetric ? x_ : CurveVector<T>(matrix.communicator, partition_.targets)),
      product_(matrix.targets.count()) {
  if (options.storage == BlockStorage::recomputed) return;
  const Kokkos::Timer timer;
  on_every_rank(matrix.communicator, [&] {
    recomputed_ = make_blocks<T>(partition_, partition_.queues, true,
                                 [&](const Array<Block<T>>& blocks) { return store_.add(blocks); });
    stored_ = store_.all();
    finish_kernels();
  });
  partition_.seconds.blocks = timer.seconds();
}

template <class T>
Index HierarchicalMatrix<T>::multiply(const LocalMatrix<const T>& x, const LocalMatrix<T>& y, Index column,
                                      const std::function<void(const Array<Block<T>>&)>& watch) const {
  const Region region("twill::hierarchical::product");
  x_.gather(x, column);
  product_.add(stored_, x_.data());
  Index zero_blocks = recomputed_.zero_blocks;
  if (length(recomputed_.low_rank) + length(recomputed_.dense) > 0) {
    zero_blocks = make_blocks<T>(partition_, recomputed_, false, [&](const Array<Block<T>>& blocks) {
                    product_.add(blocks, x_.data());
                    watch(blocks);
                    return true;
                  }).zero_blocks;
  }
  product_.move_into(y_.data());
  y_.sum_into(y, column);
  return zero_blocks;
}

template <class T>
void HierarchicalMatrix<T>::operator()(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) const {
  for (Index column = 0; column < column_count(x); ++column)
    multiply(x, y, column, [](const Array<Block<T>>& /*blocks*/) {});
}

template <class T>
Compression HierarchicalMatrix<T>::survey(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) const {
  const Communicator& ranks = matrix_.communicator;
  Tally tally;
  tally.add(stored_);
  const Index stored = tally.entries;
  const Index beyond_reach = multiply(x, y, 0, [&](const Array<Block<T>>& blocks) { tally.add(blocks); });

  const auto sum = [&](Index own) { return all_reduce_value(ranks, own, Reduction::sum); };
  const auto most = [&](auto own) { return all_reduce_value(ranks, own, Reduction::max); };
  Compression found;
  found.tolerance = tolerance_;

  found.dense_blocks = sum(tally.dense_blocks);
  found.low_rank_blocks = sum(tally.low_rank_blocks);
  found.zero_blocks = sum(tally.zero_blocks + beyond_reach);
  found.max_rank = most(tally.max_rank);
  found.mean_rank =
      static_cast<double>(sum(tally.ranks)) / static_cast<double>(std::max<Index>(1, found.low_rank_blocks));
  found.entries = sum(tally.entries);
  found.share =
      static_cast<double>(found.entries) / static_cast<double>(matrix_.targets.count() * matrix_.sources.count());
  found.stored_entries = sum(stored);
  found.max_stored_entries = most(stored);
  found.seconds = {most(partition_.seconds.order), most(partition_.seconds.trees), most(partition_.seconds.blocks)};
  return found;
}

#define TWILL_INSTANTIATE(T)                                                                           \
  template void agree_on_compression<T>(const char*, const Communicator&, const HierarchicalOptions&); \
  template double forecast_entries(const Partition<T>&);                                               \
  template class HierarchicalMatrix<T>;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::hierarchical
