#pragma once

#include <twill/algorithms/data/operand.hpp>
#include <twill/algorithms/dense/dense_options.hpp>

// A Hermitian matrix, or a real symmetric one, is given by a triangle. The other is left alone and may hold anything,
// and the diagonal's imaginary parts count as 0. Every call is collective, and takes any layouts and windows on any
// grids of the same processes. As in BLAS, c is not read when beta is 0, nor a and b when alpha is 0.
namespace twill {

/// c ← alpha·a·b + beta·c, or alpha·b·a + beta·c on the right, for a Hermitian a.
template <class T>
void hemm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Matrix<const T>>& a,
          const detail::NotDeduced<Operand<T>>& b, detail::NotDeduced<T> beta, const Matrix<T>& c,
          const PanelOptions& options = {});

/// c ← alpha·a·aᴴ + beta·c, for a Hermitian c. For aᴴ·a, pass adjoint(a).
template <class T>
void herk(Triangle triangle, Real<T> alpha, const detail::NotDeduced<Operand<T>>& a, Real<T> beta, const Matrix<T>& c,
          const PanelOptions& options = {});

/// c ← alpha·a·bᴴ + conj(alpha)·b·aᴴ + beta·c, for a Hermitian c.
template <class T>
void her2k(Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
           const detail::NotDeduced<Operand<T>>& b, Real<T> beta, const Matrix<T>& c, const PanelOptions& options = {});

/// c ← alpha·a·b + beta·c, or alpha·b·a + beta·c, for a = aᵀ. It differs from hemm only for complex numbers, which are
/// not conjugated, and whose diagonal is read whole.
template <class T>
void symm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Matrix<const T>>& a,
          const detail::NotDeduced<Operand<T>>& b, detail::NotDeduced<T> beta, const Matrix<T>& c,
          const PanelOptions& options = {});

/// c ← alpha·a·aᵀ + beta·c, for c = cᵀ, in the same way.
template <class T>
void syrk(Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
          detail::NotDeduced<T> beta, const Matrix<T>& c, const PanelOptions& options = {});

}  // namespace twill
