#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/stencil/detail/elliptic_state.hpp>
#include <twill/algorithms/stencil/detail/point_checks.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill {
namespace detail::stencil {
namespace {

constexpr const char* elliptic_call = "Elliptic";

template <class T>
struct IsNoConductivity {
  static constexpr double least = std::numeric_limits<T>::min();

  /// A subnormal number has no finite inverse.
  KOKKOS_INLINE_FUNCTION bool operator()(double k, Index /*row*/) const { return !(k >= least && k * 0 == 0); }
};

/// A bad value counts as 0.
template <class T>
struct RangeOfConductivity {
  const T* k;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Kokkos::MinMaxScalar<double>& range) const {
    const double value = IsNoConductivity<T>()(k[i], i) ? 0.0 : k[i];
    range.min_val = value < range.min_val ? value : range.min_val;
    range.max_val = value > range.max_val ? value : range.max_val;
  }
};

template <class T>
struct InvertConductivity {
  const T* k;
  T* resistivity;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(const MeshPack& at) const {
    store_doubles(resistivity + at.padded, k == nullptr ? Doubles(1) : Doubles(1) / load_doubles(k + at.flat, at.count),
                  at.count);
    return {};
  }
};

template <class T>
struct StoreProduct {
  double scale;
  double beta;
  T* y;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(const MeshPack& at, const Doubles& x, const Doubles& product) const {
    const Doubles value = select(at.is_unknown(), product, x) * scale;
    store_doubles(y + at.flat, beta == 0 ? value : value + load_doubles(y + at.flat, at.count) * beta, at.count);
    return {};
  }
};

/// Of this rank's points along each axis in turn, and then a pack of zeros.
std::vector<double> own_cell_shares(const MeshState& mesh) {
  const Box own = mesh.partition.own();
  std::vector<double> shares;
  for (int a = 0; a < 3; ++a) {
    const MeshAxis& axis = mesh.padded_axes[a];
    for (Index i = own.first[a]; i < own.first[a] + own.count[a]; ++i) {
      const bool is_cut = !axis.is_periodic() && axis.points > 1 && (i == 0 || i == axis.points - 1);
      shares.push_back(axis.is_dirichlet(i) ? 0 : is_cut ? 0.5 : 1);
    }
  }
  shares.resize(shares.size() + Doubles::width, 0);
  return shares;
}

template <class T>
void find_range(EllipticState<T>& state, const Vector<const T>& k) {
  const Distribution& layout = k.distribution();
  Kokkos::MinMaxScalar<double> range;
  Kokkos::parallel_reduce("twill::stencil::range_of_k", indices_below(layout.local_size()),
                          RangeOfConductivity<T>{k.local().data()}, Kokkos::MinMax<double>(range));
  state.least_k = all_reduce_value(layout.communicator(), range.min_val, Reduction::min);
  state.largest_k = all_reduce_value(layout.communicator(), range.max_val, Reduction::max);
  if (state.least_k > 0) return;
  refuse_bad_points(text(elliptic_call, ": k must be positive and finite, and is not"), k,
                    state.mesh.decomposition().shape(), IsNoConductivity<T>());
}

template <class T>
std::shared_ptr<const EllipticState<T>> elliptic_state(const Mesh& mesh, const Vector<const T>* k, double alpha) {
  const char* call = elliptic_call;
  const MeshState& points = MeshState::of(mesh);
  const Partition& partition = points.partition;
  const Communicator& communicator = partition.communicator;
  agree_to_compute(communicator, call, {{"the entry size", sizeof(T)}, {"whether k is given", k != nullptr}}, [&] {
    if (!std::isfinite(alpha)) throw Error(text(call, ": alpha must be finite, and is ", alpha));
    if (k == nullptr) return;
    check_distribution(call, "k", k->distribution(), "the mesh", mesh.distribution());
    check_columns(call, "k", k->columns(), "a coefficient", 1);
  });
  agree(communicator, call, {{"alpha", alpha}});
  if (static_cast<double>(partition.points()) * sizeof(T) > unchecked_bytes) {
    require_memory(communicator, text("each grid of ", shape_text(points.shape()), " points"),
                   static_cast<double>(partition.padded_entries()) * sizeof(T));
  }

  EllipticState<T> state{mesh, {{partition.padded(), {}}, nullptr, {}, alpha}, 1, 1, {}, {}, {}};
  if (k != nullptr) find_range(state, *k);
  FluxStencil<T>& stencil = state.stencil;
  for (int a = 0; a < 3; ++a) {
    const MeshAxis& axis = points.padded_axes[a];
    if (axis.points == 1) continue;
    stencil.weight[a] = 2 / (axis.spacing() * axis.spacing());
    if (stencil.weight[a] * state.least_k >= std::numeric_limits<T>::min() &&
        state.largest_diagonal() <= std::numeric_limits<T>::max())
      continue;
    throw Error(text(call, ": the stencil is beyond the range of this precision, with a spacing of ", axis.spacing(),
                     ", k from ", state.least_k, " to ", state.largest_k, " and alpha = ", alpha));
  }

  on_every_rank(communicator, [&] {
    state.shares = uploaded("twill::stencil::shares", own_cell_shares(points));
    state.resistivity = partition.array(std::numeric_limits<T>::infinity());
  });
  const double* shares = state.shares.data();
  for (int a = 0; a < 3; shares += stencil.shares.block.count[a++]) stencil.shares.of[a] = shares;
  stencil.resistivity = state.resistivity.data;
  for_each_pack("twill::stencil::resistivity", stencil.shares,
                InvertConductivity<T>{k != nullptr ? k->local().data() : nullptr, state.resistivity.data});
  partition.wide_halo(sizeof(T)).exchange(state.resistivity.data);
  const HaloOptions one_layer{{1, partition.has_middle_axis ? 1 : 0, 1},
                              std::vector<bool>(partition.periodic.begin(), partition.periodic.end())};
  state.ghosts = std::make_shared<Ghosts>(call, partition.decomposition(), one_layer, sizeof(T));
  return std::make_shared<EllipticState<T>>(std::move(state));
}

}  // namespace
}  // namespace detail::stencil

template <class T>
Elliptic<T>::Elliptic(const Mesh& mesh, double alpha)
    : state_(detail::stencil::elliptic_state<T>(mesh, nullptr, alpha)) {}

template <class T>
Elliptic<T>::Elliptic(const Mesh& mesh, const Vector<const T>& k, double alpha)
    : state_(detail::stencil::elliptic_state<T>(mesh, &k, alpha)) {}

template <class T>
const Mesh& Elliptic<T>::mesh() const {
  return state_->mesh;
}

template <class T>
double Elliptic<T>::alpha() const {
  return state_->stencil.alpha;
}

template <class T>
bool Elliptic<T>::is_singular() const {
  return alpha() == 0 && detail::stencil::MeshState::of(mesh()).floats();
}

template <class T>
void Elliptic<T>::apply(T scale, const Vector<const T>& x, T beta, const Vector<T>& y) const {
  namespace stencil = detail::stencil;
  detail::check_application("Elliptic::apply", domain(), range(), x, y);
  if (scale == T(0)) return detail::scale(y.local(), beta);
  const detail::Region region("twill::stencil::apply");
  for (Index j = 0; j < x.columns(); ++j) {
    using Apply = stencil::ApplyInRow<T, stencil::FieldRows<T>, stencil::StoreProduct<T>>;
    const Apply body{state_->stencil,
                     state_->with_ghosts(x.column_window(j).local().data()),
                     {scale, beta, y.column_window(j).local().data()}};
    stencil::for_each_row<double>("twill::stencil::apply", state_->stencil.shares.block,
                                  stencil::WithoutSum<Apply>{body});
  }
}

#define TWILL_INSTANTIATE(T) template class Elliptic<T>;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
