#pragma once

#include <twill/algorithms/kernel/detail/block_product.hpp>
#include <twill/algorithms/kernel/detail/formula.hpp>
#include <twill/core/lanes.hpp>
#include <twill/core/tile.hpp>

namespace twill::detail::kernel {

/// y += K·x with K made in registers, tile by tile. A team takes one square tile: its lanes run over the sources, and
/// each warp keeps the sums of a few targets. A symmetric K uses each entry twice, for the target's sum and the
/// source's.
///
/// No sum needs an atomic. The tiles are taken along wrapped diagonals: diagonal number `shift` pairs tile t of one
/// side with tile t + shift of the other, so its teams all write different rows. Diagonals that run at once write to
/// different copies of the result, the layers, which are added at the end.
template <class T>
struct FusedTiles {
  static constexpr int group = Machine::registers / 4;

  /// Of a tile, in whole packs and whole groups.
  Index edge;
  Formula<T> formula;
  Points<T> targets;
  Points<T> sources;
  const T* target_x;
  const T* source_x;
  Pairing pairing;
  /// Each has the targets' sums, and then any of the sources.
  T* layers;
  Index layer_size;
  Index first_shift = 0;

  KOKKOS_INLINE_FUNCTION Index target_tiles() const { return divide_up(targets.count, edge); }
  KOKKOS_INLINE_FUNCTION Index source_tiles() const { return divide_up(sources.count, edge); }
  /// A launch has a team for each tile of the leading side, in each layer. If both sides get sums, the shorter leads,
  /// so that no two teams meet. Otherwise the targets lead, so that many targets need only one layer.
  KOKKOS_INLINE_FUNCTION bool targets_lead() const {
    return pairing == Pairing::one_way || target_tiles() <= source_tiles();
  }
  KOKKOS_INLINE_FUNCTION Index leading() const { return targets_lead() ? target_tiles() : source_tiles(); }
  KOKKOS_INLINE_FUNCTION Index following() const { return targets_lead() ? source_tiles() : target_tiles(); }
  Index shifts() const { return pairing == Pairing::within ? following() / 2 + 1 : following(); }

  /// The sources' x, and each warp's sums for them.
  std::size_t scratch_bytes() const { return Tile::room_for<T>(edge * (1 + machine().warps_per_team)); }

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    const Index layer = team.index() / leading();
    const Index shift = first_shift + layer;
    const Index tile = team.index() % leading();
    const Index partner = (tile + shift) % following();
    // A shift by half the tiles would meet each pair twice.
    if (pairing == Pairing::within && 2 * shift == following() && tile >= shift) return;
    const Index first_target = (targets_lead() ? tile : partner) * edge;
    const Index first_source = (targets_lead() ? partner : tile) * edge;
    const bool both_ways = pairing == Pairing::both_ways || (pairing == Pairing::within && shift > 0);
    multiply(team, first_target, first_source, both_ways, layers + layer * layer_size);
  }

  KOKKOS_INLINE_FUNCTION void multiply(const Tile& team, Index first_target, Index first_source, bool both_ways,
                                       T* sums) const {
    const Index end_target = smaller(first_target + edge, targets.count);
    const Points<T> tile = sources.some(first_source, smaller(edge, sources.count - first_source));
    const int warps = team.warps();
    T* const scratch = team.scratch<T>(edge * (1 + warps));
    team.for_each(1 + warps, static_cast<int>(edge), [&](int column, int i) {
      scratch[column * edge + i] = column == 0 && i < tile.count ? source_x[first_source + i] : 0;
    });
    team.barrier();

    const Lanes<T> lanes = team.lanes<T>();
    const T* x = scratch;
    T* y = scratch + edge * (1 + team.warp());
    for (Index j = first_target + Index{group} * team.warp(); j < end_target; j += Index{group} * warps) {
      const Sums<T, group> found = both_ways ? sweep<true>(lanes, tile, j, x, y) : sweep<false>(lanes, tile, j, x, y);
      lanes.once([&] {
        TWILL_UNROLL
        for (int c = 0; c < group; ++c) {
          if (j + c < end_target) sums[j + c] += found.of[c].sum();
        }
      });
    }
    if (!both_ways) return;

    team.barrier();
    team.for_each(static_cast<int>(tile.count), [&](int i) {
      for (int warp = 0; warp < warps; ++warp) sums[targets.count + first_source + i] += scratch[edge * (1 + warp) + i];
    });
  }

  /// The sums of the group of targets from j on. Both ways, it also adds their terms to the sources' y.
  template <bool BothWays>
  TWILL_HOT_FUNCTION Sums<T, group> sweep(const Lanes<T>& lanes, const Points<T>& tile, Index j, const T* x,
                                          T* y) const {
    // Copies, which the stores cannot alias.
    const Formula<T> kernel = formula;
    const Points<T> others = targets;
    T weights[group];
    TWILL_UNROLL
    for (int c = 0; c < group; ++c) weights[c] = BothWays && j + c < others.count ? target_x[j + c] : 0;

    // Where no other warp hides their latency, the slow roots run one pack ahead, beside the exponentials.
    constexpr Index lead = Machine::packs_in_flight > 1 ? Pack<T>::width : 0;
    Pack<T> ahead[group] = {};
    if (lead > 0) kernel.template measure<0, 1>(tile, 0, others, j, ahead);

    return lanes.template sum_packs<group>(0, tile.count, [&](Index i, Sums<T, group>& sums) TWILL_INLINED {
      Pack<T> a[group];
      kernel.template measure<0, 1>(tile, i + lead, others, j, a);
      TWILL_UNROLL
      for (int c = 0; c < (lead > 0 ? group : 0); ++c) {
        const Pack<T> next = a[c];
        a[c] = ahead[c];
        ahead[c] = next;
      }
      Pack<T> values[group];
      kernel.evaluate(a, values);
      const Pack<T> source = Pack<T>::load(x + i);
      TWILL_UNROLL
      for (int c = 0; c < group; ++c) sums.of[c] += values[c] * source;
      if (BothWays) {
        Pack<T> halves[2] = {Pack<T>::load(y + i), {}};
        TWILL_UNROLL
        for (int c = 0; c < group; ++c) halves[c % 2] += values[c] * weights[c];
        (halves[0] + halves[1]).store(y + i);
      }
    });
  }
};

}  // namespace twill::detail::kernel
