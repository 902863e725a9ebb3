#pragma once

#include <twill/core/local_algebra.hpp>

// Triangular matrices that one rank holds, in Twill's own memory. Both routines halve the matrix, so that gemm does
// most of the work, and end in substitution. Unlike a product with an inverse, that is backward stable.
namespace twill::detail {

/// rows ← rows·op(m)⁻¹, where op transposes and m is triangular. Its other triangle is not read.
template <class T>
void solve_rows(const LocalMatrix<T>& rows, const LocalMatrix<T>& m, bool m_is_lower, Op op);

/// A = L·Lᴴ, in place in the lower triangle. The other is left unspecified. It does not wait: if a pivot is not
/// positive and finite while `*failure` is 0, that gets `first` plus the order of the minor, and the factor means
/// nothing.
template <class T>
void factor_lower(const LocalMatrix<T>& a, Index first, double* failure);

/// a ← the identity.
template <class T>
void set_identity(const LocalMatrix<T>& a);

}  // namespace twill::detail
