#include <numeric>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/stencil/detail/in_double.hpp>
#include <twill/algorithms/stencil/detail/methods.hpp>
#include <twill/algorithms/stencil/detail/sine_transform.hpp>
#include <twill/algorithms/stencil/detail/state.hpp>
#include <twill/comm/all_to_all.hpp>
#include <twill/comm/checks.hpp>
#include <twill/core/detail/cuts.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/lanes.hpp>

// Hockney's method. The eigenvectors along y are sines, so a sine transform of each row leaves, for each mode, the
// tridiagonal system (2 + δ)·vᵢ − vᵢ₋₁ − vᵢ₊₁ = gᵢ along x, where δ is the mode's eigenvalue plus α, times dx². For δ ≥
// 0 it needs no pivoting, and its pivots 1 + eᵢ follow from eᵢ = δ + eᵢ₋₁/(1 + eᵢ₋₁), in which a small δ keeps its
// digits. Otherwise a sine transform along x solves it. A rank transforms whole rows, and solves for whole modes.
namespace twill::detail::stencil {
namespace {

/// f − A·u at a rank's interior points, with or without u's own interior.
template <class T, bool ReadsInterior>
struct InteriorResidual {
  GhostedBlock<T> u;
  const T* f;
  Index first_row;
  /// The boundary's rows, counted like the block's.
  Index top;
  Index bottom;
  T x_weight;
  T y_weight;
  T alpha;
  T* result;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    using Values = Pack<T>;
    const InteriorResidual own = *this;
    const Index row = first_row + item;
    const Index count = u.layout.columns - 2;
    const T* const centre = u.at(row, 1);
    const T* const north = u.at(row - 1, 1);
    const T* const south = u.at(row + 1, 1);
    lanes.for_packs(0, count, [&](Index j) TWILL_INLINED {
      const auto at = [&](const T* line) TWILL_INLINED { return Values::load(line + j, count - j); };
      Values sum = at(own.f + row * (count + 2) + 1);
      if constexpr (ReadsInterior) {
        const Values x = at(centre);
        sum -= ((at(north) - x) + (at(south) - x)) * own.x_weight +
               ((at(centre - 1) - x) + (at(centre + 1) - x)) * own.y_weight - x * own.alpha;
      } else {
        if (row - 1 == own.top) sum -= at(north) * own.x_weight;
        if (row + 1 == own.bottom) sum -= at(south) * own.x_weight;
        if (j == 0) sum -= Values::load(centre - 1, 1) * own.y_weight;
        if (j + Values::width >= count)
          sum -= select(Mask<T>::first(count - 1 - j), Values{}, centre[count] * own.y_weight);
      }
      sum.store(own.result + item * count + j, count - j);
    });
  }
};

/// An item takes some modes down all the rows and up again.
template <class T>
struct SolveTridiagonals {
  T* values;
  T* excesses;
  const double* deltas;
  Index rows;
  Index modes;
  Index chunk;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<double>& lanes, Index item) const {
    const SolveTridiagonals own = *this;
    const Index first = item * chunk;
    const Index end = smaller(first + chunk, modes);
    lanes.for_packs(first, end,
                    [&](Index k) { store_doubles(excesses + k, load_doubles(deltas + k, end - k) + 1.0, end - k); });
    for (Index i = 1; i < rows; ++i) {
      lanes.for_packs(first, end, [&](Index k) TWILL_INLINED {
        const Index here = i * own.modes + k;
        const Doubles excess = load_doubles(own.excesses + here - own.modes, end - k);
        const Doubles inverse = Doubles(1) / (excess + 1.0);
        const Doubles sum =
            load_doubles(own.values + here, end - k) + load_doubles(own.values + here - own.modes, end - k) * inverse;
        store_doubles(own.excesses + here, load_doubles(own.deltas + k, end - k) + excess * inverse, end - k);
        store_doubles(own.values + here, sum, end - k);
      });
    }
    for (Index i = rows - 1; i >= 0; --i) {
      lanes.for_packs(first, end, [&](Index k) TWILL_INLINED {
        const Index here = i * own.modes + k;
        Doubles sum = load_doubles(own.values + here, end - k);
        if (i + 1 < own.rows) sum += load_doubles(own.values + here + own.modes, end - k);
        store_doubles(own.values + here, sum / (load_doubles(own.excesses + here, end - k) + 1.0), end - k);
      });
    }
  }
};

template <class T>
struct DivideModes {
  T* values;
  Index modes;
  const double* along_x;
  const double* along_y;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index k, Index p) const {
    values[p * modes + k] = static_cast<T>(values[p * modes + k] / (along_x[p] + along_y[k]));
  }
};

/// On ranks that have whole rows.
template <class T>
class SlabSolver {
 public:
  explicit SlabSolver(const Helmholtz<T>& problem) : problem_(problem) {
    const Communicator& ranks = communicator();
    const auto first_mode = [&](int rank) { return balanced_cut(all_modes_, ranks.size(), rank); };
    own_modes_ = first_mode(ranks.rank() + 1) - first_mode(ranks.rank());
    std::vector<LinePlace> places;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      const Index modes = first_mode(rank + 1) - first_mode(rank);
      there_.send.push_back(own_rows_ * modes);
      there_.receive.push_back((first_interior(rank + 1) - first_interior(rank)) * own_modes_);
      for (Index k = 0; k < modes; ++k) places.push_back({own_rows_ * first_mode(rank) + k, modes});
    }
    const auto delta = [&](Index mode) { return (stencil_.eigenvalue(1, mode) + stencil_.alpha) / stencil_.x_weight; };
    // The excesses must fit T.
    const bool eliminates = delta(1) >= 0 && delta(all_modes_) < 1e15;
    unit_ = eliminates ? stencil_.x_weight : 2 * (stencil_.x_weight + stencil_.y_weight) + std::abs(stencil_.alpha);
    std::vector<double> eigenvalues;
    for (Index k = 1; k <= own_modes_; ++k) {
      eigenvalues.push_back((stencil_.eigenvalue(1, first_mode(ranks.rank()) + k) + stencil_.alpha) / unit_);
    }
    for (Index p = 1; !eliminates && p <= all_rows_; ++p) eigenvalues.push_back(stencil_.eigenvalue(0, p) / unit_);
    on_every_rank(ranks, [&] {
      places_ = uploaded("twill::stencil::places", places);
      eigenvalues_ = uploaded("twill::stencil::eigenvalues", eigenvalues);
      along_y_.emplace(all_modes_ + 1, own_rows_);
      if (!eliminates) along_x_.emplace(all_rows_ + 1, own_modes_);
      // Touching new memory would cost a small solve much of its time.
      const Index entries = larger(own_rows_ * all_modes_, all_rows_ * own_modes_);
      Workspace own("twill::stencil::modes");
      Workspace& workspace = entries * sizeof(T) <= 16 << 20U ? shared_workspace(ranks) : own;
      for (Lease& buffer : buffers_) buffer = workspace.take<T>(entries).lease;
    });
    interior_ = Vector<const T>::wrap(Distribution::from_local_size(ranks, own_rows_ * all_modes_), buffer(0));
  }

  /// Returns the relative residual.
  double solve(const Vector<const T>& f, const Vector<T>& u) const {
    const double b_norm = residual_norm<false>(f, u);
    const double scale = scale_towards_one<T>(b_norm);
    // A single rank has nothing to send, and transforms in place.
    const bool is_alone = communicator().size() == 1;
    T* const spectra = buffer(is_alone ? 0 : 1);
    along_y_->apply(own_rows_, {buffer(0), 1, all_modes_}, static_cast<T>(scale), {spectra, 0, 0, places_.data()}, 1);
    if (!is_alone) exchange(spectra, buffer(0), there_);
    solve_for_modes();
    if (!is_alone) exchange(buffer(0), spectra, {there_.receive, there_.send});
    const Index ny = all_modes_ + 2;
    if (own_rows_ > 0) {
      along_y_->apply(own_rows_, {spectra, 0, 0, places_.data()}, static_cast<T>(-2.0 / static_cast<double>(ny - 1)),
                      {u.local().data() + first_own_row() * ny + 1, 1, ny}, static_cast<T>(1 / unit_ / scale));
    }
    return b_norm == 0 ? 0 : residual_norm<true>(f, u) / b_norm;
  }

 private:
  const Communicator& communicator() const { return problem_.domain().communicator(); }
  T* buffer(int number) const { return static_cast<T*>(buffers_[number].get()); }

  Index first_interior(int rank) const {
    return std::clamp<Index>(ceiling_cut(all_rows_ + 2, communicator().size(), rank), 1, all_rows_ + 1);
  }
  Index first_own_row() const { return first_interior(communicator().rank()) - problem_.decomposition().first(0); }

  /// Leaves the residual in the first buffer.
  template <bool ReadsInterior>
  double residual_norm(const Vector<const T>& f, const Vector<T>& u) const {
    BlockHalo<T>& halo = HelmholtzState<T>::of(problem_).halo;
    const GhostedBlock<T> block = halo.begin(u.local().data());
    halo.finish();
    const Index top = -problem_.decomposition().first(0);
    for_each_on_lanes<T>(
        "twill::stencil::residual", own_rows_,
        InteriorResidual<T, ReadsInterior>{block, f.local().data(), first_own_row(), top, top + all_rows_ + 1,
                                           static_cast<T>(stencil_.x_weight), static_cast<T>(stencil_.y_weight),
                                           static_cast<T>(stencil_.alpha), buffer(0)});
    return norm(*interior_);
  }

  void exchange(const T* from, T* to, const AllToAllCounts& counts) const {
    const auto whole = [](const T* data, const std::vector<Index>& pieces) {
      return buffer_at(data, std::accumulate(pieces.begin(), pieces.end(), Index{0}), place_of<MemorySpace>);
    };
    begin_all_to_all(communicator(), whole(from, counts.send), whole(to, counts.receive), counts).finish();
  }

  void solve_for_modes() const {
    T* const values = buffer(0);
    if (!along_x_) {
      const Index chunk = chunk_height<double>(own_modes_);
      return for_each_on_lanes<double>(
          "twill::stencil::tridiagonals", divide_up(own_modes_, chunk),
          SolveTridiagonals<T>{values, buffer(1), eigenvalues_.data(), all_rows_, own_modes_, chunk});
    }
    along_x_->apply(own_modes_, {values, own_modes_, 1}, 1, {values, own_modes_, 1},
                    static_cast<T>(2.0 / static_cast<double>(all_rows_ + 1)));
    for_each_entry("twill::stencil::divide", own_modes_, all_rows_,
                   DivideModes<T>{values, own_modes_, eigenvalues_.data() + own_modes_, eigenvalues_.data()});
    along_x_->apply(own_modes_, {values, own_modes_, 1}, 1, {values, own_modes_, 1}, 1);
  }

  Helmholtz<T> problem_;
  FivePoints stencil_ = HelmholtzState<T>::of(problem_).stencil;
  Index all_rows_ = stencil_.rectangle.nx - 2;
  Index all_modes_ = stencil_.rectangle.ny - 2;
  Index own_rows_ = first_interior(communicator().rank() + 1) - first_interior(communicator().rank());
  Index own_modes_ = 0;
  /// The modes' systems are divided by it.
  double unit_ = 1;
  /// From rows to modes, with the places at which a row's modes wait for that.
  AllToAllCounts there_;
  Array<const LinePlace> places_;
  /// Those of this rank's modes, and then any along x.
  Array<const double> eigenvalues_;
  std::optional<SineTransform<T>> along_y_;
  std::optional<SineTransform<T>> along_x_;
  std::array<Lease, 2> buffers_;
  std::optional<Vector<const T>> interior_;
};

}  // namespace

template <class T>
HelmholtzSteps<T> direct_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options) {
  const Communicator& ranks = problem.domain().communicator();
  const bool has_rows = problem.grid()[1] == 1;
  const Helmholtz<T> slabs =
      has_rows ? problem : Helmholtz<T>(ranks, problem.rectangle(), problem.alpha(), {ranks.size(), 1});
  std::vector<Vector<T>> moved;
  if (!has_rows) moved = {Vector<T>(slabs.domain()), Vector<T>(slabs.domain())};
  return [solver = SlabSolver<T>(slabs), moved,
          tolerance = options.tolerance](const HelmholtzData<T>& data) -> ColumnReport {
    data.require_finite();
    if (!moved.empty()) {
      redistribute(data.f, moved[0]);
      redistribute(data.u, moved[1]);
    }
    const double residual = moved.empty() ? solver.solve(data.f, data.u) : solver.solve(moved[0], moved[1]);
    if (!moved.empty()) redistribute(moved[1], data.u);
    if (!std::isfinite(residual)) return {StopReason::not_finite, 0, residual};
    return {residual <= tolerance.value_or(residual) ? StopReason::converged : StopReason::stagnation, 0, residual};
  };
}

#define TWILL_INSTANTIATE(T) template HelmholtzSteps<T> direct_steps<T>(const Helmholtz<T>&, const HelmholtzOptions&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
