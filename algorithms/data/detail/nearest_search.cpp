#include <twill/algorithms/data/detail/nearest_search.hpp>

namespace twill::detail {
namespace {

template <class T>
struct TakeEveryNth {
  Points<T> all;
  Index first;
  Index step;
  LocalMatrix<T> some;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index axis) const {
    some(i, axis) = all(first + i * step, static_cast<int>(axis));
  }
};

}  // namespace

template <class T>
SearchLevel<T> level_of(const Points<T>& own, Index first, Index step, const T* scales) {
  const Index first_place = divide_up(first, step);
  const PointSet<T> points(divide_up(first + own.count, step) - first_place, own.axes);
  for_each_entry("twill::data::level", points.count(), own.axes,
                 TakeEveryNth<T>{own, first_place * step - first, step, points.matrix()});
  const ClusterTree tree =
      points.count() > 0 ? cluster_tree(points.all(), nullptr, search_leaf_size, search_leaf_size) : ClusterTree{};
  return {points, tree, {points.all(), tree.clusters.data(), tree.boxes.data(), scales, step, first_place}};
}

template SearchLevel<float> level_of(const Points<float>&, Index, Index, const float*);
template SearchLevel<double> level_of(const Points<double>&, Index, Index, const double*);

}  // namespace twill::detail
