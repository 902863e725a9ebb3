#pragma once

#include <twill/algorithms/data/detail/column_sweep.hpp>
#include <twill/core/detail/scalar.hpp>
#include <vector>

// Arithmetic on the columns of vectors, with no check of the arguments.
namespace twill::detail {

/// y ← keep·y + a·u, in one column. With keep = 0, y is not read.
template <class T>
void combine(Index column, NotDeduced<T> keep, const Vector<T>& y, NotDeduced<T> a,
             const NotDeduced<Vector<const T>>& u);

/// Collective: one pass over memory and one reduction. uᴴv for each column, with every entry first multiplied by
/// `scale`.
template <class T>
std::vector<Coefficient> column_dots(const Vector<const T>& u, const Vector<const T>& v, double scale = 1);

}  // namespace twill::detail
