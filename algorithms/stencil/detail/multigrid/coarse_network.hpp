#pragma once

#include <twill/algorithms/stencil/detail/multigrid/level.hpp>
#include <twill/algorithms/stencil/detail/multigrid/transfer.hpp>

// The kernels that make a hierarchy's coefficients. They write a rank's own points, and read the ghosts of their input.
namespace twill::detail::stencil {

template <class P>
void find_weights(const Transfer<P>& transfer, const Network<P>& fine, P* weight);

/// `has_faces` is false when the axis has one point left.
template <class P>
void coarsen_network(const Transfer<P>& transfer, const Network<P>& fine, const Network<P>& coarse, bool has_faces);

/// Of the points in `unknowns`, whose indices are local. It stays 0 where the diagonal is.
template <class P>
void invert_diagonal(const Network<P>& network, const Box& unknowns, P* inverse);

}  // namespace twill::detail::stencil
