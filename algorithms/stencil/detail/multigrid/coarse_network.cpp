#include <twill/algorithms/stencil/detail/multigrid/coarse_network.hpp>
#include <twill/algorithms/stencil/detail/row_sweep.hpp>
#include <twill/core/detail/scalar.hpp>

// The coarse operator approximates Galerkin's PᵀAP, but stays a network along the axes. Along the coarsened axis, two
// faces join in series. A face across that axis, between two dropped points, is shared between the kept faces on either
// side by the points' mean weight, and a mass by its point's weight. Where the two weights differ by d, a gradient
// along the axis also drives a flux through that face c, so each of the two coarse faces along the axis gains c·d²/2.
// Without that, the coarse level would find a stiff inclusion too easy to bend, and overshoot.
namespace twill::detail::stencil {
namespace {

template <class P, bool IsAlongRows>
struct FindWeights : TransferBody<P, IsAlongRows> {
  const P* face;
  P* result;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index l) const {
    const Transfer<P> t = this->known();
    const KeptPoint point = t.kept[t.along(i, j, l)];
    if (!point.drops_after) return;
    const P* const own = face + t.place(t.fine, i, j, l, point.fine);
    this->store(result + t.coarse.at(i, j, l),
                this->load(own) / (this->load(own) + this->load(own + t.fine.stride(t.axis))), t.coarse.count[2] - l);
  }
};

template <class P, bool IsAlongRows>
struct CoarsenNetwork : TransferBody<P, IsAlongRows> {
  /// Along the axis, across it twice, and the masses.
  const P* from[4];
  P* to[4];
  bool has_faces;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index l) const {
    const Transfer<P> t = this->known();
    const KeptPoint point = t.kept[t.along(i, j, l)];
    const Index own = t.place(t.fine, i, j, l, point.fine);
    const Index here = t.coarse.at(i, j, l);
    const Index next = t.fine.stride(t.axis);
    const P* const w = t.weight + here;
    const P* const earlier_w = w - t.coarse.stride(t.axis);
    auto along = this->load(from[0] + own + (point.drops_after ? next : 0));
    if (point.drops_after) along *= this->load(w);
    TWILL_UNROLL
    for (int array = 1; array < 4; ++array) {
      if (from[array] == nullptr) continue;
      // A mass is shared like a face from a point to itself.
      const int across = (t.axis + array) % 3;
      const Index beside = array < 3 ? t.coarse.stride(across) : 0;
      const P* const values = from[array] + own;
      auto sum = this->load(values);
      if (point.drops_before) {
        sum += this->load(values - next) * (P(1) - (this->load(earlier_w) + this->load(earlier_w + beside)) * P(0.5));
      }
      if (point.drops_after) sum += this->load(values + next) * (this->load(w) + this->load(w + beside)) * P(0.5);
      this->store(to[array] + here, sum, t.coarse.count[2] - l);
      if (array == 3 || !point.drops_after) continue;
      const auto up = this->load(w + beside) - this->load(w);
      const auto down = this->load(w - beside) - this->load(w);
      along += (this->load(values + next) * up * up + this->load(values + next - t.fine.stride(across)) * down * down) *
               P(0.5);
    }
    if (has_faces) this->store(to[0] + here, along, t.coarse.count[2] - l);
  }
};

template <class P>
struct InvertDiagonal {
  static constexpr Index step = Pack<P>::width;
  static constexpr Index entries_per_point = 4;
  Network<P> a;
  Index corner;
  Index length;
  P* inverse;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index l) const {
    const Index place = corner + a.block.at(i, j, l);
    Pack<P> sum = a.mass != nullptr ? Pack<P>::load(a.mass + place) : Pack<P>{};
    TWILL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (a.face[axis] == nullptr) continue;
      sum += Pack<P>::load(a.face[axis] + place) + Pack<P>::load(a.face[axis] + place - a.block.stride(axis));
    }
    select(sum > Pack<P>{}, Pack<P>(1) / sum, Pack<P>{}).store(inverse + place, length - l);
  }
};

}  // namespace

template <class P>
void find_weights(const Transfer<P>& transfer, const Network<P>& fine, P* weight) {
  with_direction(transfer, [&](auto is_along_rows) {
    for_each_point<P>("twill::stencil::weights", transfer.coarse,
                      FindWeights<P, decltype(is_along_rows)::value>{{transfer}, fine.face[transfer.axis], weight});
  });
}

template <class P>
void coarsen_network(const Transfer<P>& transfer, const Network<P>& fine, const Network<P>& coarse, bool has_faces) {
  const int a = transfer.axis;
  with_direction(transfer, [&](auto is_along_rows) {
    for_each_point<P>("twill::stencil::coarsen", transfer.coarse,
                      CoarsenNetwork<P, decltype(is_along_rows)::value>{
                          {transfer},
                          {fine.face[a], fine.face[(a + 1) % 3], fine.face[(a + 2) % 3], fine.mass},
                          {coarse.face[a], coarse.face[(a + 1) % 3], coarse.face[(a + 2) % 3], coarse.mass},
                          has_faces});
  });
}

template <class P>
void invert_diagonal(const Network<P>& network, const Box& unknowns, P* inverse) {
  const PaddedBlock& block = network.block;
  for_each_point<P>("twill::stencil::diagonal",
                    {{unknowns.count[0], unknowns.count[1], unknowns.count[2]}, block.plane, block.pitch},
                    InvertDiagonal<P>{network, block.at(unknowns.first[0], unknowns.first[1], unknowns.first[2]),
                                      unknowns.count[2], inverse});
}

#define TWILL_INSTANTIATE(P)                                                                        \
  template void find_weights<P>(const Transfer<P>&, const Network<P>&, P*);                         \
  template void coarsen_network<P>(const Transfer<P>&, const Network<P>&, const Network<P>&, bool); \
  template void invert_diagonal<P>(const Network<P>&, const Box&, P*);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
