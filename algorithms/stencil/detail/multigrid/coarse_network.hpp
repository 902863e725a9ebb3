#pragma once

#include <twill/algorithms/stencil/detail/multigrid/level.hpp>
#include <twill/algorithms/stencil/detail/multigrid/transfer.hpp>

// The kernels that make a hierarchy's coefficients. They write a rank's own points, and read the ghosts of their input.
namespace twill::detail::stencil {

template <class P>
void find_weights(const Transfer<P>& transfer, const Network<P>& fine, P* weight);

/// `has_faces` is false when the axis has one point left. `stiffening` is the share of its gain that a face gets.
template <class P>
void coarsen_network(const Transfer<P>& transfer, const Network<P>& fine, const Network<P>& coarse, bool has_faces,
                     double stiffening);

/// Of the points in `unknowns`, whose indices are local. It is 0 elsewhere, and where the diagonal is.
template <class P>
void invert_diagonal(const Network<P>& network, const Box& unknowns, P* inverse);

}  // namespace twill::detail::stencil
