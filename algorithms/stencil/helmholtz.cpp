#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/stencil/detail/state.hpp>
#include <twill/comm/detail/blocks.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill {
namespace detail::stencil {
namespace {

template <class T>
struct ApplyFivePoints {
  GhostedBlock<T> x;
  T* y;
  T scale;
  T beta;
  T x_weight;
  T y_weight;
  T alpha;

  /// Differences of neighbours are nearly exact, and alpha is not lost beside the weights.
  KOKKOS_FORCEINLINE_FUNCTION T product(T centre, T north, T south, T west, T east) const {
    return x_weight * ((north - centre) + (south - centre)) + y_weight * ((west - centre) + (east - centre)) -
           alpha * centre;
  }

  KOKKOS_FORCEINLINE_FUNCTION void put(Index place, T value) const {
    y[place] = beta == T(0) ? scale * value : scale * value + beta * y[place];
  }

  /// The points that are not on the block's rim, which need no ghost and are not on the boundary.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index column, Index row) const {
    const Index pitch = x.layout.columns;
    const Index place = (row + 1) * pitch + column + 1;
    const T* const at = x.own + place;
    put(place, product(*at, at[-pitch], at[pitch], at[-1], at[1]));
  }
};

template <class T>
struct ApplyOnRim {
  ApplyFivePoints<T> stencil;
  Rectangle rectangle;
  Patch own;
  /// The first and last rows come first, and then the ends of the others.
  Index whole_rows = smaller(own.rows, 2);
  Index ends = smaller(own.columns, 2);

  Index size() const { return whole_rows * own.columns + (own.rows - whole_rows) * ends; }

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    const Index rest = point - whole_rows * own.columns;
    const Index i = rest < 0 ? point / own.columns * (own.rows - 1) : 1 + rest / ends;
    const Index j = rest < 0 ? point % own.columns : rest % ends * (own.columns - 1);
    const GhostedBlock<T>& x = stencil.x;
    stencil.put(i * own.columns + j,
                rectangle.on_boundary(own.first_row + i, own.first_column + j)
                    ? *x.at(i, j)
                    : stencil.product(*x.at(i, j), *x.at(i - 1, j), *x.at(i + 1, j), *x.at(i, j - 1), *x.at(i, j + 1)));
  }
};

}  // namespace

void check_filled_vector(const Distribution& given, const Distribution& wanted) {
  check_distribution("Helmholtz::fill", "the vector", given, "the operator's domain", wanted);
}

}  // namespace detail::stencil

template <class T>
Helmholtz<T>::Helmholtz(const Communicator& communicator, const Rectangle& rectangle, double alpha,
                        const std::vector<int>& grid) {
  const char* call = "Helmholtz";
  const detail::stencil::FivePoints stencil{rectangle, alpha};
  agree(communicator, call, {}, [&] { stencil.check(call, std::numeric_limits<T>::max()); });
  agree(communicator, call,
        {{"alpha", alpha},
         {"x_min", rectangle.x_min},
         {"x_max", rectangle.x_max},
         {"y_min", rectangle.y_min},
         {"y_max", rectangle.y_max},
         {"the entry size", sizeof(T)}});
  const std::vector<Index> shape{rectangle.nx, rectangle.ny};
  const std::vector<int> ranks = detail::agree_on_grid(call, communicator, shape, grid);
  const Distribution domain = Distribution::tensor(communicator, shape, ranks);
  if (static_cast<double>(domain.size()) * sizeof(T) > detail::unchecked_bytes) {
    detail::require_memory(communicator, detail::text("each grid of ", detail::shape_text(shape), " points"),
                           static_cast<double>(domain.local_size()) * sizeof(T));
  }
  const DomainDecomposition blocks = detail::blocks_of_tensor(communicator, shape, ranks);
  state_ = std::make_shared<detail::stencil::HelmholtzState<T>>(
      detail::stencil::HelmholtzState<T>{stencil, ranks, domain, blocks, {blocks, ranks, 1, false}});
}

template <class T>
const Rectangle& Helmholtz<T>::rectangle() const {
  return state_->stencil.rectangle;
}

template <class T>
double Helmholtz<T>::alpha() const {
  return state_->stencil.alpha;
}

template <class T>
const std::vector<int>& Helmholtz<T>::grid() const {
  return state_->grid;
}

template <class T>
const DomainDecomposition& Helmholtz<T>::decomposition() const {
  return state_->blocks;
}

template <class T>
const Distribution& Helmholtz<T>::domain() const {
  return state_->domain;
}

template <class T>
void Helmholtz<T>::apply(T scale, const Vector<const T>& x, T beta, const Vector<T>& y) const {
  detail::check_application("Helmholtz::apply", domain(), range(), x, y);
  if (scale == T(0)) return detail::scale(y.local(), beta);
  if (domain().local_size() == 0) return;
  const detail::Region region("twill::stencil::apply");
  const detail::stencil::FivePoints& stencil = state_->stencil;
  const detail::stencil::Patch own = detail::stencil::own_patch(state_->blocks);
  for (Index column = 0; column < x.columns(); ++column) {
    const detail::stencil::ApplyFivePoints<T> inside{state_->halo.begin(x.column_window(column).local().data()),
                                                     y.column_window(column).local().data(),
                                                     scale,
                                                     beta,
                                                     static_cast<T>(stencil.x_weight),
                                                     static_cast<T>(stencil.y_weight),
                                                     static_cast<T>(stencil.alpha)};
    for_each_entry("twill::stencil::apply", larger(own.columns - 2, 0), larger(own.rows - 2, 0), inside);
    state_->halo.finish();
    const detail::stencil::ApplyOnRim<T> rim{inside, stencil.rectangle, own};
    for_each_index("twill::stencil::apply_on_rim", rim.size(), rim);
  }
}

#define TWILL_INSTANTIATE(T) template class Helmholtz<T>;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
