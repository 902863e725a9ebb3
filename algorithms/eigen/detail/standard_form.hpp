#pragma once

#include <twill/algorithms/data/detail/triangle_mask.hpp>

// With S = L·Lᴴ, the problem A·z = λ·S·z has the eigenvalues of L⁻¹·A·L⁻ᴴ, and A·S·z = λ·z has those of Lᴴ·A·L. Write
// A = T + Tᴴ for a lower triangular T. Then M·A·Mᴴ is W + Wᴴ for W = M·T·Mᴴ, which two triangular multiplies give in n³
// flops. All calls are collective.
namespace twill::detail::eigen {

/// Small blocks spread a triangle evenly.
inline constexpr MatrixLayout work_layout{32, 32};

/// A matrix on borrowed memory.
template <class T>
struct WorkMatrix {
  Lease lease;
  Matrix<T> matrix;
};

template <class T>
WorkMatrix<T> borrow_matrix(const Grid& grid, Index rows, Index columns, Workspace& pool);

/// to ← the lower triangle of a Hermitian matrix, with zeros above it.
template <class T>
void copy_as_lower(const Matrix<const T>& from, Triangle triangle, const Matrix<T>& to, OnDiagonal diagonal,
                   Workspace& pool);

/// t ← l·t·lᴴ, or lᴴ·t·l if `adjoint_first`, for lower triangular l and t.
template <class T>
void multiply_from_both_sides(const Matrix<const T>& l, bool adjoint_first, const Matrix<T>& t);

/// LAPACK's hegst: overwrites a's triangle with that of L⁻¹·A·L⁻ᴴ if it `inverts`, and else of Lᴴ·A·L. The factor is
/// potrf's, in the same triangle. Throws a PivotError, and leaves a as it was, if there is no inverse.
template <class T>
void reduce_to_standard_form(bool inverts, Triangle triangle, const Matrix<T>& a, const Matrix<const T>& factor);

}  // namespace twill::detail::eigen
