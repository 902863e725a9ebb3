#pragma once

#include <twill/algorithms/stencil/detail/partition.hpp>
#include <twill/core/pack_tuning.hpp>

// Between two stages that differ along one axis. A point that is dropped lies between two that are kept, to which it
// has the conductances c₋ and c₊. It takes the value at which their fluxes balance: w·x₋ + (1 − w)·x₊, with
// w = c₋/(c₋ + c₊). So a correction's kinks follow the jumps in k. Restriction is the transpose.
namespace twill::detail::stencil {

/// Indices are local.
struct KeptPoint {
  Index fine;
  bool drops_before;
  bool drops_after;
};

struct FinePoint {
  /// Itself, or the kept point before it.
  Index coarse;
  bool is_dropped;
};

template <class P>
struct Transfer {
  PaddedBlock fine;
  PaddedBlock coarse;
  int axis;
  const KeptPoint* kept;
  const FinePoint* origins;
  /// At each kept point, w of the point after it.
  const P* weight;
};

/// The ways to reach points: one by one, in packs across the rows, or in packs of every other point along a row.
template <class P>
struct OnePoint {
  KOKKOS_FORCEINLINE_FUNCTION static P fine(const P* from) { return *from; }
  KOKKOS_FORCEINLINE_FUNCTION static P coarse(const P* from) { return *from; }
  KOKKOS_FORCEINLINE_FUNCTION static void store(P* to, P value) { *to = value; }
};

template <class P>
struct PackOfPoints {
  Index count;

  KOKKOS_FORCEINLINE_FUNCTION static Pack<P> fine(const P* from) { return Pack<P>::load(from); }
  KOKKOS_FORCEINLINE_FUNCTION static Pack<P> coarse(const P* from) { return Pack<P>::load(from); }
  KOKKOS_FORCEINLINE_FUNCTION void store(P* to, const Pack<P>& values) const { values.store(to, count); }
};

template <class P>
struct EveryOtherPoint {
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int source(int element) { return 2 * element; }
  KOKKOS_FORCEINLINE_FUNCTION static Pack<P> fine(const P* from) {
    return shuffle<EveryOtherPoint>(Pack<P>::load(from), Pack<P>::load(from + Pack<P>::width));
  }
  KOKKOS_FORCEINLINE_FUNCTION static Pack<P> coarse(const P* from) { return Pack<P>::load(from); }
  KOKKOS_FORCEINLINE_FUNCTION static void store(P* to, const Pack<P>& values) { values.store(to); }
};

/// A body for for_each_point on the coarse block. It calls work(transfer, way, point, its fine place, its coarse
/// place).
template <class P, class Work>
struct AtKeptPoints {
  static constexpr Index step = Pack<P>::width;
  static constexpr Index entries_per_point = 4;
  Transfer<P> t;
  Work work;

  KOKKOS_FORCEINLINE_FUNCTION auto in_row(Index i, Index j) const {
    const KeptPoint row = t.axis == 2 ? KeptPoint{} : t.kept[t.axis == 0 ? i : j];
    const Index own = t.fine.at(t.axis == 0 ? row.fine : i, t.axis == 1 ? row.fine : j, 0);
    const Index here = t.coarse.at(i, j, 0);
    return [this, row, own, here](Index l) TWILL_INLINED {
      const Index count = t.coarse.count[2] - l;
      if (t.axis != 2) return work(t, PackOfPoints<P>{count}, row, own + l, here + l);
      const KeptPoint* const points = t.kept + l;
      if constexpr (step > 1) {
        if (count >= step && points->drops_before && points[step - 1].drops_after &&
            points[step - 1].fine - points->fine == 2 * step - 2)
          return work(t, EveryOtherPoint<P>(), {0, true, true}, own + points->fine, here + l);
      }
      for (Index e = 0; e < smaller(step, count); ++e)
        work(t, OnePoint<P>(), points[e], own + points[e].fine, here + l + e);
    };
  }
};

/// It needs a layer of `from`'s ghosts along the axis.
template <class P>
struct Restrict {
  const P* from;
  P* to;

  template <class Way>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Transfer<P>& t, const Way& way, const KeptPoint& point, Index own,
                                              Index here) const {
    const Index next = t.fine.stride(t.axis);
    auto sum = way.fine(from + own);
    if (point.drops_after) sum += way.coarse(t.weight + here) * way.fine(from + own + next);
    if (point.drops_before)
      sum += (P(1) - way.coarse(t.weight + here - t.coarse.stride(t.axis))) * way.fine(from + own - next);
    way.store(to + here, sum);
  }
};

template <int Width, int Half>
struct TakingTurns {
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int source(int element) {
    return Half * Width / 2 + element / 2 + element % 2 * Width;
  }
};

/// A body for for_each_point on the fine block. It needs the same ghosts.
template <class P>
struct Interpolate {
  static constexpr int width = Pack<P>::width;
  static constexpr Index step = width > 1 ? 2 * width : 1;
  static constexpr Index entries_per_point = 3;
  Transfer<P> t;
  const P* from;
  P* to;
  bool adds;

  template <class Way>
  KOKKOS_FORCEINLINE_FUNCTION auto value(const Way& way, Index before, bool is_dropped) const {
    if (!is_dropped) return way.coarse(from + before);
    const auto after = way.coarse(from + before + t.coarse.stride(t.axis));
    return after + way.coarse(t.weight + before) * (way.coarse(from + before) - after);
  }

  template <class Way, class Values>
  KOKKOS_FORCEINLINE_FUNCTION void put(const Way& way, Index own, const Values& values) const {
    way.store(to + own, adds ? values + way.fine(to + own) : values);
  }

  KOKKOS_FORCEINLINE_FUNCTION void along_row(Index own, Index before, const FinePoint* points, Index count) const {
    if constexpr (width > 1) {
      const FinePoint first = points[0];
      const Index odd = first.is_dropped ? 1 : 0;
      if (count >= step && points[step - 1].is_dropped != first.is_dropped &&
          points[step - 1].coarse - first.coarse == width - 1 + odd) {
        const PackOfPoints<P> whole{width};
        const Pack<P> evens = value(whole, before + first.coarse, first.is_dropped);
        const Pack<P> odds = value(whole, before + first.coarse + odd, !first.is_dropped);
        put(whole, own, shuffle<TakingTurns<width, 0>>(evens, odds));
        return put(whole, own + width, shuffle<TakingTurns<width, 1>>(evens, odds));
      }
    }
    for (Index e = 0; e < smaller(step, count); ++e)
      put(OnePoint<P>(), own + e, value(OnePoint<P>(), before + points[e].coarse, points[e].is_dropped));
  }

  KOKKOS_FORCEINLINE_FUNCTION auto in_row(Index i, Index j) const {
    const FinePoint row = t.axis == 2 ? FinePoint{} : t.origins[t.axis == 0 ? i : j];
    const Index before = t.coarse.at(t.axis == 0 ? row.coarse : i, t.axis == 1 ? row.coarse : j, 0);
    const Index own = t.fine.at(i, j, 0);
    return [this, row, before, own](Index l) TWILL_INLINED {
      const Index count = t.fine.count[2] - l;
      if (t.axis == 2) return along_row(own + l, before, t.origins + l, count);
      TWILL_UNROLL
      for (Index e = 0; e < step; e += width) {
        const PackOfPoints<P> way{count - e};
        if (e < count) put(way, own + l + e, value(way, before + l + e, row.is_dropped));
      }
    };
  }
};

}  // namespace twill::detail::stencil
