#pragma once

#include <twill/algorithms/stencil/detail/flux_stencil.hpp>
#include <twill/algorithms/stencil/detail/mesh_state.hpp>
#include <twill/algorithms/stencil/elliptic.hpp>

namespace twill::detail::stencil {

template <class T>
struct EllipticState {
  Mesh mesh;
  FluxStencil<T> stencil;
  double least_k;
  double largest_k;
  /// What the stencil points into.
  PaddedArray<T> resistivity;
  Array<const double> shares;
  std::shared_ptr<Ghosts> ghosts;

  /// Collective. x with its ghosts, which last until the next call.
  FieldRows<T> with_ghosts(const T* x) const {
    ghosts->begin(x);
    ghosts->finish();
    return {{x, *ghosts}, ghosts->layout().width[1]};
  }

  /// No entry of the operator's diagonal is larger.
  double largest_diagonal() const {
    return largest_k * (stencil.weight[0] + stencil.weight[1] + stencil.weight[2]) + std::abs(stencil.alpha);
  }

  static const EllipticState& of(const Elliptic<T>& problem) { return *problem.state_; }
};

}  // namespace twill::detail::stencil
