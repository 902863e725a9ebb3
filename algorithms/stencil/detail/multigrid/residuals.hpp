#pragma once

#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/stencil/detail/elliptic_state.hpp>
#include <twill/core/detail/mirrored.hpp>

// True residuals and means of an Elliptic problem.
namespace twill::detail::stencil {

/// scale·(f − shift − A·x) at the unknown points. It is stored unless r is null.
template <class T>
struct ScaledResidual {
  const T* f;
  double shift;
  double scale;
  T* r;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(const MeshPack& at, const Doubles& /*x*/ = {},
                                                 const Doubles& product = {}) const {
    const Doubles residual =
        select(at.is_unknown(), (load_doubles(f + at.flat, at.count) - shift - product) * scale, Doubles{});
    if (r != nullptr) store_doubles(r + at.flat, residual, at.count);
    return residual * residual;
  }
};

template <class T>
struct ShareOfMean {
  const T* values;
  double per_cell;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(const MeshPack& at) const {
    return load_doubles(values + at.flat, at.count) * at.volume * per_cell;
  }
};

/// to ← keep·from + shift at the unknown points, and `from` on the Dirichlet sides.
template <class T>
struct ChangeUnknowns {
  const T* from;
  double keep;
  double shift;
  T* to;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(const MeshPack& at) const {
    const Doubles values = load_doubles(from + at.flat, at.count);
    store_doubles(to + at.flat, select(at.is_unknown(), values * keep + shift, values), at.count);
    return {};
  }
};

/// What returns a number is collective, and waits for the device.
template <class T>
class Residuals {
 public:
  explicit Residuals(const Elliptic<T>& problem) : problem_(problem) {}

  /// The norm for x, or for zeros if it is null.
  double norm(const ScaledResidual<T>& residual, const T* x) const {
    const char* label = "twill::stencil::residual";
    if (x == nullptr) return std::sqrt(sum(label, VisitInRow<ScaledResidual<T>>{shares(), residual}));
    return std::sqrt(
        sum(label, ApplyInRow<T, FieldRows<T>, ScaledResidual<T>>{state().stencil, state().with_ghosts(x), residual}));
  }

  /// Over the domain, by the trapezoidal rule. No side is Dirichlet.
  double mean(const T* values) const {
    double cells = 1;
    for (const MeshAxis& axis : problem_.mesh().axes()) cells *= static_cast<double>(axis.intervals());
    return sum("twill::stencil::mean", VisitInRow<ShareOfMean<T>>{shares(), {values, 1 / cells}});
  }

  void change_unknowns(const ChangeUnknowns<T>& change) const {
    for_each_pack("twill::stencil::shift", shares(), change);
  }

 private:
  const EllipticState<T>& state() const { return EllipticState<T>::of(problem_); }
  const CellShares& shares() const { return state().stencil.shares; }

  template <class Body>
  double sum(const char* label, const Body& body) const {
    rows_.run<double>(label, body, total_.device());
    total_.download();
    return *total_.host();
  }

  Elliptic<T> problem_;
  RowSums rows_{MeshState::of(problem_.mesh()).partition};
  Mirrored<double> total_{shared_workspaces(problem_.domain().communicator()), 1};
};

}  // namespace twill::detail::stencil
