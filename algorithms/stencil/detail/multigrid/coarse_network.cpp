#include <twill/algorithms/stencil/detail/multigrid/coarse_network.hpp>
#include <twill/algorithms/stencil/detail/row_sweep.hpp>
#include <twill/core/detail/scalar.hpp>

// The coarse operator approximates Galerkin's PᵀAP, but stays a network along the axes. Along the coarsened axis, two
// faces join in series, and a dropped point's mass is shared by its weight w.
//
// A face c across that axis joins two dropped points a and b, each between its kept points L and R. Their difference is
// wₐ(Lₐ − L_b) + (1 − wₐ)(Rₐ − R_b) + (wₐ − w_b)(L_b − R_b), or the same with a and b exchanged. So c is shared between
// the kept faces by wₐ, and b's coarse face along the axis gains c·(wₐ − w_b)². The two forms are mixed so that this
// gain goes to the face that is already the stronger. Otherwise a stiff inclusion would grow on each level, into its
// neighbours.
namespace twill::detail::stencil {
namespace {

template <class P>
struct FindTransferWeights {
  const P* face;
  P* result;

  template <class Way>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Transfer<P>& t, const Way& way, const KeptPoint& point, Index own,
                                              Index here) const {
    const auto before = way.fine(face + own);
    way.store(result + here,
              point.drops_after ? before / (before + way.fine(face + own + t.fine.stride(t.axis))) : before);
  }
};

template <class P>
struct CoarsenNetwork {
  static constexpr P least = std::numeric_limits<P>::min();
  /// Along the axis, across it twice, and the masses.
  const P* from[4];
  P* to[4];
  bool has_faces;
  P stiffening;

  template <class Way>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Transfer<P>& t, const Way& way, const KeptPoint& point, Index own,
                                              Index here) const {
    const Index next = t.fine.stride(t.axis);
    const Index earlier = here - t.coarse.stride(t.axis);
    const auto weight = [&](Index kept) TWILL_INLINED { return way.coarse(t.weight + kept); };
    const auto series = [&](Index dropped, Index kept)
                            TWILL_INLINED { return weight(kept) * way.fine(from[0] + dropped); };
    auto along = point.drops_after ? series(own + next, here) : way.fine(from[0] + own);
    TWILL_UNROLL
    for (int array = 1; array < 3; ++array) {
      if (from[array] == nullptr) continue;
      const Index fine_side = t.fine.stride((t.axis + array) % 3);
      const Index side = t.coarse.stride((t.axis + array) % 3);
      // Of the gain, for a dropped point and its neighbour on one side.
      const auto own_part = [&](Index dropped, Index kept, int step) TWILL_INLINED {
        const auto mine = series(dropped, kept);
        return mine / (mine + series(dropped + step * fine_side, kept + step * side) + P{least});
      };
      const auto share = [&](Index dropped, Index kept) TWILL_INLINED {
        return weight(kept) + own_part(dropped, kept, 1) * (weight(kept + side) - weight(kept));
      };
      const auto gain = [&](int step) TWILL_INLINED {
        const auto difference = weight(here + step * side) - weight(here);
        return way.fine(from[array] + own + next - (step < 0 ? fine_side : 0)) * difference * difference *
               own_part(own + next, here, step);
      };
      auto sum = way.fine(from[array] + own);
      if (point.drops_before) sum += way.fine(from[array] + own - next) * (P(1) - share(own - next, earlier));
      if (point.drops_after) {
        sum += way.fine(from[array] + own + next) * share(own + next, here);
        along += (gain(1) + gain(-1)) * stiffening;
      }
      way.store(to[array] + here, sum);
    }
    way.store(to[0] + here, along * P(has_faces ? 1 : 0));
    if (from[3] != nullptr) Restrict<P>{from[3], to[3]}(t, way, point, own, here);
  }
};

template <class P>
struct InvertDiagonal {
  static constexpr Index step = Pack<P>::width;
  static constexpr Index entries_per_point = 4;
  Network<P> a;
  Index first[3];
  Index end[3];
  P* inverse;

  KOKKOS_FORCEINLINE_FUNCTION auto in_row(Index i, Index j) const {
    const bool has_unknowns = i >= first[0] && i < end[0] && j >= first[1] && j < end[1];
    return [this, has_unknowns, start = a.block.at(i, j, 0)](Index l) TWILL_INLINED {
      const Pack<P> sum = has_unknowns ? diagonal(start + l) : Pack<P>{};
      const Mask<P> counts = sum > Pack<P>{} && Mask<P>::first(end[2] - l) && !Mask<P>::first(first[2] - l);
      select(counts, Pack<P>(1) / sum, Pack<P>{}).store(inverse + start + l, a.block.count[2] - l);
    };
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack<P> diagonal(Index place) const {
    Pack<P> sum = a.mass != nullptr ? Pack<P>::load(a.mass + place) : Pack<P>{};
    TWILL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (a.face[axis] == nullptr) continue;
      sum += Pack<P>::load(a.face[axis] + place) + Pack<P>::load(a.face[axis] + place - a.block.stride(axis));
    }
    return sum;
  }
};

}  // namespace

template <class P>
void find_weights(const Transfer<P>& transfer, const Network<P>& fine, P* weight) {
  for_each_point<P>("twill::stencil::weights", transfer.coarse,
                    AtKeptPoints<P, FindTransferWeights<P>>{transfer, {fine.face[transfer.axis], weight}});
}

template <class P>
void coarsen_network(const Transfer<P>& transfer, const Network<P>& fine, const Network<P>& coarse, bool has_faces,
                     double stiffening) {
  const int a = transfer.axis;
  const CoarsenNetwork<P> work{{fine.face[a], fine.face[(a + 1) % 3], fine.face[(a + 2) % 3], fine.mass},
                               {coarse.face[a], coarse.face[(a + 1) % 3], coarse.face[(a + 2) % 3], coarse.mass},
                               has_faces,
                               static_cast<P>(stiffening)};
  for_each_point<P>("twill::stencil::coarsen", transfer.coarse, AtKeptPoints<P, CoarsenNetwork<P>>{transfer, work});
}

template <class P>
void invert_diagonal(const Network<P>& network, const Box& unknowns, P* inverse) {
  InvertDiagonal<P> body{network, {}, {}, inverse};
  for (int axis = 0; axis < 3; ++axis) {
    body.first[axis] = unknowns.first[axis];
    body.end[axis] = unknowns.first[axis] + unknowns.count[axis];
  }
  for_each_point<P>("twill::stencil::diagonal", network.block, body);
}

#define TWILL_INSTANTIATE(P)                                                                                \
  template void find_weights<P>(const Transfer<P>&, const Network<P>&, P*);                                 \
  template void coarsen_network<P>(const Transfer<P>&, const Network<P>&, const Network<P>&, bool, double); \
  template void invert_diagonal<P>(const Network<P>&, const Box&, P*);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
