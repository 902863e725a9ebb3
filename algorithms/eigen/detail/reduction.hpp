#pragma once

#include <twill/algorithms/eigen/detail/cyclic_triangle.hpp>
#include <twill/algorithms/eigen/detail/tridiagonal.hpp>

namespace twill::detail::eigen {

/// Collective. Householder's reduction A = Q·T·Qᴴ, with Q = Hₙ₋₁···H₁ and Hₖ = I - τₖ·v·vᴴ. The k entries of v replace
/// those above entry (k, k) of the triangle, and `taus` is in the backend's memory. Every array has n + 1 entries, and
/// the result is left on the device.
template <class T>
void reduce_to_tridiagonal(const CyclicTriangle<T>& triangle, Index panel_width, const WorkspacePair& workspace,
                           const Tridiagonal& result, T* taus);

}  // namespace twill::detail::eigen
