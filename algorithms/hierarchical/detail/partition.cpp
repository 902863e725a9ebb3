#include <Kokkos_Timer.hpp>
#include <algorithm>
#include <twill/algorithms/hierarchical/detail/partition.hpp>
#include <twill/core/detail/copy_block.hpp>

namespace twill::detail::hierarchical {
namespace {

template <class T>
PointSet<T> one_after_another(const PointSet<T>& a, const PointSet<T>& b) {
  PointSet<T> both(a.count() + b.count(), a.all().axes);
  copy_block(whole(row_range(both.matrix(), 0, a.count())), whole<const T>(a.matrix()));
  copy_block(whole(row_range(both.matrix(), a.count(), b.count())), whole<const T>(b.matrix()));
  return both;
}

double lap(Kokkos::Timer& timer) {
  finish_kernels();
  const double seconds = timer.seconds();
  timer.reset();
  return seconds;
}

}  // namespace

template <class T>
Partition<T> partition_of(const EntrySource<T>& matrix, const HierarchicalOptions& options, double tolerance) {
  Kokkos::Timer timer;
  HierarchicalSeconds seconds;
  const std::vector<double>& lengths = matrix.length_scales;
  const bool is_symmetric = matrix.is_symmetric;
  const Curve<T> targets = along_curve(matrix.targets, lengths);
  const Curve<T> sources = is_symmetric ? targets : along_curve(matrix.sources, lengths);
  seconds.order = lap(timer);

  const auto tree_of = [&](const Curve<T>& curve) {
    return cluster_tree(curve.points.all(), options.split_by_count ? nullptr : curve.order.data(), options.leaf_size);
  };
  const ClusterTree target_tree = tree_of(targets);
  const ClusterTree source_tree = is_symmetric ? target_tree : tree_of(sources);
  std::vector<double> inverses;
  inverses.reserve(lengths.size());
  for (const double length : lengths) inverses.push_back(std::min<double>(1 / length, std::numeric_limits<T>::max()));
  const Array<const double> inverse_lengths = uploaded("twill::hierarchical::lengths", inverses);

  // Half of the error goes to the blocks of low rank, and less to the entries that count as 0.
  const double allowed_in_row = tolerance * matrix.row_norm / 2;
  const Index longest = std::max(matrix.targets.count(), matrix.sources.count());
  const Geometry geometry{{target_tree.clusters.data(), source_tree.clusters.data()},
                          {target_tree.boxes.data(), source_tree.boxes.data()},
                          inverse_lengths.data(),
                          matrix.sources.all().axes,
                          is_symmetric,
                          options.eta,
                          matrix.reach(allowed_in_row / 2 / std::sqrt(static_cast<double>(matrix.sources.count()))),
                          matrix.has_kinks,
                          static_cast<int>(std::max({std::min(options.leaf_size, longest), Index{256}, longest / 32}))};
  const BlockQueues all = block_queues(geometry);
  const double allowed = allowed_in_row * allowed_in_row * static_cast<double>(matrix.targets.count());
  const double lines = std::max(1.0, total_lines(geometry, all.low_rank));
  const BlockQueues own = share_of(geometry, all, matrix.communicator.rank(), matrix.communicator.size());
  seconds.trees = lap(timer);

  return {matrix.fill,
          matrix.approximate,
          targets,
          sources,
          is_symmetric ? targets.points : one_after_another(targets.points, sources.points),
          is_symmetric ? 0 : matrix.targets.count(),
          {target_tree, source_tree},
          inverse_lengths,
          geometry,
          own,
          allowed / lines,
          static_cast<int>(std::min(options.rank, longest)),
          seconds};
}

template Partition<float> partition_of(const EntrySource<float>&, const HierarchicalOptions&, double);
template Partition<double> partition_of(const EntrySource<double>&, const HierarchicalOptions&, double);

}  // namespace twill::detail::hierarchical
