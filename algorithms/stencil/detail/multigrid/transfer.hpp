#pragma once

#include <twill/algorithms/stencil/detail/partition.hpp>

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

  /// The place of (i, j, l) in a block, with `index` along the axis.
  KOKKOS_FORCEINLINE_FUNCTION Index place(const PaddedBlock& block, Index i, Index j, Index l, Index index) const {
    return block.at(axis == 0 ? index : i, axis == 1 ? index : j, axis == 2 ? index : l);
  }
  KOKKOS_FORCEINLINE_FUNCTION Index along(Index i, Index j, Index l) const { return axis == 0 ? i : axis == 1 ? j : l; }
};

/// Along a row the points go one by one, and across rows in packs.
template <class P, bool IsAlongRows>
struct TransferBody : Transfer<P> {
  static constexpr Index step = IsAlongRows ? 1 : Pack<P>::width;
  static constexpr Index entries_per_point = 3;

  KOKKOS_FORCEINLINE_FUNCTION static auto load(const P* from) {
    if constexpr (IsAlongRows) {
      return *from;
    } else {
      return Pack<P>::load(from);
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION static void store(P* to, P value, Index /*count*/) { *to = value; }
  KOKKOS_FORCEINLINE_FUNCTION static void store(P* to, const Pack<P>& values, Index count) { values.store(to, count); }

  /// With what is known of the axis as a constant.
  KOKKOS_FORCEINLINE_FUNCTION Transfer<P> known() const {
    Transfer<P> transfer = *this;
    transfer.axis = IsAlongRows ? 2 : this->axis == 0 ? 0 : 1;
    return transfer;
  }
};

/// Calls launch(is_along_rows) with a constant.
template <class P, class Launch>
void with_direction(const Transfer<P>& transfer, const Launch& launch) {
  transfer.axis == 2 ? launch(std::true_type()) : launch(std::false_type());
}

/// At each coarse point. It needs a layer of `from`'s ghosts along the axis.
template <class P, bool IsAlongRows>
struct Restrict : TransferBody<P, IsAlongRows> {
  const P* from;
  P* to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index l) const {
    const Transfer<P> t = this->known();
    const KeptPoint point = t.kept[t.along(i, j, l)];
    const P* const own = from + t.place(t.fine, i, j, l, point.fine);
    const Index here = t.coarse.at(i, j, l);
    auto sum = this->load(own);
    if (point.drops_after) sum += this->load(t.weight + here) * this->load(own + t.fine.stride(t.axis));
    if (point.drops_before) {
      sum += (P(1) - this->load(t.weight + here - t.coarse.stride(t.axis))) * this->load(own - t.fine.stride(t.axis));
    }
    this->store(to + here, sum, t.coarse.count[2] - l);
  }
};

/// At each fine point. It needs the same ghosts.
template <class P, bool IsAlongRows>
struct Interpolate : TransferBody<P, IsAlongRows> {
  const P* from;
  P* to;
  bool adds;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index l) const {
    const Transfer<P> t = this->known();
    const FinePoint point = t.origins[t.along(i, j, l)];
    const Index before = t.place(t.coarse, i, j, l, point.coarse);
    auto value = this->load(from + before);
    if (point.is_dropped) {
      const auto after = this->load(from + before + t.coarse.stride(t.axis));
      value = after + this->load(t.weight + before) * (value - after);
    }
    P* const own = to + t.fine.at(i, j, l);
    if (adds) value += this->load(own);
    this->store(own, value, t.fine.count[2] - l);
  }
};

}  // namespace twill::detail::stencil
