#pragma once

#include <twill/algorithms/eigen/detail/band.hpp>
#include <twill/algorithms/eigen/detail/cyclic_triangle.hpp>

// The first of two stages. The reflectors of a panel's QL factorization, Q = I − V·F·Vᴴ, clear it above the band. The
// matrix before the panel then becomes Qᴴ·A·Q = A − V·Wᴴ − W·Vᴴ, where Y = A·V and W = Y·F − ½·V·Fᴴ·Vᴴ·Y·F, so all of
// the O(n³) work is in products of matrices. Every rank gathers the panel and factors it, and one sum gives Y: two
// collectives for each panel.
namespace twill::detail::eigen {

/// Collective. A = Q·B·Qᴴ, with the same B on every rank. If it `keeps_reflectors`, each column's replaces its entries
/// above the band.
template <class T>
void reduce_to_band(const CyclicTriangle<T>& triangle, const Band<T>& band, T* taus, bool keeps_reflectors,
                    Workspace& pool);

}  // namespace twill::detail::eigen
