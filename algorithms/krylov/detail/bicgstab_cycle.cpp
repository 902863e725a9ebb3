#include <twill/algorithms/krylov/detail/cycle.hpp>

// BiCGSTAB. Each iteration takes a step of the biconjugate gradient method, which keeps the residual orthogonal to the
// Krylov space of a fixed shadow vector, and then a step of length ω along the residual, which minimizes its norm.
// With y = M·p, v = A·y, z = M·r and t = A·z, its five sweeps are below in order.
namespace twill::detail::krylov {
namespace {

struct BicgstabScalars {
  double epsilon;
  double shadow_norm;
  Coefficient rho;
  Coefficient alpha = {};
  Coefficient omega = {};
  Coefficient beta = {};
  /// The multiple of v that this iteration adds to the shadow; nearly always 0.
  double shadow_shift = 0;

  /// Takes a vector's product with the shadow, and its own norm. A new cycle has a new shadow.
  KOKKOS_INLINE_FUNCTION bool is_lost(const Coefficient& product, double norm) const {
    return std::hypot(product.real(), product.imag()) <= epsilon * shadow_norm * norm;
  }
};

using BicgstabBody = OnRunningColumns<BicgstabScalars>;
using BicgstabState = ColumnState<BicgstabScalars>;

KOKKOS_INLINE_FUNCTION bool is_zero(const Coefficient& value) {
  return value.real() == 0 && value.imag() == 0;
}

template <class T>
struct BicgstabAlpha : BicgstabBody {
  static constexpr int dots = 2;
  Columns<const T> shadow;
  Columns<const T> v;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& sums) const {
    const Pack<T> product = rows.load(v);
    sums.add(0, rows.load(shadow), product);
    sums.add(1, product, product);
  }

  KOKKOS_INLINE_FUNCTION void finish(Index j, const DotTotals<T>& totals) const {
    BicgstabState& state = states[j];
    if (!state.progress.require_finite(totals, dots)) return;
    Coefficient shadow_v = totals[0];
    const double v_norm = std::sqrt(totals[1].real());
    state.shadow_shift = 0;
    if (state.is_lost(shadow_v, v_norm)) {
      if (state.progress.steps_in_cycle > 0 || v_norm == 0) return state.progress.restart();
      // r is orthogonal to v, and a new cycle would find the same. The shadow halfway between them serves both.
      state.shadow_shift = state.shadow_norm / v_norm;
      shadow_v += state.shadow_norm * v_norm;
      state.shadow_norm *= M_SQRT2;
    }
    state.alpha = state.rho / shadow_v;
  }
};

/// r ← r − α·v.
template <class T>
struct BicgstabHalfStep : BicgstabBody {
  static constexpr int dots = 0;
  Columns<const T> v;
  Columns<T> r;
  Columns<T> shadow;
  T alpha = {};
  Real<T> shadow_shift = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool enter(Index j) {
    if (!takes_totals(j)) return false;
    alpha = in_type<T>(states[j].alpha);
    shadow_shift = static_cast<Real<T>>(states[j].shadow_shift);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& /*sums*/) const {
    const Pack<T> product = rows.load(v);
    rows.store(r, rows.load(r) - product * Pack<T>(alpha));
    if (shadow_shift != 0) rows.store(shadow, rows.load(shadow) + product * Pack<Real<T>>(shadow_shift));
  }
};

template <class T>
struct BicgstabOmega : BicgstabBody {
  static constexpr int dots = 3;
  Columns<const T> t;
  Columns<const T> r;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& sums) const {
    const Pack<T> product = rows.load(t);
    const Pack<T> residual = rows.load(r);
    sums.add(0, product, residual);
    sums.add(1, product, product);
    sums.add(2, residual, residual);
  }

  KOKKOS_INLINE_FUNCTION void finish(Index j, const DotTotals<T>& totals) const {
    BicgstabState& state = states[j];
    if (!state.progress.require_finite(totals, dots)) return;
    const bool half_is_enough = is_zero(totals[1]) || std::sqrt(totals[2].real()) <= state.progress.goal;
    state.omega = half_is_enough ? Coefficient(0, 0) : totals[0] / totals[1].real();
  }
};

/// x ← x + α·y + ω·z and r ← r − ω·t. Without a preconditioner, z is r.
template <class T>
struct BicgstabStep : BicgstabBody {
  static constexpr int dots = 2;
  Columns<const T> y;
  Columns<const T> z;
  Columns<const T> t;
  Columns<const T> shadow;
  Columns<T> x;
  Columns<T> r;
  T omega = {};
  T unscaled_alpha = {};
  T unscaled_omega = {};

  KOKKOS_FORCEINLINE_FUNCTION bool enter(Index j) {
    if (!takes_totals(j)) return false;
    const BicgstabState& state = states[j];
    omega = in_type<T>(state.omega);
    unscaled_alpha = in_type<T>(state.alpha / state.progress.scale);
    unscaled_omega = in_type<T>(state.omega / state.progress.scale);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& sums) const {
    rows.store(x, rows.load(x) + rows.load(y) * Pack<T>(unscaled_alpha) + rows.load(z) * Pack<T>(unscaled_omega));
    const Pack<T> residual = rows.load(r) - rows.load(t) * Pack<T>(omega);
    rows.store(r, residual);
    sums.add(0, rows.load(shadow), residual);
    sums.add(1, residual, residual);
  }

  KOKKOS_INLINE_FUNCTION void finish(Index j, const DotTotals<T>& totals) const {
    BicgstabState& state = states[j];
    const double r_norm = std::sqrt(totals[1].real());
    if (!state.progress.record_step(r_norm)) return;
    if (state.is_lost(totals[0], r_norm) || is_zero(state.omega)) return state.progress.restart();
    state.beta = totals[0] / state.rho * (state.alpha / state.omega);
    state.rho = totals[0];
  }
};

/// p ← r + β·(p − ω·v).
template <class T>
struct BicgstabDirection : BicgstabBody {
  static constexpr int dots = 0;
  Columns<const T> r;
  Columns<const T> v;
  Columns<T> p;
  T beta = {};
  T beta_omega = {};

  KOKKOS_FORCEINLINE_FUNCTION bool enter(Index j) {
    if (!takes_totals(j)) return false;
    beta = in_type<T>(states[j].beta);
    beta_omega = in_type<T>(states[j].beta * states[j].omega);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& /*sums*/) const {
    rows.store(p, rows.load(r) - rows.load(v) * Pack<T>(beta_omega) + rows.load(p) * Pack<T>(beta));
  }
};

}  // namespace

template <class T>
void bicgstab_cycle(Cycle<T>& cycle) {
  const Vector<T>& r = cycle.r;
  const Vector<T>& shadow = cycle.work[0];
  const Vector<T>& p = cycle.work[1];
  const Vector<T>& v = cycle.work[2];
  const Vector<T>& t = cycle.work[3];
  for (Index j = 0; j < r.columns(); ++j) {
    if (!cycle.monitor.column(j).is_running()) continue;
    combine(j, 0, shadow, 1, r);
    combine(j, 0, p, 1, r);
  }
  CycleOnDevice<T, BicgstabScalars> device(cycle, [&](const ColumnProgress& progress) {
    return BicgstabScalars{cycle.monitor.epsilon(), progress.estimate, progress.estimate * progress.estimate};
  });
  const BicgstabBody running = device.running();
  while (true) {
    const Vector<const T> y = cycle.preconditioned(p, 4);
    cycle.a.apply(1, y, 0, v);
    device.sweep("twill::krylov::bicgstab_alpha", 2, BicgstabAlpha<T>{running, shadow, v});
    device.sweep("twill::krylov::bicgstab_half_step", 3, BicgstabHalfStep<T>{running, v, r, shadow});
    const Vector<const T> z = cycle.preconditioned(r, 5);
    cycle.a.apply(1, z, 0, t);
    device.sweep("twill::krylov::bicgstab_omega", 2, BicgstabOmega<T>{running, t, r});
    device.sweep("twill::krylov::bicgstab_step", 8, BicgstabStep<T>{running, y, z, t, shadow, cycle.x, r});
    if (!device.goes_on()) return;
    device.sweep("twill::krylov::bicgstab_direction", 4, BicgstabDirection<T>{running, r, v, p});
  }
}

#define TWILL_INSTANTIATE(T) template void bicgstab_cycle<T>(Cycle<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::krylov
