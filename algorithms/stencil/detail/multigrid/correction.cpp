#include <twill/algorithms/data/detail/largest_parts.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/stencil/detail/multigrid/correction.hpp>
#include <twill/algorithms/stencil/detail/multigrid/hierarchy.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>

// Conjugate gradients around a V-cycle, in mixed precision. With V the cells' volumes and d the largest diagonal entry,
// the hierarchy holds Â = −V·A/d, which is positive and of size 1, and gets b = −V·r, scaled to suit float. A step
// takes z = M·b, p ← z + β·p and α = bᵀz / pᵀÂp, all in the hierarchy's precision. Any p and α leave u and its residual
// consistent, so only their update needs the true operator and full precision. It applies A as it goes, and stores no
// A·p.
namespace twill::detail::stencil {
namespace {

/// Rounding a correction to float adds an error of about 3·10⁻⁸ times the root of the condition, in the norm of A.
constexpr double largest_condition_in_float = 1e12;

/// b starts with this norm, which leaves float's range room for its fall and for the growth of z.
constexpr double starting_norm = 1e4;

/// Softer coarse levels follow jumps more closely, but overshoot here and there, which only a Krylov method puts right.
constexpr double accelerated_stiffening = 0.6;

/// On the device. The first two take turns as bᵀz and the one before it.
enum CgSum { energy_sum = 2, residual_sum, cg_sums };

template <class T, class P>
struct FinestNetwork {
  FluxStencil<T> a;
  double unit;
  Network<P> network;
  static constexpr Index bytes_per_point = sizeof(T) + 3 * sizeof(P);

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowLane<double>& lanes, Index i, Index j, Index first,
                                              Index end) const {
    const PaddedRow<T> rho = PaddedRow<T>{a.resistivity, network.block}.in_row(i, j);
    // Faces within a Dirichlet side are cut in half too. They only give its points finite weights.
    const auto cut = [](const Doubles& share) TWILL_INLINED { return max(share, Doubles(0.5)); };
    lanes.for_packs(first, end, [&](Index l) TWILL_INLINED {
      const Doubles shares[] = {cut(a.shares.of[0][i]), cut(a.shares.of[1][j]), cut(Doubles::load(a.shares.of[2] + l))};
      const Index place = network.block.at(i, j, l);
      TWILL_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (network.face[axis] == nullptr) continue;
        const Doubles area = shares[(axis + 1) % 3] * shares[(axis + 2) % 3];
        store_doubles(network.face[axis] + place, area * (a.weight[axis] / unit) / (rho(l, 2, 0) + rho(l, axis, 1)),
                      end - l);
      }
      if (network.mass == nullptr) return;
      store_doubles(network.mass + place, shares[0] * shares[1] * shares[2] * (std::abs(a.alpha) / unit), end - l);
    });
  }
};

template <class T, class P>
struct FeedCycle {
  const T* r;
  double factor;
  /// If it is not null, the factor brings this near 1.
  const double* largest;
  P* b;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(const MeshPack& at) const {
    const double scale = largest != nullptr ? inverse_size(*largest) : factor;
    store_doubles(b + at.padded, load_doubles(r + at.flat, at.count) * -scale * at.volume, at.count);
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION static double inverse_size(double size) { return size > 1e-300 ? 1 / size : 1e300; }
};

template <class T, class P>
struct TakeCycle {
  const T* x;
  const P* z;
  const double* largest;
  double unit;
  double alpha;
  double beta;
  T* y;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(const MeshPack& at) const {
    const Doubles cycled = load_doubles(z + at.padded) * ((*largest > 1e-300 ? *largest : 1e-300) / unit);
    const Doubles value = select(at.is_unknown(), cycled, load_doubles(x + at.flat, at.count)) * alpha;
    store_doubles(y + at.flat, beta == 0 ? value : value + load_doubles(y + at.flat, at.count) * beta, at.count);
    return {};
  }
};

/// Sums terms(place) over a row, in the hierarchy's precision.
template <class P, class Terms>
struct SumInRow {
  static constexpr Index bytes_per_point = 3 * sizeof(P);
  PaddedBlock block;
  Terms terms;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const RowLane<P>& lanes, Index i, Index j, Index first,
                                                Index end) const {
    const auto on_pack = [&](Index l, Sums<P, 1>& sum) TWILL_INLINED {
      const Pack<P> values = terms(block.at(i, j, l));
      sum.of[0] += end - l >= Pack<P>::width ? values : select(Mask<P>::first(end - l), values, Pack<P>{});
    };
    return lanes.template sum_packs<1>(first, end, on_pack).of[0].sum();
  }
};

template <class P>
struct CycleProducts {
  const P* b;
  const P* z;

  KOKKOS_FORCEINLINE_FUNCTION Pack<P> operator()(Index place) const {
    return Pack<P>::load(b + place) * Pack<P>::load(z + place);
  }
};

/// Face by face, in terms that cannot cancel.
template <class P>
struct EnergyTerms {
  Network<P> a;
  const P* p;

  KOKKOS_FORCEINLINE_FUNCTION Pack<P> operator()(Index place) const {
    const Pack<P> centre = Pack<P>::load(p + place);
    const auto along = [&](int axis) TWILL_INLINED {
      const Pack<P> rise = Pack<P>::load(p + place + a.block.stride(axis)) - centre;
      return Pack<P>::load(a.face[axis] + place) * rise * rise;
    };
    Pack<P> sum = along(0) + along(2);
    if (a.face[1] != nullptr) sum += along(1);
    if (a.mass != nullptr) sum += Pack<P>::load(a.mass + place) * centre * centre;
    return sum;
  }
};

/// p ← z + β·p, or z alone without an earlier sum.
template <class P>
struct ExtendDirection {
  static constexpr Index bytes_per_point = 3 * sizeof(P);
  PaddedBlock block;
  const P* z;
  const double* b_z;
  const double* earlier_b_z;
  P* p;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowLane<P>& lanes, Index i, Index j, Index first, Index end) const {
    const auto beta = static_cast<P>(earlier_b_z != nullptr ? *b_z / *earlier_b_z : 0);
    lanes.for_packs(first, end, [&](Index l) TWILL_INLINED {
      const Index place = block.at(i, j, l);
      const Pack<P> fresh = Pack<P>::load(z + place);
      (beta == 0 ? fresh : fresh + Pack<P>::load(p + place) * beta).store(p + place, end - l);
    });
  }
};

/// α, or 0 at a breakdown.
KOKKOS_INLINE_FUNCTION double step_length(double b_z, double energy) {
  return b_z > 0 && energy > 0 && std::isfinite(b_z / energy) ? b_z / energy : 0;
}

template <class T, class P>
struct UpdateSolution {
  T* u;
  T* r;
  P* b;
  double u_factor;
  double r_factor;
  double b_factor;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(const MeshPack& at, const Doubles& p, const Doubles& a_p) const {
    const Doubles residual = load_doubles(r + at.flat, at.count) - a_p * r_factor;
    store_doubles(u + at.flat, load_doubles(u + at.flat, at.count) + p * u_factor, at.count);
    store_doubles(r + at.flat, residual, at.count);
    store_doubles(b + at.padded, residual * at.volume * -b_factor, at.count);
    return residual * residual;
  }
};

template <class T, class P>
struct StepInRow {
  static constexpr Index bytes_per_point = 5 * sizeof(T) + 2 * sizeof(P);
  ApplyInRow<T, PaddedRow<P>, UpdateSolution<T, P>> update;
  /// Null for a whole step.
  const double* b_z;
  const double* energy;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const RowLane<double>& lanes, Index i, Index j, Index first,
                                                Index end) const {
    const double alpha = b_z != nullptr ? step_length(*b_z, *energy) : 1;
    if (alpha == 0) return 0;
    auto scaled = update;
    scaled.use.u_factor *= alpha;
    scaled.use.r_factor *= alpha;
    return scaled(lanes, i, j, first, end);
  }
};

template <class T, class P>
class CorrectionIn final : public Correction<T> {
 public:
  CorrectionIn(const Elliptic<T>& problem, bool is_accelerated)
      : problem_(problem),
        is_accelerated_(is_accelerated),
        a_(EllipticState<T>::of(problem).stencil),
        unit_(EllipticState<T>::of(problem).largest_diagonal()),
        hierarchy_(
            MeshState::of(problem.mesh()), a_.alpha != 0, is_accelerated ? accelerated_stiffening : 1,
            [&](const Network<P>& network) {
              for_each_row<double>("twill::stencil::faces", network.block, FinestNetwork<T, P>{a_, unit_, network});
            }) {}

  void start(T* u, T* r, double scale, double norm) override {
    const double b_factor = starting_norm / norm;
    update_ = {u, r, hierarchy_.finest().b, 1 / b_factor / unit_ / scale, 1 / b_factor / unit_, b_factor};
    steps_ = 0;
    for_each_pack("twill::stencil::feed", a_.shares, FeedCycle<T, P>{r, b_factor, nullptr, update_.b});
  }

  std::optional<double> step() override {
    const Level<P>& level = hierarchy_.finest();
    const PaddedBlock& block = level.block;
    double* const sums = sums_.device();
    const Index turn = steps_++ % 2;
    P* const p = direction_.data;
    const P* const z = hierarchy_.cycle();
    if (is_accelerated_) {
      rows_.run<P>("twill::stencil::cg_residual", SumInRow<P, CycleProducts<P>>{block, {level.b, z}}, sums + turn);
    }
    const double* const earlier = is_accelerated_ && steps_ > 1 ? sums + 1 - turn : nullptr;
    for_each_row<P>("twill::stencil::cg_direction", block, ExtendDirection<P>{block, z, sums + turn, earlier, p});
    hierarchy_.finest_halo().exchange(p);
    if (is_accelerated_) {
      rows_.run<P>("twill::stencil::cg_energy", SumInRow<P, EnergyTerms<P>>{block, {level, p}}, sums + energy_sum);
    }
    rows_.run<double>(
        "twill::stencil::cg_step",
        StepInRow<T, P>{{a_, {p, block}, update_}, is_accelerated_ ? sums + turn : nullptr, sums + energy_sum},
        sums + residual_sum);
    sums_.download();
    if (is_accelerated_ && step_length(sums_.host()[turn], sums_.host()[energy_sum]) == 0) return std::nullopt;
    return std::sqrt(sums_.host()[residual_sum]);
  }

  void precondition(double alpha, const T* x, const double* largest, double beta, T* y) override {
    for_each_pack("twill::stencil::feed", a_.shares, FeedCycle<T, P>{x, 0, largest, hierarchy_.finest().b});
    for_each_pack("twill::stencil::take", a_.shares,
                  TakeCycle<T, P>{x, hierarchy_.cycle(), largest, unit_, alpha, beta, y});
  }

 private:
  const Partition& partition() const { return MeshState::of(problem_.mesh()).partition; }

  Elliptic<T> problem_;
  bool is_accelerated_;
  FluxStencil<T> a_;
  double unit_;
  Hierarchy<P> hierarchy_;
  PaddedArray<P> direction_ = partition().template array<P>();
  RowSums rows_{partition()};
  Mirrored<double> sums_{shared_workspaces(partition().communicator), cg_sums};
  UpdateSolution<T, P> update_ = {};
  Index steps_ = 0;
};

/// An upper bound, apart from the constants of a singular operator.
template <class T>
double condition_of(const Elliptic<T>& problem) {
  const EllipticState<T>& state = EllipticState<T>::of(problem);
  double held = 0;
  double free = HUGE_VAL;
  for (const MeshAxis& axis : problem.mesh().axes()) {
    const double quarter_wave = std::pow(M_PI / 2 / (axis.max - axis.min), 2);
    if (axis.lower == Boundary::dirichlet || axis.upper == Boundary::dirichlet) held += quarter_wave;
    free = std::min(free, 4 * quarter_wave);
  }
  return 2 * state.largest_diagonal() /
         (state.least_k * (problem.is_singular() ? free : held) + std::abs(problem.alpha()));
}

}  // namespace

template <class T>
std::unique_ptr<Correction<T>> multigrid_correction(const Elliptic<T>& problem, bool is_accelerated, Index vectors) {
  const MeshState& mesh = MeshState::of(problem.mesh());
  const bool needs_double = std::is_same_v<T, double> && condition_of(problem) > largest_condition_in_float;
  const double arrays = mesh.axes.size() + (problem.alpha() != 0 ? 5.0 : 4.0);
  double entries = 0;
  double all_points = 0;
  for (const StageShape& stage : multigrid_stages(mesh)) {
    // Each stage also has weights or, if it is the first, CG's direction.
    entries += (stage.is_level ? arrays + 1 : 2) * static_cast<double>(stage.partition.padded_entries());
    all_points += static_cast<double>(stage.partition.points());
  }
  if (all_points * (arrays + static_cast<double>(vectors)) * sizeof(T) > unchecked_bytes) {
    require_memory(mesh.partition.communicator, text("multigrid on ", shape_text(mesh.shape()), " points"),
                   entries * (needs_double ? sizeof(double) : sizeof(float)) +
                       static_cast<double>(vectors) * static_cast<double>(mesh.distribution.local_size()) * sizeof(T));
  }
  std::unique_ptr<Correction<T>> correction;
  abort_on_error(mesh.partition.communicator, [&] {
    if (needs_double) {
      correction = std::make_unique<CorrectionIn<T, T>>(problem, is_accelerated);
    } else {
      correction = std::make_unique<CorrectionIn<T, float>>(problem, is_accelerated);
    }
  });
  return correction;
}

#define TWILL_INSTANTIATE(T) \
  template std::unique_ptr<Correction<T>> multigrid_correction<T>(const Elliptic<T>&, bool, Index);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
