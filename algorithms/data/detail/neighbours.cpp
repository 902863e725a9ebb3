// Level l has every 2^l-th point of the curve. Its odd points are new on it, and all their earlier points are on it
// too. Each first searches its own rank's part of the level. The ball that it finds then tells which other ranks may
// have a nearer point, and only those are asked.
#include <algorithm>
#include <numeric>
#include <twill/algorithms/data/detail/nearest_search.hpp>
#include <twill/algorithms/data/detail/neighbours.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail {
namespace {

constexpr const char* neighbours_label = "twill::data::neighbours";

/// Admits the places that come before the query's when their bits are reversed.
struct ComesEarlier {
  Index query;

  KOKKOS_FORCEINLINE_FUNCTION bool admits(Index place) const {
    const Index differing = place ^ query;
    return (query & differing & -differing) != 0;
  }
};

/// This rank's new points on a level, with the nearest that each has found so far.
template <class T>
struct LevelQueries {
  LevelSearch<T> level;
  Index first_query;
  Index first_row;
  int width;
  int* lists;
  int* sizes;
  T* distances;

  KOKKOS_FORCEINLINE_FUNCTION Index place(Index item) const { return first_query + 2 * item; }
  KOKKOS_FORCEINLINE_FUNCTION Index row(Index item) const { return place(item) * level.step - first_row; }
  KOKKOS_FORCEINLINE_FUNCTION Point<T> point(Index item) const {
    return level.points.point(place(item) - level.first_place);
  }

  KOKKOS_FORCEINLINE_FUNCTION NearestSoFar<T> nearest(Index item, int size) const {
    NearestSoFar<T> heap{distances + item * width, lists + row(item) * width, width - 1, size};
    if (size == heap.room) heap.limit = heap.distances[0];
    return heap;
  }
  KOKKOS_FORCEINLINE_FUNCTION NearestSoFar<T> nearest(Index item) const { return nearest(item, sizes[row(item)] - 1); }

  KOKKOS_FORCEINLINE_FUNCTION void keep(Index item, const NearestSoFar<T>& heap) const {
    for (int i = heap.size; i < width; ++i) heap.points[i] = static_cast<int>(place(item) * level.step);
    sizes[row(item)] = heap.size + 1;
  }
};

template <class T>
struct SearchOwnPoints {
  LevelQueries<T> queries;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    NearestSoFar<T> nearest = queries.nearest(item, 0);
    queries.level.search(queries.point(item), ComesEarlier{queries.place(item)}, nearest);
    queries.keep(item, nearest);
  }
};

/// A few boxes for each rank, which hold its points. The first holds the others, since a stretch may be far from
/// convex.
struct Outlines {
  Array<const double> boxes;
  Array<const Index> starts;
};

template <class T>
Outlines outlines_of(const SpreadPoints<T>& points, const Keyed* codes) {
  const Communicator& ranks = points.rows().communicator();
  const Points<T> own = points.own();
  const Index sides = Index{2} * own.axes;
  std::vector<double> boxes;
  if (own.count > 0) {
    const ClusterTree tree = cluster_tree(own, codes, divide_up(own.count, 8));
    const std::vector<Cluster> clusters = downloaded(tree.clusters);
    const std::vector<double> all = downloaded(tree.boxes);
    boxes.assign(all.begin(), all.begin() + sides);
    for (Index i = 0; i < length(tree.clusters); ++i) {
      if (clusters[i].child == 0) boxes.insert(boxes.end(), all.begin() + i * sides, all.begin() + (i + 1) * sides);
    }
  }
  std::vector<Index> starts = all_gather_value(ranks, static_cast<Index>(boxes.size()));
  starts.insert(starts.begin(), 0);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {uploaded(neighbours_label, all_gather_values(ranks, boxes)), uploaded(neighbours_label, starts)};
}

/// The other ranks that a query must ask.
template <class T>
struct RanksInReach {
  LevelQueries<T> queries;
  const double* boxes;
  const Index* starts;
  int ranks;
  int own_rank;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Index item, const Body& body) const {
    const Point<T> x = queries.point(item);
    const T limit = queries.nearest(item).limit;
    const auto reaches = [&](Index box) { return squared_distance(boxes + box, x, queries.level.scales) < limit; };
    const Index sides = Index{2} * x.size();
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank == own_rank || starts[rank] == starts[rank + 1] || !reaches(starts[rank])) continue;
      Index box = starts[rank] + sides;
      while (box < starts[rank + 1] && !reaches(box)) box += sides;
      if (box < starts[rank + 1]) body(rank);
    }
  }

  KOKKOS_INLINE_FUNCTION Index operator()(Index item) const {
    Index count = 0;
    for_each(item, [&](int /*rank*/) { ++count; });
    return count;
  }
};

template <class T>
struct Question {
  Index place;
  T limit;
};

template <class T>
struct PoseQuestions {
  RanksInReach<T> reach;
  const Index* starts;
  Keyed* ranks;
  Question<T>* questions;
  LocalMatrix<T> points;
  Index first_item;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index item = first_item + i;
    const Point<T> x = reach.queries.point(item);
    Index question = starts[item] - starts[first_item];
    reach.for_each(item, [&](int rank) {
      ranks[question] = {static_cast<std::uint64_t>(rank), question};
      questions[question] = {reach.queries.place(item), reach.queries.nearest(item).limit};
      for (int axis = 0; axis < x.size(); ++axis) points(question, axis) = x[axis];
      ++question;
    });
  }
};

template <class T>
struct AnswerQuestions {
  LevelSearch<T> level;
  const Question<T>* questions;
  Points<T> points;
  int wanted;
  T* distances;
  int* found;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    NearestSoFar<T> nearest{distances + i * wanted, found + i * wanted, wanted, 0, questions[i].limit};
    level.search(points.point(i), ComesEarlier{questions[i].place}, nearest);
    for (int place = nearest.size; place < wanted; ++place) nearest.distances[place] = T(out_of_reach);
  }
};

template <class T>
struct MergeAnswers {
  LevelQueries<T> queries;
  const Index* starts;
  const T* distances;
  const int* found;
  Index first_item;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index item = first_item + i;
    NearestSoFar<T> nearest = queries.nearest(item);
    const Index first = starts[first_item];
    for (Index k = (starts[item] - first) * nearest.room; k < (starts[item + 1] - first) * nearest.room; ++k) {
      if (distances[k] < nearest.limit) nearest.add(distances[k], found[k]);
    }
    queries.keep(item, nearest);
  }
};

/// Collective. For the queries from `first` up to `end`.
template <class T>
void ask_some(const Communicator& ranks, const RanksInReach<T>& reach, const Index* starts, Index first, Index end) {
  const char* label = neighbours_label;
  const LevelQueries<T>& queries = reach.queries;
  const int axes = queries.level.points.axes;
  const int wanted = queries.width - 1;
  const Index count = downloaded(starts + end, 1)[0] - downloaded(starts + first, 1)[0];
  const auto addressed = allocate<Array<Keyed>>(label, count);
  const auto posed = allocate<Array<Question<T>>>(label, count);
  const PointSet<T> posed_points(count, axes);
  for_each_index(label, end - first,
                 PoseQuestions<T>{reach, starts, addressed.data(), posed.data(), posed_points.matrix(), first});

  const Exchange exchange = Exchange::to_ranks(ranks, addressed);
  const auto questions = allocate<Array<Question<T>>>(label, exchange.arriving());
  const PointSet<T> points(exchange.arriving(), axes);
  exchange.carry(posed.data(), questions.data());
  exchange.carry_points(posed_points.all(), points);
  const auto distances = allocate<Array<T>>(label, points.count() * wanted);
  const auto found = allocate<Array<int>>(label, points.count() * wanted);
  for_each_index(
      "twill::data::search", points.count(),
      AnswerQuestions<T>{queries.level, questions.data(), points.all(), wanted, distances.data(), found.data()});

  const auto their_distances = allocate<Array<T>>(label, count * wanted);
  const auto theirs = allocate<Array<int>>(label, count * wanted);
  exchange.carry_back(distances.data(), their_distances.data(), wanted);
  exchange.carry_back(found.data(), theirs.data(), wanted);
  for_each_index(label, end - first, MergeAnswers<T>{queries, starts, their_distances.data(), theirs.data(), first});
}

/// Collective. In many dimensions every query asks every rank, so they go in rounds that bound the memory.
template <class T>
void ask_other_ranks(const Communicator& ranks, const Outlines& outlines, const LevelQueries<T>& queries, Index count) {
  const RanksInReach<T> reach{queries, outlines.boxes.data(), outlines.starts.data(), ranks.size(), ranks.rank()};
  const Starts starts = starts_of(neighbours_label, count, reach);
  const Index answers_in_round = lowered_for_tests(1 << 19, 1 << 12);
  const Index rounds =
      all_reduce_value(ranks, divide_up(starts.total * queries.width, answers_in_round), Reduction::max);
  for (Index round = 0; round < rounds; ++round)
    ask_some(ranks, reach, starts.of.data(), round * count / rounds, (round + 1) * count / rounds);
}

template <class T>
std::vector<T> search_scales(const std::vector<double>& length_scales) {
  std::vector<T> scales;
  scales.reserve(length_scales.size());
  for (const double length : length_scales)
    scales.push_back(static_cast<T>(std::min<double>(1 / length, std::numeric_limits<T>::max())));
  return scales;
}

}  // namespace

template <class T>
NeighbourLists earlier_neighbours(const SpreadPoints<T>& points, const Keyed* codes,
                                  const std::vector<double>& length_scales, int wanted) {
  const Region region(neighbours_label);
  const Communicator& ranks = points.rows().communicator();
  const Points<T> own = points.own();
  const Index first = points.first();
  const int width = wanted + 1;
  NeighbourLists lists{allocate<Array<int>>(neighbours_label, own.count * width), width,
                       allocate<Array<int>>("twill::data::neighbour_counts", own.count)};
  const auto scales = uploaded(neighbours_label, search_scales<T>(length_scales));
  const Outlines outlines = ranks.size() > 1 ? outlines_of(points, codes) : Outlines{};
  for (Index step = 1; step < 2 * points.count(); step *= 2) {
    const SearchLevel<T> level = level_of(own, first, step, scales.data());
    const Index first_place = level.search.first_place;

    // The last level has the curve's first point alone.
    const Index first_query = first_place | (step < points.count() ? 1 : 0);
    const Index count = divide_up(larger(0, first_place + level.points.count() - first_query), 2);
    const auto distances = allocate<Array<T>>("twill::data::distances", count * width);
    const LevelQueries<T> queries{level.search,        first_query,        first,           width,
                                  lists.points.data(), lists.sizes.data(), distances.data()};
    for_each_index("twill::data::search", count, SearchOwnPoints<T>{queries});
    if (ranks.size() > 1) ask_other_ranks(ranks, outlines, queries, count);
  }
  return lists;
}

template NeighbourLists earlier_neighbours(const SpreadPoints<float>&, const Keyed*, const std::vector<double>&, int);
template NeighbourLists earlier_neighbours(const SpreadPoints<double>&, const Keyed*, const std::vector<double>&, int);

}  // namespace twill::detail
