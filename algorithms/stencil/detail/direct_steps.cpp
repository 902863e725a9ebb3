#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/algorithms/kronecker/kronecker.hpp>
#include <twill/algorithms/stencil/detail/interior_system.hpp>
#include <twill/algorithms/stencil/detail/methods.hpp>
#include <twill/comm/checks.hpp>
#include <twill/core/detail/scalar.hpp>

// The eigenvectors along each axis are sines, so no eigensolver is needed, and the smallest eigenvalues are exact too.
namespace twill::detail::stencil {
namespace {

template <class T>
struct FillSines {
  LocalMatrix<T> rows;
  Index first_row;
  Kokkos::View<const T*, MemorySpace> period;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index mode) const {
    rows(i, mode) = period((first_row + i) * mode % static_cast<Index>(period.extent(0)));
  }
};

/// On the interior points it is its own inverse. The boundary's rows and columns are zero.
template <class T>
KroneckerFactor<T> sine_transform(Index n) {
  const auto intervals = static_cast<double>(n - 1);
  std::vector<T> period(2 * (n - 1), 0);
  for (Index i = 1; i < n - 1; ++i) {
    period[i] = static_cast<T>(std::sqrt(2 / intervals) * std::sin(M_PI * static_cast<double>(i) / intervals));
    period[n - 1 + i] = -period[i];
  }
  kronecker::FactorData<T> sines{{kronecker::FactorKind::dense, n, n}};
  sines.fill_rows = [table = uploaded("twill::stencil::sines", period)](const LocalMatrix<T>& rows, Index first_row) {
    for_each_entry("twill::stencil::sines", row_count(rows), column_count(rows), FillSines<T>{rows, first_row, table});
  };
  return kronecker::FactorAccess::make(std::move(sines));
}

template <class T>
Kronecker<T> sine_transforms(const Communicator& communicator, const Rectangle& rectangle) {
  std::vector<KroneckerFactor<T>> factors;
  on_every_rank(communicator, [&] {
    factors.push_back(sine_transform<T>(rectangle.nx));
    factors.push_back(rectangle.ny == rectangle.nx ? factors.front() : sine_transform<T>(rectangle.ny));
  });
  return {communicator, factors};
}

/// Those of the x axis with alpha added, and then those of the y axis.
Kokkos::View<const double*, MemorySpace> axis_eigenvalues(const FivePoints& stencil) {
  std::vector<double> values;
  for (Index p = 0; p < stencil.rectangle.nx; ++p) values.push_back(stencil.eigenvalue(0, p) + stencil.alpha);
  for (Index q = 0; q < stencil.rectangle.ny; ++q) values.push_back(stencil.eigenvalue(1, q));
  return uploaded("twill::stencil::eigenvalues", values);
}

template <class T>
struct DivideModes {
  T* modes;
  IndexMap rows;
  Rectangle rectangle;
  const double* eigenvalues;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index row = rows.to_global(i);
    const Index p = row / rectangle.ny;
    const Index q = row % rectangle.ny;
    if (!rectangle.on_boundary(p, q))
      modes[i] = static_cast<T>(-modes[i] / (eigenvalues[p] + eigenvalues[rectangle.nx + q]));
  }
};

template <class T>
struct FastDiagonalization {
  InteriorSystem<T> system;
  std::optional<double> tolerance;
  Kronecker<T> transform = sine_transforms<T>(system.a.domain().communicator(), system.a.rectangle());
  Vector<T> modes{transform.domain()};
  Kokkos::View<const double*, MemorySpace> eigenvalues = axis_eigenvalues(HelmholtzState<T>::of(system.a).stencil);

  ColumnReport operator()(const HelmholtzData<T>& data) const {
    data.require_finite();
    system.take(data.f, data.u);
    redistribute(system.b, modes);
    kronecker::apply_in_place(transform, modes.local());
    for_each_index(
        "twill::stencil::divide", transform.domain().local_size(),
        DivideModes<T>{modes.local().data(), transform.domain().index_map(), system.a.rectangle(), eigenvalues.data()});
    kronecker::apply_in_place(transform, modes.local());
    redistribute(modes, system.x);
    system.give_solution(data.u);

    const double b_norm = norm(system.b);
    system.a.apply(-1, system.x, 1, system.b);
    const double residual = b_norm == 0 ? 0 : norm(system.b) / b_norm;
    if (!std::isfinite(residual)) return {StopReason::not_finite, 0, residual};
    return {residual <= tolerance.value_or(residual) ? StopReason::converged : StopReason::stagnation, 0, residual};
  }
};

}  // namespace

template <class T>
HelmholtzSteps<T> direct_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options) {
  return FastDiagonalization<T>{{problem}, options.tolerance};
}

#define TWILL_INSTANTIATE(T) template HelmholtzSteps<T> direct_steps<T>(const Helmholtz<T>&, const HelmholtzOptions&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
