#pragma once

#include <twill/algorithms/data/detail/cluster_tree.hpp>
#include <twill/core/pack.hpp>

// The search of one rank's points for those nearest to a query.
namespace twill::detail {

/// A squared distance beyond which no point is a neighbour.
inline constexpr double out_of_reach = 1e37;

/// Every leaf but the last is full, and so of whole packs.
inline constexpr Index search_leaf_size = 32;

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

  /// Among the places that rule.admits(place). It goes depth first, and first into the child that lies nearer to the
  /// query, so that the limit soon falls. rule.query is the query's own place, or negative if it has none.
  template <class Rule>
  KOKKOS_FORCEINLINE_FUNCTION void search(const Point<T>& x, const Rule& rule, NearestSoFar<T>& nearest) const {
    const auto distance_to = [&](int node) {
      return squared_distance(boxes + Index{2} * node * points.axes, x, scales);
    };
    // Clusters are halved, and the points can be counted in an int.
    int waiting[32];
    waiting[0] = 0;
    for (int depth = points.count > 0 ? 1 : 0; depth > 0;) {
      const int node = waiting[--depth];
      if (distance_to(node) >= nearest.limit) continue;
      const Cluster cluster = clusters[node];
      if (cluster.child == 0) {
        scan(cluster, x, rule, nearest);
        continue;
      }
      const bool first_is_nearer = rule.query >= 0 ? rule.query < first_place + clusters[cluster.child + 1].first
                                                   : distance_to(cluster.child) < distance_to(cluster.child + 1);
      const int nearer = first_is_nearer ? 0 : 1;
      waiting[depth++] = cluster.child + 1 - nearer;
      waiting[depth++] = cluster.child + nearer;
    }
  }

  template <class Rule>
  KOKKOS_FORCEINLINE_FUNCTION void scan(const Cluster& leaf, const Point<T>& x, const Rule& rule,
                                        NearestSoFar<T>& nearest) const {
    constexpr int width = Pack<T>::width;
    constexpr int turn = width > 1 ? static_cast<int>(search_leaf_size) : 1;
    const Index end = Index{leaf.first} + leaf.count;
    for (Index first = leaf.first; first < end; first += turn) {
      const auto count = static_cast<int>(smaller(turn, end - first));
      T found[turn];
      for (int i = 0; i < count; i += width) {
        Pack<T> squares{};
        for (int axis = 0; axis < points.axes; ++axis) {
          const Pack<T> step_along =
              (Pack<T>::load(points.data + first + i + axis * points.stride) - x[axis]) * scales[axis];
          squares += step_along * step_along;
        }
        squares.store(found + i);
      }
      // No processor could predict which points pass, so they are picked without a branch.
      int passed[turn];
      int passes = 0;
      for (int i = 0; i < count; ++i) {
        passed[passes] = i;
        passes += static_cast<int>(rule.admits(first_place + first + i)) & static_cast<int>(found[i] < nearest.limit);
      }
      for (int k = 0; k < passes; ++k) {
        const int i = passed[k];
        if (found[i] < nearest.limit) nearest.add(found[i], static_cast<int>((first_place + first + i) * step));
      }
    }
  }
};

/// A level with the memory that it lies in.
template <class T>
struct SearchLevel {
  PointSet<T> points;
  ClusterTree tree;
  LevelSearch<T> search;
};

/// Local. `own` are a curve's points from its place `first` on, and `scales` multiply the steps along each axis.
template <class T>
SearchLevel<T> level_of(const Points<T>& own, Index first, Index step, const T* scales);

}  // namespace twill::detail
