#pragma once

#include <twill/core/workspace.hpp>
#include <vector>

// Factorizations of a matrix that one rank holds, in the backend's memory. It is square and contiguous. Only its lower
// triangle counts, and the other must be finite and is left unspecified.
namespace twill::detail {

/// A CPU calls LAPACK. A device has kernels of its own, so that the matrix stays there.
enum class Factorizer { lapack, kernels };

Factorizer usual_factorizer();

/// A = L·Lᵀ, with L in A's place. Returns false unless A is positive definite.
bool factor_cholesky(const LocalMatrix<double>& a, Workspace& workspace, Factorizer by = usual_factorizer());

/// In place. The diagonal has no zero.
void invert_lower_triangle(const LocalMatrix<double>& a, Workspace& workspace, Factorizer by = usual_factorizer());

/// Pivots on the largest diagonal entry for as long as it exceeds both `noise` and `least_share` of the first. Returns
/// the rows that it chose, in order, and leaves their factor in the leading block. It suits orders of a few hundred.
std::vector<Index> factor_pivoted_cholesky(const LocalMatrix<double>& a, double noise, double least_share,
                                           Workspace& workspace, Factorizer by = usual_factorizer());

/// to ← from on and below the diagonal, and 0 above it. The diagonal becomes (entry + shift)·growth.
template <class To, class From>
void copy_lower_triangle(const LocalMatrix<To>& to, const LocalMatrix<From>& from, double shift = 0, double growth = 1);

}  // namespace twill::detail
