#include <twill/algorithms/eigen/detail/secular.hpp>
#include <twill/algorithms/eigen/detail/secular_root.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/copy_block.hpp>

namespace twill::detail::eigen {
namespace {

/// A pack of neighbouring places in a merge. Elements beyond its last pole repeat that one.
struct RootPack {
  const Lanes<double>& lanes;
  const Merge& merge;
  Index first;

  KOKKOS_INLINE_FUNCTION Index end() const { return merge.first + merge.kept; }

  KOKKOS_INLINE_FUNCTION Pack<double> load(const double* array) const {
    return Pack<double>::generate([&](int lane) { return array[smaller(first + lane, end() - 1)]; });
  }

  KOKKOS_INLINE_FUNCTION void store(const Pack<double>& pack, double* array) const {
    lanes.once([&] { pack.store(array + first, end() - first); });
  }
};

struct FindRoots {
  static constexpr double flops_per_pole = 150;
  SecularPairs pairs;
  const double* given_weights;

  KOKKOS_INLINE_FUNCTION void operator()(const RootPack& places) const {
    const SecularRoots roots(places.lanes, pairs.poles, given_weights, places.merge, places.first);
    places.store(roots.origins(), pairs.origins);
    places.store(roots.offsets(), pairs.offsets);
  }
};

/// Adding another multiplies.
struct RunningProduct {
  Pack<double> value = Pack<double>(1);

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const RunningProduct& other) { value *= other.value; }
};

/// weight² = Π(root - pole) / Π(other pole - pole). Roots and poles interlace, so no partial product leaves the range.
struct FindWeights {
  static constexpr double flops_per_pole = 20;
  SecularPairs pairs;
  const double* given_weights;

  KOKKOS_INLINE_FUNCTION void operator()(const RootPack& places) const {
    using P = Pack<double>;
    const P pole = places.load(pairs.poles);
    const auto square = places.lanes.sum<RunningProduct>(places.merge.kept, [&](Index i, RunningProduct& product) {
      const Index k = places.merge.first + i;
      const P apart = P(pairs.poles[k]) - pole;
      const P to_root = P(pairs.origins[k]) - pole + P(pairs.offsets[k]);
      product += {to_root / select(P(0) < apart * apart, apart, P(1))};
    });
    const P size = sqrt(square.value);
    places.store(select(places.load(given_weights) < P(0), -size, size), pairs.weights);
  }
};

struct FindNorms {
  static constexpr double flops_per_pole = 20;
  SecularPairs pairs;

  KOKKOS_INLINE_FUNCTION void operator()(const RootPack& places) const {
    using P = Pack<double>;
    const P origin = places.load(pairs.origins);
    const P offset = places.load(pairs.offsets);
    const auto square = places.lanes.sum<Sums<double, 1>>(places.merge.kept, [&](Index i, Sums<double, 1>& sum) {
      const Index k = places.merge.first + i;
      const P entry = P(pairs.weights[k]) / (P(pairs.poles[k]) - origin - offset);
      sum.of[0] += entry * entry;
    });
    places.store(P(1) / sqrt(square.of[0]), pairs.inverse_norms);
  }
};

template <class Body>
struct OwnRootPacks {
  Body body;
  const Merge* merges;
  Index packs_per_merge;
  int rank;
  int ranks;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<double>& lanes, Index turn) const {
    const Index pack = turn * ranks + rank;
    const Merge& merge = merges[pack / packs_per_merge];
    const RootPack places{lanes, merge, merge.first + pack % packs_per_merge * Pack<double>::width};
    if (places.first < places.end()) body(places);
  }
};

/// Deals the packs to the ranks in turn. Each result is 0 on the other ranks, so its sum is exact.
template <class Body>
void share_out(const char* label, const Communicator& ranks, const Deflation& deflation, const Body& body,
               double* results, Index count) {
  const Index packs = divide_up(deflation.most_kept, Pack<double>::width);
  const Index turns = divide_up(larger(0, packs * deflation.merge_count - ranks.rank()), ranks.size());
  describe_launch([&] {
    const auto roots = static_cast<double>(turns * Pack<double>::width);
    return LaunchWork{static_cast<double>(turns * smaller(machine().lanes, deflation.most_kept)), 0,
                      Body::flops_per_pole * roots * static_cast<double>(deflation.most_kept)};
  });
  for_each_on_lanes<double>(label, turns,
                            OwnRootPacks<Body>{body, deflation.merges.device(), packs, ranks.rank(), ranks.size()});
  sum_over_ranks(ranks, results, count);
}

}  // namespace

SecularPairs solve_secular(const TridiagonalProblem& problem, const Deflation& deflation, const Mirrored<double>& room,
                           double* values) {
  const Index n = problem.matrix.n;
  double* start = room.device();
  const SecularPairs pairs{deflation.poles.device(), start, start + n, start + 2 * n, start + 3 * n};
  const double* given = deflation.weights.device();
  scale(LocalMatrix<double>(start, n, 4), 0);
  share_out("twill::eigen::roots", problem.ranks, deflation, FindRoots{pairs, given}, pairs.origins, 2 * n);
  share_out("twill::eigen::weights", problem.ranks, deflation, FindWeights{pairs, given}, pairs.weights, n);
  share_out("twill::eigen::norms", problem.ranks, deflation, FindNorms{pairs}, pairs.inverse_norms, n);

  room.download();
  for (Index node = 0; node < deflation.merge_count; ++node) {
    const Merge& merge = deflation.merges.host()[node];
    for (Index j = merge.first; j < merge.first + merge.kept; ++j) values[j] = room.host()[j] + room.host()[n + j];
  }
  return pairs;
}

}  // namespace twill::detail::eigen
