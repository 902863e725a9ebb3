#pragma once

#include <twill/algorithms/data/detail/points.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/tile.hpp>

// Products with many small blocks of a kernel matrix, whose entries are made in registers.
namespace twill::detail::kernel {

inline constexpr int most_nested_axes = 3;

/// So many vectors share one evaluation of the entries.
inline constexpr int columns_at_once = 4;

/// A cell's points, or the nodes that stand for them. Nodes are given from the cell's corner, so that an offset of all
/// points costs them no digits. For points the origin is 0.
template <class T>
struct Group {
  /// Where its values start in a vector, and its coordinates in a set of places.
  Index values;
  int first;
  int count;
  T origin[most_nested_axes];
  bool are_nodes;
};

/// Asks for y += k(targets[g], sources[s])·x, for every target group g and each s of its list of partners.
template <class T>
struct GroupBatch {
  Points<T> target_places;
  Points<T> source_places;
  const Group<T>* targets;
  const Group<T>* sources;
  Index count;
  const Index* starts;
  const int* partners;
  const T* x;
  Index x_leading;
  T* y;
  Index y_leading;
  int columns;
};

/// A warp takes a group of targets, and its lanes the targets in it, so no sum is shared.
///
/// Entries come in two steps. entries.between(at, rows, target, source, places) pairs the first `rows` of a pack of
/// targets with a group of sources, and its measure(j, measures) takes a few of them from j on. entries.evaluate then
/// turns those measures into entries.
template <class T, class Entries, int Columns>
struct MultiplyGroups {
  static constexpr int sources_at_once = Machine::packs_in_flight;

  /// For a few sources, of which the first `count` exist.
  struct Measured {
    Pack<T> measures[sources_at_once];
    const T* x;
    int count;
  };

  GroupBatch<T> batch;
  Entries entries;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    const Index g = team.index() * team.warps() + team.warp();
    if (g >= batch.count || batch.starts[g] == batch.starts[g + 1]) return;
    team.lanes<T>().for_packs(0, batch.targets[g].count, [&](Index i) { multiply(g, i); });
  }

  TWILL_HOT_FUNCTION void multiply(Index g, Index i) const {
    const Group<T>& target = batch.targets[g];
    const Points<T>& places = batch.target_places;
    Pack<T> at[most_nested_axes] = {};
    TWILL_UNROLL
    for (int axis = 0; axis < most_nested_axes; ++axis) {
      if (axis < places.axes) at[axis] = Pack<T>::load(places.data + axis * places.stride + target.first + i);
    }
    const Index rows = target.count - i;
    Pack<T> sums[Columns] = {};
    // Where no other warp hides their latency, the slow roots run one turn ahead of the exponentials.
    Measured waiting{{}, batch.x, 0};
    for (Index partner = batch.starts[g]; partner < batch.starts[g + 1]; ++partner) {
      const Group<T>& source = batch.sources[batch.partners[partner]];
      const auto pairs = entries.between(at, rows, target, source, batch.source_places);
      for (int j = 0; j < source.count; j += sources_at_once) {
        Measured next{{}, batch.x + source.values + j, source.count - j};
        pairs.measure(j, next.measures);
        add(sources_at_once > 1 ? waiting : next, sums);
        waiting = next;
      }
    }
    if (sources_at_once > 1) add(waiting, sums);
    TWILL_UNROLL
    for (int column = 0; column < Columns; ++column) {
      if (column >= batch.columns) continue;
      T* y = batch.y + column * batch.y_leading + target.values + i;
      (Pack<T>::load(y, rows) + sums[column]).store(y, rows);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Measured& some, Pack<T> (&sums)[Columns]) const {
    Pack<T> values[sources_at_once];
    entries.evaluate(some.measures, values);
    TWILL_UNROLL
    for (int column = 0; column < Columns; ++column) {
      const T* x = some.x + (column < batch.columns ? column : 0) * batch.x_leading;
      TWILL_UNROLL
      for (int c = 0; c < sources_at_once; ++c) {
        if (c < some.count) sums[column] += values[c] * x[c];
      }
    }
  }
};

/// For the profile.
template <class T>
LaunchWork work_of_groups(const GroupBatch<T>& batch) {
  const std::vector<Group<T>> targets = downloaded(batch.targets, batch.count);
  const std::vector<Index> starts = downloaded(batch.starts, batch.count + 1);
  LaunchWork work;
  for (Index g = 0; g < batch.count; ++g) {
    if (starts[g] == starts[g + 1]) continue;
    const auto rows = static_cast<double>(targets[g].count);
    work.threads += static_cast<double>(smaller(targets[g].count, lanes_in(LaunchUnit::warp)));
    work.flops += 50 * rows * rows * static_cast<double>(starts[g + 1] - starts[g]);
  }
  return work;
}

template <class T, class Entries>
void launch_group_product(const GroupBatch<T>& batch, const Entries& entries) {
  const char* label = "twill::nested::groups";
  const Index teams = divide_up(batch.count, machine().warps_per_team);
  describe_launch([&] { return work_of_groups(batch); });
  if (batch.columns == 1) {
    for_each_tile<TileSchedule::dynamic>(label, teams, 0, MultiplyGroups<T, Entries, 1>{batch, entries});
  } else {
    for_each_tile<TileSchedule::dynamic>(label, teams, 0, MultiplyGroups<T, Entries, columns_at_once>{batch, entries});
  }
}

/// Its measures are the entries already.
template <class T, class Functor>
struct GroupEntriesByFunctor {
  static constexpr int width = Pack<T>::width;

  struct Pairs {
    const Functor& functor;
    Index rows;
    const Group<T>& source;
    const Points<T>& places;
    T x[most_nested_axes * width];

    template <int Count>
    KOKKOS_FORCEINLINE_FUNCTION void measure(int j, Pack<T> (&values)[Count]) const {
      for (int c = 0; c < Count && j + c < source.count; ++c) {
        T y[most_nested_axes] = {};
        for (int axis = 0; axis < places.axes; ++axis)
          y[axis] = places(source.first + j + c, axis) + source.origin[axis];
        T entries[width] = {};
        for (Index i = 0; i < rows; ++i)
          entries[i] = static_cast<T>(functor(Point<T>(x + i, width, places.axes), Point<T>(y, 1, places.axes)));
        values[c] = Pack<T>::load(entries);
      }
    }
  };

  Functor functor;

  KOKKOS_FORCEINLINE_FUNCTION Pairs between(const Pack<T> (&at)[most_nested_axes], Index rows, const Group<T>& target,
                                            const Group<T>& source, const Points<T>& places) const {
    Pairs pairs{functor, smaller(rows, width), source, places, {}};
    for (Index axis = 0; axis < most_nested_axes; ++axis)
      (at[axis] + target.origin[axis]).store(pairs.x + axis * width);
    return pairs;
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void evaluate(const Pack<T> (&measures)[Count], Pack<T> (&values)[Count]) const {
    for (int c = 0; c < Count; ++c) values[c] = measures[c];
  }
};

}  // namespace twill::detail::kernel
