#pragma once

#include <twill/algorithms/data/operand.hpp>
#include <twill/algorithms/dense/dense_options.hpp>

// Every call is collective, and takes any layouts and windows on any grids of the same processes. `triangle` is that of
// the stored matrix, before a transposed() or adjoint(). The other triangle is left alone, and may hold anything.
namespace twill {

/// b ← alpha·a⁻¹·b, or alpha·b·a⁻¹ on the right. As in BLAS, a zero on a's diagonal is not looked for.
template <class T>
void trsm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
          const Matrix<T>& b, const TriangularOptions& options = {});

/// b ← alpha·a·b, or alpha·b·a on the right.
template <class T>
void trmm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
          const Matrix<T>& b, const TriangularOptions& options = {});

/// a ← a⁻¹. Throws a PivotError, and leaves a as it was, if its diagonal holds a zero.
template <class T>
void trtri(Triangle triangle, const Matrix<T>& a, const TriangularOptions& options = {});

}  // namespace twill
