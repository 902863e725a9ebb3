#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/core/detail/mirrored.hpp>

// Cholesky QR of a tall matrix F whose rows are dealt to the ranks: FᵀF = L·Lᵀ, and Q = F·L⁻ᵀ. It takes one reduction
// and otherwise only gemm. Q's loss of orthogonality is about ε times the square of F's condition, once F's columns are
// scaled alike, so a caller repeats it until F was nearly orthonormal. Every call is collective.
namespace twill::detail {

/// The lower triangle of FᵀF, on every rank. `gram` is contiguous, and its other triangle stays unspecified.
template <class T>
void gram_matrix(const Communicator& communicator, const LocalMatrix<T>& f, const LocalMatrix<T>& gram);

/// Replaces the lower triangle of a contiguous A, which every rank holds, by L⁻¹, where L·Lᵀ = A + shift·I. Zeros go
/// above the diagonal. If rounding has made the matrix indefinite, its diagonal is raised by the least share that
/// helps. Rank 0 works in double, so that all ranks get the same.
template <class T>
void invert_cholesky_factor(const Communicator& communicator, const LocalMatrix<T>& a, double shift);

/// One pass, with Q in place of F. `lower` gets L, unless it is empty. Returns ‖FᵀF − I‖² over the lower triangle.
template <class T>
double cholesky_qr(const Communicator& communicator, Workspace& workspace, const LocalMatrix<T>& f,
                   const LocalMatrix<T>& lower = {});

/// Gives every rank the entries that rank 0 has in a contiguous matrix.
template <class T>
void share_from_first(const Communicator& communicator, const LocalMatrix<T>& matrix);

}  // namespace twill::detail
