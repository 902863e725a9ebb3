#pragma once

#include <twill/algorithms/data/detail/points.hpp>
#include <twill/algorithms/hierarchical/detail/block.hpp>
#include <twill/algorithms/hierarchical/detail/block_tree.hpp>
#include <twill/core/random.hpp>

// Adaptive cross approximation (ACA) with partial pivoting. It builds A ≈ U·Vᵀ one term, a
// cross, at a time: take a line (a row or a column) of the residual A − U·Vᵀ, pivot on its largest entry, take the line
// that crosses it there, and add their product over the pivot. We call the first the leading line, and the second the
// following line. A turn makes one line, and then chooses the next. A kernel takes all of a block's turns.
//
// A leading line with a small residual proves little, because points repeat, lie on grids or lie beyond the kernel's
// reach. So a block ends only after several more lines, the probes, are small too. They are mostly at points that are
// far from all that it has used, and near the other cluster.
namespace twill::detail::hierarchical {

template <class T>
struct CrossState {
  ClusterPair pair;
  /// The highest rank that it has room for. Three more columns hold the current line, and `gaps` and `nearness`.
  int capacity;
  /// The squared Frobenius norm that the residual may have.
  double allowed;
  /// The current line has an entry for each point of `side` (0 for a column, 1 for a row), and belongs to `point` of
  /// the other side.
  int side;
  int point;
  /// The pivot if the current line is a following one, and else 0.
  T pivot;
  T largest;
  int small_lines;
  T most_nearness[2];
  bool is_done;
};

template <class T>
struct CrossBatch {
  static constexpr int probes = 10;

  Geometry geometry;
  /// The targets, and the sources from first_source on.
  Points<T> points;
  Index first_source;
  /// A block that fills its capacity is then done, and has not failed.
  bool rank_is_fixed;
  Block<T>* blocks;
  CrossState<T>* states;

  KOKKOS_FORCEINLINE_FUNCTION Index first_point(const Block<T>& block, int side) const {
    return block.first[side] + side * first_source;
  }

  /// Each point's squared distance to the nearest used one, which is 0 in the padding.
  KOKKOS_FORCEINLINE_FUNCTION static T* gaps(const Block<T>& block, const CrossState<T>& state, int side) {
    return block.line(side, state.capacity + 1);
  }

  /// One over each point's squared distance to the other cluster's box.
  KOKKOS_FORCEINLINE_FUNCTION static T* nearness(const Block<T>& block, const CrossState<T>& state, int side) {
    return block.line(side, state.capacity + 2);
  }

  /// Sums the squares of along(coordinates, axis), in length scales, for a pack of points.
  template <class Along>
  KOKKOS_FORCEINLINE_FUNCTION Pack<T> squared_distances(Index first, const Along& along) const {
    Pack<T> sum{};
    for (int axis = 0; axis < points.axes; ++axis) {
      const Pack<T> step = along(Pack<T>::load(points.data + first + axis * points.stride), axis) *
                           static_cast<T>(geometry.inverse_lengths[axis]);
      sum += step * step;
    }
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void keep(Index index, const Block<T>& block, const CrossState<T>& state) const {
    blocks[index] = block;
    states[index] = state;
  }

  /// Fills `gaps` and `nearness`, and chooses the column of the source that is nearest to the targets.
  template <class AnyLanes>
  KOKKOS_INLINE_FUNCTION void start(const AnyLanes& lanes, Index index, const Block<T>& block,
                                    CrossState<T> state) const {
    using P = Pack<T>;
    TWILL_UNROLL
    for (int side = 0; side < 2; ++side) {
      const double* other = geometry.box(state.pair, 1 - side);
      const auto nearest = lanes.argmax(block.padded(side), [&](Index i) TWILL_INLINED {
        const P squares = squared_distances(first_point(block, side) + i, [&](const P& x, Index axis) {
          return max(P{}, max(P(static_cast<T>(other[2 * axis])) - x, x - P(static_cast<T>(other[2 * axis + 1]))));
        });
        const P is_point = select(Mask<T>::first(block.count[side] - i), 1, 0);
        const P near = is_point / (squares + P(T(1e-30)));
        (is_point * T(1e30)).store(gaps(block, state, side) + i);
        near.store(nearness(block, state, side) + i);
        return near;
      });
      state.most_nearness[side] = nearest.value;
      state.point = nearest.index;
    }
    lanes.once([&] { keep(index, block, state); });
  }

  /// Makes the residual's current line, and notes that its point is used. Of both sides it takes only the points from
  /// `first` up to `end`.
  template <class AnyLanes, class Entries>
  KOKKOS_FORCEINLINE_FUNCTION void make_line(const AnyLanes& lanes, const Entries& entries, const Block<T>& block,
                                             const CrossState<T>& state, Index first, Index end) const {
    constexpr int packs = Machine::packs_in_flight;
    constexpr Index width = Pack<T>::width;
    const int side = state.side;
    const Index rows = block.padded(side);
    const Index own_point = first_point(block, 1 - side) + state.point;
    lanes.for_each(divide_up(larger(0, smaller(end, rows) - first), packs * width), [&](Index piece) TWILL_INLINED {
      const Index i = first + piece * packs * width;
      Pack<T> values[packs];
      entries(points, first_point(block, side) + i, block.count[side] - i, own_point, values);
      T* column = block.line(side, 0);
      const T* weight = block.line(1 - side, 0) + state.point;
      for (int k = 0; k < block.rank; ++k, column += block.leading(), weight += block.leading()) {
        // Packs beyond the end read the last one again, and are dropped.
        TWILL_UNROLL
        for (int p = 0; p < packs; ++p)
          values[p] -= Pack<T>::load(column + smaller(i + p * width, rows - width)) * *weight;
      }
      TWILL_UNROLL
      for (int p = 0; p < packs; ++p) {
        const Index row = i + p * width;
        if (row < rows) select(Mask<T>::first(block.count[side] - row), values[p], 0).store(column + row);
      }
    });

    T* gap = gaps(block, state, 1 - side);
    lanes.for_packs(first, larger(first, smaller(end, block.padded(1 - side))), [&](Index i) TWILL_INLINED {
      const Pack<T> squares = squared_distances(first_point(block, 1 - side) + i, [&](const Pack<T>& x, int axis) {
        return x - Pack<T>(points(own_point, axis));
      });
      min(squares, Pack<T>::load(gap + i)).store(gap + i);
    });
  }

  /// After make_line. It may find instead that the block is done, or has failed.
  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION void choose_next_line(const AnyLanes& lanes, Block<T>& block,
                                                    CrossState<T>& state) const {
    if (state.pivot != 0) {
      state.point = scale_following_line(lanes, block, state);
      state.side = 1 - state.side;
      state.pivot = 0;
      ++block.rank;
      state.is_done =
          block.rank == smaller(block.count[0], block.count[1]) || (rank_is_fixed && block.rank == state.capacity);
    } else if (!leads_to_cross(lanes, block, state)) {
      state.is_done = !turns_to_probe(lanes, block, state);
    } else if (block.rank == state.capacity) {
      block.rank = Block<T>::failed;
      state.is_done = true;
    }
  }

  /// Divides it by the pivot, and returns the unused point at which it is largest.
  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION int scale_following_line(const AnyLanes& lanes, const Block<T>& block,
                                                       const CrossState<T>& state) const {
    using P = Pack<T>;
    T* line = block.line(state.side, block.rank);
    const T* gap = gaps(block, state, state.side);
    const T factor = 1 / state.pivot;
    return lanes
        .argmax(block.padded(state.side),
                [&](Index i) TWILL_INLINED {
                  const P scaled = P::load(line + i) * factor;
                  scaled.store(line + i);
                  return select(P{} < P::load(gap + i), abs(scaled), P{});
                })
        .index;
  }

  /// If the leading line is not small, the state turns to the line that follows it.
  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION bool leads_to_cross(const AnyLanes& lanes, const Block<T>& block,
                                                  CrossState<T>& state) const {
    T* line = block.line(state.side, block.rank);
    const auto peak =
        lanes.argmax(block.padded(state.side), [&](Index i) TWILL_INLINED { return abs(Pack<T>::load(line + i)); });
    T squares[1];
    column_group<1>(lanes, block, state.side, block.rank).dot(line, squares);
    state.largest = peak.value > state.largest ? peak.value : state.largest;
    const bool is_rounding = peak.value <= (sizeof(T) == 8 ? 0x1p-50 : 0x1p-21) * state.largest;
    if (is_rounding || double{squares[0]} * block.count[1 - state.side] <= state.allowed) return false;
    state.pivot = line[peak.index];
    state.side = 1 - state.side;
    state.point = peak.index;
    state.small_lines = 0;
    return true;
  }

  /// After a small line. The sides take turns until the probes are spent. A block whose rank nears its size may lack a
  /// term that shows in only a few lines, so it goes on through every unused point of its shorter side.
  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION bool turns_to_probe(const AnyLanes& lanes, const Block<T>& block,
                                                  CrossState<T>& state) const {
    if (++state.small_lines <= probes) {
      const int side = state.side;
      const int round = (state.small_lines - 1) / 2;
      state.point = round < 3 ? widest_gap(lanes, block, state, side, round)
                              : random_unused(lanes, block, state, side, round).index;
      state.side = 1 - side;
      return true;
    }
    const int shorter = block.count[1] < block.count[0] ? 1 : 0;
    if (block.count[shorter] > 2 * block.rank + 16) return false;
    const auto unused = random_unused(lanes, block, state, shorter, 0);
    state.point = unused.index;
    state.side = 1 - shorter;
    return unused.value > 0;
  }

  /// Rounds 0, 1 and 2 weigh the gaps by nearness to the 32nd, the 4th and no power.
  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION int widest_gap(const AnyLanes& lanes, const Block<T>& block, const CrossState<T>& state,
                                             int side, int round) const {
    const T* gap = gaps(block, state, side);
    const T* near = nearness(block, state, side);
    const T to_share = 1 / state.most_nearness[side];
    return lanes
        .argmax(block.padded(side),
                [&](Index i) TWILL_INLINED {
                  Pack<T> weight = round == 2 ? Pack<T>(1) : Pack<T>::load(near + i) * to_share;
                  for (int squaring = 3 * round; squaring < 5; ++squaring) weight = weight * weight;
                  return weight * Pack<T>::load(gap + i);
                })
        .index;
  }

  /// On a grid the widest gaps line up with the points that were used, and random points do not. The value is 0 if all
  /// are used.
  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION MaxLocation<T> random_unused(const AnyLanes& lanes, const Block<T>& block,
                                                           const CrossState<T>& state, int side, int round) const {
    using P = Pack<T>;
    const T* gap = gaps(block, state, side);
    const T count = static_cast<T>(block.count[side]);
    const T start =
        count * (1 + RandomEntries<float>(block.rank)(block.first[side], block.first[1 - side] + round)) / 2;
    return lanes.argmax(block.padded(side), [&](Index i) TWILL_INLINED {
      const P place = P::iota(0) + P(static_cast<T>(i + 1));
      return select(P{} < P::load(gap + i), select(place < P(start + 1), place + P(count), place), P{});
    });
  }
};

}  // namespace twill::detail::hierarchical
