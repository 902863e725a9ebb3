#pragma once

#include <twill/algorithms/eigen/detail/band.hpp>

// The QL factorization of a panel above the band, from its last column back. A reflector is v = (x − β·e)·scale, so its
// product with another column follows from x's, and x itself need not change. One launch therefore finds a reflector
// and applies it, with no sum across its items.
namespace twill::detail::eigen {

/// `panel` holds the leading k rows of the `bandwidth` columns before k. Its columns lie whole packs apart, and any
/// before column 0 are not read. This writes those columns of the band, their entries of `taus`, and the reflectors,
/// whose rows end where the panel's columns start.
template <class T>
void find_panel_reflectors(const LocalMatrix<T>& panel, const Band<T>& band, T* taus, const LocalMatrix<T>& reflectors,
                           Workspace& pool);

}  // namespace twill::detail::eigen
