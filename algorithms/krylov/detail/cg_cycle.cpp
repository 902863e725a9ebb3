#include <twill/algorithms/krylov/detail/cycle.hpp>

// Preconditioned conjugate gradients. With z = M·r, a step takes p ← z + β·p, x ← x + α·p and r ← r − α·q, where
// q = A·p, β is the ratio of rᴴz to its last value, and α = rᴴz / pᴴq. That minimizes the error in A's norm over all
// directions so far.
//
// A step is three sweeps. Without a preconditioner, rᴴz comes with the update of r. With one it needs a sweep of its
// own, and q ← A·z + β·q (Chronopoulos and Gear) lets pᴴq come with the update of p.
namespace twill::detail::krylov {
namespace {

struct CgScalars {
  double r_z = 0;
  double alpha = 0;
  double beta = 0;
  double operator_sign = 0;
  double preconditioner_sign = 0;
  bool has_direction = false;
};

using CgState = ColumnState<CgScalars>;

/// A quadratic form of a definite matrix is never zero, and keeps the sign that it first had.
KOKKOS_INLINE_FUNCTION bool require_definite(ColumnProgress& progress, double value, double& sign) {
  if (sign == 0) sign = value < 0 ? -1 : 1;
  if (!(value * sign > 0)) progress.fail(StopReason::breakdown);
  return progress.is_running();
}

/// The first total is rᴴr, and the last of `count` is rᴴz.
template <class T>
KOKKOS_INLINE_FUNCTION void find_beta(CgState& state, const DotTotals<T>& totals, int count) {
  ColumnProgress& progress = state.progress;
  const double r_z = totals[count - 1].real();
  if (state.has_direction && !progress.record_step(std::sqrt(totals[0].real()))) return;
  if (!progress.require_finite(totals, count) || !require_definite(progress, r_z, state.preconditioner_sign)) return;
  state.beta = state.has_direction ? r_z / state.r_z : 0;
  state.r_z = r_z;
  state.has_direction = true;
}

/// The total is pᴴq.
template <class T>
KOKKOS_INLINE_FUNCTION void find_alpha(CgState& state, const DotTotals<T>& totals) {
  const double p_q = totals[0].real();
  if (state.progress.require_finite(totals, 1) && require_definite(state.progress, p_q, state.operator_sign)) {
    state.alpha = state.r_z / p_q;
  }
}

template <class T>
struct CgResidualSums : OnRunningColumns<CgScalars> {
  static constexpr int dots = 2;
  Columns<const T> r;
  Columns<const T> z;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& sums) const {
    const Pack<T> residual = rows.load(r);
    sums.add(0, residual, residual);
    sums.add(1, residual, rows.load(z));
  }
  KOKKOS_INLINE_FUNCTION void finish(Index j, const DotTotals<T>& totals) const { find_beta(states[j], totals, dots); }
};

/// p ← z + β·p. With `a_z`, it also makes q and pᴴq.
template <class T, bool WithProduct>
struct CgDirection : OnRunningColumns<CgScalars> {
  static constexpr int dots = WithProduct ? 1 : 0;
  Columns<const T> z;
  Columns<const T> a_z;
  Columns<T> p;
  Columns<T> q;
  Real<T> beta = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool enter(Index j) {
    beta = static_cast<Real<T>>(states[j].beta);
    return takes_totals(j);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, [[maybe_unused]] DotSums<T, dots>& sums) const {
    // An earlier cycle may have left anything.
    const auto extended = [&](const Columns<const T>& fresh, const Columns<T>& old) TWILL_INLINED {
      return beta == 0 ? rows.load(fresh) : rows.load(fresh) + rows.load(old) * Pack<Real<T>>(beta);
    };
    const Pack<T> direction = extended(z, p);
    if constexpr (WithProduct) {
      const Pack<T> product = extended(a_z, q);
      rows.store(q, product);
      sums.add(0, direction, product);
    }
    rows.store(p, direction);
  }
  KOKKOS_INLINE_FUNCTION void finish(Index j, const DotTotals<T>& totals) const { find_alpha(states[j], totals); }
};

template <class T>
struct CgCurvature : OnRunningColumns<CgScalars> {
  static constexpr int dots = 1;
  Columns<const T> p;
  Columns<const T> q;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& sums) const {
    sums.add(0, rows.load(p), rows.load(q));
  }
  KOKKOS_INLINE_FUNCTION void finish(Index j, const DotTotals<T>& totals) const { find_alpha(states[j], totals); }
};

template <class T, bool SumsSquares>
struct CgStep : OnRunningColumns<CgScalars> {
  static constexpr int dots = SumsSquares ? 1 : 0;
  Columns<const T> p;
  Columns<const T> q;
  Columns<T> x;
  Columns<T> r;
  Real<T> alpha = 0;
  Real<T> unscaled_alpha = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool enter(Index j) {
    if (!takes_totals(j)) return false;
    alpha = static_cast<Real<T>>(states[j].alpha);
    unscaled_alpha = static_cast<Real<T>>(states[j].alpha / states[j].progress.scale);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, [[maybe_unused]] DotSums<T, dots>& sums) const {
    const Pack<T> solution = rows.load(x) + rows.load(p) * Pack<Real<T>>(unscaled_alpha);
    const Pack<T> residual = rows.load(r) - rows.load(q) * Pack<Real<T>>(alpha);
    rows.store(x, solution);
    rows.store(r, residual);
    if constexpr (SumsSquares) sums.add(0, residual, residual);
  }
  KOKKOS_INLINE_FUNCTION void finish(Index j, const DotTotals<T>& totals) const { find_beta(states[j], totals, dots); }
};

template <class T>
void plain_cg_cycle(Cycle<T>& cycle) {
  const Vector<T>& p = cycle.work[0];
  const Vector<T>& q = cycle.work[1];
  CycleOnDevice<T, CgScalars> device(cycle, [](const ColumnProgress& progress) {
    return CgScalars{progress.estimate * progress.estimate, 0, 0, 0, 1, true};
  });
  do {
    device.sweep("twill::krylov::cg_direction", 3, CgDirection<T, false>{device.running(), cycle.r, cycle.r, p, q});
    cycle.a.apply(1, p, 0, q);
    device.sweep("twill::krylov::cg_curvature", 2, CgCurvature<T>{device.running(), p, q});
    device.sweep("twill::krylov::cg_step", 6, CgStep<T, true>{device.running(), p, q, cycle.x, cycle.r});
  } while (device.goes_on());
}

template <class T>
void preconditioned_cg_cycle(Cycle<T>& cycle) {
  const Vector<T>& p = cycle.work[0];
  const Vector<T>& q = cycle.work[1];
  const Vector<T>& a_z = cycle.work[2];
  CycleOnDevice<T, CgScalars> device(cycle, [](const ColumnProgress& /*progress*/) { return CgScalars{}; });
  while (true) {
    const Vector<const T> z = cycle.preconditioned(cycle.r, 3);
    device.sweep("twill::krylov::cg_residual", 2, CgResidualSums<T>{device.running(), cycle.r, z});
    if (!device.goes_on()) return;
    cycle.a.apply(1, z, 0, a_z);
    device.sweep("twill::krylov::cg_direction", 6, CgDirection<T, true>{device.running(), z, a_z, p, q});
    device.sweep("twill::krylov::cg_step", 6, CgStep<T, false>{device.running(), p, q, cycle.x, cycle.r});
  }
}

}  // namespace

template <class T>
void cg_cycle(Cycle<T>& cycle) {
  cycle.preconditioner == nullptr ? plain_cg_cycle(cycle) : preconditioned_cg_cycle(cycle);
}

#define TWILL_INSTANTIATE(T) template void cg_cycle<T>(Cycle<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::krylov
