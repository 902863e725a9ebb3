#pragma once

#include <twill/algorithms/data/detail/cluster_tree.hpp>
#include <twill/core/pack.hpp>

// The search of one rank's points for those nearest to a query.
namespace twill::detail::kernel {

/// A squared distance beyond which no point is a neighbour.
inline constexpr double out_of_reach = 1e37;

/// The nearest points so far, as a heap with the farthest on top.
template <class T>
struct NearestSoFar {
  T* distances;
  int* points;
  int room;
  int size = 0;
  T limit = T(out_of_reach);

  KOKKOS_FORCEINLINE_FUNCTION void add(T distance, int point) {
    int place = size;
    if (size < room) {
      for (++size; place > 0 && distances[(place - 1) / 2] < distance; place = (place - 1) / 2)
        move((place - 1) / 2, place);
    } else {
      place = 0;
      for (int child = 1; child < size; place = child, child = 2 * child + 1) {
        child += static_cast<int>(child + 1 < size && distances[child + 1] > distances[child]);
        if (distances[child] <= distance) break;
        move(child, place);
      }
    }
    distances[place] = distance;
    points[place] = point;
    if (size == room) limit = distances[0];
  }

  KOKKOS_FORCEINLINE_FUNCTION void move(int from, int to) const {
    distances[to] = distances[from];
    points[to] = points[from];
  }
};

/// To a box, which has the least and the most coordinate of each axis.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION double squared_distance(const double* sides, const Point<T>& x, const T* scales) {
  double sum = 0;
  for (int axis = 0; axis < x.size(); ++axis, sides += 2) {
    const double below = sides[0] - x[axis];
    const double above = x[axis] - sides[1];
    const double outside = below > above ? below : above;
    const double gap = (outside > 0 ? outside : 0) * scales[axis];
    sum += gap * gap;
  }
  return sum;
}

/// This rank's part of a level, which has every step-th point of the curve. Places count along the level.
template <class T>
struct LevelSearch {
  Points<T> points;
  const Cluster* clusters;
  const double* boxes;
  const T* scales;
  Index step;
  Index first_place;

  /// Depth first, and first into the child that lies nearer to the query along the curve, so that the limit soon falls.
  KOKKOS_FORCEINLINE_FUNCTION void search(const Point<T>& x, Index query, NearestSoFar<T>& nearest) const {
    // Clusters are halved, and the points can be counted in an int.
    int waiting[32];
    waiting[0] = 0;
    for (int depth = points.count > 0 ? 1 : 0; depth > 0;) {
      const int node = waiting[--depth];
      if (squared_distance(boxes + Index{2} * node * points.axes, x, scales) >= nearest.limit) continue;
      const Cluster cluster = clusters[node];
      if (cluster.child == 0) {
        scan(cluster, x, query, nearest);
        continue;
      }
      const int nearer = query < first_place + clusters[cluster.child + 1].first ? 0 : 1;
      waiting[depth++] = cluster.child + 1 - nearer;
      waiting[depth++] = cluster.child + nearer;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void scan(const Cluster& leaf, const Point<T>& x, Index query,
                                        NearestSoFar<T>& nearest) const {
    const Index end = Index{leaf.first} + leaf.count;
    for (Index i = leaf.first; i < end; i += Pack<T>::width) {
      Pack<T> squares{};
      for (int axis = 0; axis < points.axes; ++axis) {
        const Pack<T> difference = (Pack<T>::load(points.data + i + axis * points.stride) - x[axis]) * scales[axis];
        squares += difference * difference;
      }
      T found[Pack<T>::width];
      squares.store(found);
      for (Index other = i; other < smaller(i + Pack<T>::width, end); ++other) {
        const Index differing = (first_place + other) ^ query;
        const bool comes_before = (query & differing & -differing) != 0;
        if (found[other - i] < nearest.limit && comes_before)
          nearest.add(found[other - i], static_cast<int>((first_place + other) * step));
      }
    }
  }
};

}  // namespace twill::detail::kernel
