#pragma once

#include <twill/algorithms/stencil/detail/block_halo.hpp>
#include <twill/algorithms/stencil/detail/five_points.hpp>
#include <twill/algorithms/stencil/helmholtz.hpp>

namespace twill::detail::stencil {

template <class T>
struct HelmholtzState {
  FivePoints stencil;
  std::vector<int> grid;
  /// Two descriptions of the same blocks.
  Distribution domain;
  DomainDecomposition blocks;
  mutable BlockHalo<T> halo;

  static const HelmholtzState& of(const Helmholtz<T>& problem) { return *problem.state_; }
};

}  // namespace twill::detail::stencil
