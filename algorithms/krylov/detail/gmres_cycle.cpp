#include <twill/algorithms/krylov/detail/cycle.hpp>

// GMRES, preconditioned from the right. Step j extends an orthonormal basis v₀ … vⱼ of the Krylov space by A·M·vⱼ, with
// classical Gram-Schmidt done twice, so that a step has three reductions however long the basis is. That gives a
// Hessenberg matrix H with A·M·V = V·H. Givens rotations keep it triangular, and leave the least residual in the space
// as the last entry of the rotated right-hand side. At the end x gains M·V·y, where y solves the triangle. The flexible
// form keeps each M·vⱼ instead, so M may differ from step to step.
namespace twill::detail::krylov {
namespace {

struct GmresScalars {
  /// Of the next basis vector, before it is normalized.
  double length = 0;
};

/// The small arrays of each column, on the device.
struct LeastSquares {
  Coefficient* data;
  Index length;

  KOKKOS_INLINE_FUNCTION Index per_column() const { return (length + 4) * (length + 1); }
  KOKKOS_INLINE_FUNCTION Coefficient* hessenberg(Index column, Index step) const {
    return data + column * per_column() + step * (length + 1);
  }
  KOKKOS_INLINE_FUNCTION Coefficient* cosines(Index column) const { return hessenberg(column, length); }
  KOKKOS_INLINE_FUNCTION Coefficient* sines(Index column) const { return hessenberg(column, length + 1); }
  KOKKOS_INLINE_FUNCTION Coefficient* right_side(Index column) const { return hessenberg(column, length + 2); }
  /// Of the basis vectors, in the next combination.
  KOKKOS_INLINE_FUNCTION Coefficient* weights(Index column) const { return hessenberg(column, length + 3); }
};

/// Vector i of column j is column i·columns + j.
template <class T>
struct KrylovBasis {
  Columns<T> vectors;
  Index columns;

  KOKKOS_FORCEINLINE_FUNCTION Pack<T> combined(RowPack<T> rows, const Coefficient* weights, Index count) const {
    Pack<T> sum{};
    for (Index i = 0; i < count; ++i, rows.column += columns)
      sum += rows.load(vectors) * Pack<T>(in_type<T>(weights[i]));
    return sum;
  }
};

template <class T>
struct GmresNormalize : OnRunningColumns<GmresScalars> {
  static constexpr int dots = 0;
  Columns<const T> w;
  Columns<T> v;
  Real<T> factor = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool enter(Index j) {
    factor = static_cast<Real<T>>(takes_totals(j) ? 1 / states[j].length : 0);
    return takes_totals(j);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& /*sums*/) const {
    rows.store(v, rows.load(w) * Pack<Real<T>>(factor));
  }
};

/// Sweeps over the columns of the basis, and takes each one's product with w.
template <class T>
struct GmresProject {
  static constexpr int dots = 1;
  OnRunningColumns<GmresScalars> running;
  KrylovBasis<T> basis;
  Columns<const T> w;
  LeastSquares small;
  Index step;
  bool is_first;
  Index own_column = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool takes_totals(Index vector) const {
    return running.takes_totals(vector % basis.columns);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool enter(Index vector) {
    own_column = vector % basis.columns;
    return takes_totals(vector);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& sums) const {
    sums.add(0, rows.load(basis.vectors), RowPack<T>{rows.first, rows.count, own_column}.load(w));
  }
  KOKKOS_INLINE_FUNCTION void finish(Index vector, const DotTotals<T>& totals) const {
    const Index column = vector % basis.columns;
    const Index i = vector / basis.columns;
    Coefficient& entry = small.hessenberg(column, step)[i];
    entry = is_first ? totals[0] : entry + totals[0];
    small.weights(column)[i] = totals[0];
  }
};

/// Takes the projections off w.
template <class T>
struct GmresSubtract : OnRunningColumns<GmresScalars> {
  static constexpr int dots = 0;
  KrylovBasis<T> basis;
  Columns<T> w;
  LeastSquares small;
  Index step;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& /*sums*/) const {
    rows.store(w, rows.load(w) - basis.combined(rows, small.weights(rows.column), step + 1));
  }
};

template <class T>
struct GmresLength : OnRunningColumns<GmresScalars> {
  static constexpr int dots = 1;
  Columns<const T> w;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& sums) const {
    sums.add(0, rows.load(w), rows.load(w));
  }
  KOKKOS_INLINE_FUNCTION void finish(Index j, const DotTotals<T>& totals) const {
    if (states[j].progress.require_finite(totals, 1)) states[j].length = std::sqrt(totals[0].real());
  }
};

/// Brings a step's column of H into the triangle.
struct GmresRotate {
  ColumnState<GmresScalars>* states;
  LeastSquares small;
  Index step;

  KOKKOS_INLINE_FUNCTION void operator()(Index j) const {
    ColumnProgress& progress = states[j].progress;
    if (!progress.is_running()) return;
    Coefficient* const h = small.hessenberg(j, step);
    Coefficient* const c = small.cosines(j);
    Coefficient* const s = small.sines(j);
    Coefficient* const g = small.right_side(j);
    for (Index i = 0; i < step; ++i) {
      const Coefficient upper = Kokkos::conj(c[i]) * h[i] + s[i] * h[i + 1];
      h[i + 1] = c[i] * h[i + 1] - s[i] * h[i];
      h[i] = upper;
    }
    const double length = states[j].length;
    const double diagonal = std::hypot(Kokkos::abs(h[step]), length);
    if (diagonal == 0) return progress.restart();
    if (step == 0) g[0] = progress.estimate;
    c[step] = h[step] / diagonal;
    s[step] = length / diagonal;
    h[step] = diagonal;
    g[step + 1] = -s[step] * g[step];
    g[step] *= Kokkos::conj(c[step]);
    if (progress.record_step(Kokkos::abs(g[step + 1])) && step + 1 == small.length) progress.restart();
  }
};

struct GmresSolveTriangles {
  const ColumnState<GmresScalars>* states;
  LeastSquares small;
  /// Each column's steps in this cycle.
  Index* steps;

  KOKKOS_INLINE_FUNCTION void operator()(Index j) const {
    const ColumnProgress& progress = states[j].progress;
    steps[j] = progress.state == ColumnProgress::State::finished ? 0 : progress.steps_in_cycle;
    Coefficient* const y = small.weights(j);
    for (Index i = steps[j] - 1; i >= 0; --i) {
      Coefficient sum = small.right_side(j)[i];
      for (Index later = i + 1; later < steps[j]; ++later) sum -= small.hessenberg(j, later)[i] * y[later];
      y[i] = sum / small.hessenberg(j, i)[i].real();
    }
  }
};

template <class T>
struct GmresCombine {
  static constexpr int dots = 0;
  KrylovBasis<T> basis;
  LeastSquares small;
  const Index* steps;
  Columns<T> result;

  KOKKOS_FORCEINLINE_FUNCTION static bool enter(Index /*column*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& /*sums*/) const {
    rows.store(result, basis.combined(rows, small.weights(rows.column), steps[rows.column]));
  }
};

}  // namespace

template <class T>
void gmres_cycle(Cycle<T>& cycle) {
  const Index columns = cycle.x.columns();
  const Distribution& layout = cycle.x.distribution();
  const bool is_flexible = cycle.bases.size() > 1;
  const KrylovBasis<T> basis{cycle.bases.front(), columns};
  // The residual is found anew after the cycle, so its vector is free.
  const Vector<T>& w = cycle.r;

  Workspace& workspace = shared_workspace(layout.communicator());
  LeastSquares small{nullptr, cycle.bases.front().columns() / columns};
  const BorrowedMatrix<Coefficient> arrays = workspace.take<Coefficient>(small.per_column(), columns);
  const BorrowedMatrix<Index> steps = workspace.take<Index>(columns);
  small.data = arrays.view.data();
  CycleOnDevice<T, GmresScalars> device(cycle,
                                        [](const ColumnProgress& progress) { return GmresScalars{progress.estimate}; });

  Index step = 0;
  do {
    const Vector<T> v = cycle.bases.front().column_window(step * columns, columns);
    device.sweep("twill::krylov::gmres_normalize", 2, GmresNormalize<T>{device.running(), w, v});
    if (is_flexible) cycle.work = {cycle.bases.back().column_window(step * columns, columns)};
    cycle.a.apply(1, cycle.preconditioned(v, 0), 0, w);

    const ColumnSweeper over_basis(layout, (step + 1) * columns);
    for (const bool is_first : {true, false}) {
      over_basis.run<T>("twill::krylov::gmres_project", 2,
                        GmresProject<T>{device.running(), basis, w, small, step, is_first});
      device.sweep("twill::krylov::gmres_subtract", static_cast<int>(step) + 3,
                   GmresSubtract<T>{device.running(), basis, w, small, step});
    }
    device.sweep("twill::krylov::gmres_length", 1, GmresLength<T>{device.running(), w});
    for_each_index("twill::krylov::gmres_rotate", columns, GmresRotate{device.running().states, small, step});
  } while (device.goes_on(++step == small.length));

  for_each_index("twill::krylov::gmres_triangles", columns,
                 GmresSolveTriangles{device.running().states, small, steps.view.data()});
  device.sweep("twill::krylov::gmres_combine", static_cast<int>(step) + 1,
               GmresCombine<T>{{cycle.bases.back(), columns}, small, steps.view.data(), w});
  const Vector<const T> gain = is_flexible ? Vector<const T>(w) : cycle.preconditioned(w, 0);
  for (Index j = 0; j < columns; ++j) {
    const ColumnProgress& progress = cycle.monitor.column(j);
    if (progress.state == ColumnProgress::State::finished || progress.steps_in_cycle == 0) continue;
    combine(j, 1, cycle.x, static_cast<Real<T>>(1 / progress.scale), gain);
  }
}

#define TWILL_INSTANTIATE(T) template void gmres_cycle<T>(Cycle<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::krylov
