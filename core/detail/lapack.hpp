#pragma once

#include <twill/core/types.hpp>
#include <vector>

// What Twill takes from LAPACK, on the host.
namespace twill::detail {

/// dstemr: the eigenvectors [first, first + count) of a tridiagonal matrix, as contiguous columns of length n.
/// `off_diagonal` holds the n - 1 entries beside the diagonal. Returns false if LAPACK gives up.
bool lapack_mrrr(Index n, const double* diagonal, const double* off_diagonal, Index first, Index count,
                 double* vectors);

/// dgetrf, on contiguous columns. Returns all the rows, in the order that pivoting gives them.
std::vector<Index> lapack_pivot_rows(Index rows, Index columns, std::vector<double> a);

/// dgeqrf, in place, on contiguous columns. R is the upper triangle.
void lapack_qr(Index rows, Index columns, double* a);

/// dtrtrs: b ← R⁻¹·b, for the leading n x n of an upper triangle, unless its diagonal has a zero. b has n rows.
void lapack_solve_upper(Index n, const double* r, Index leading, double* b, Index columns);

// Below, `a` is n x n with contiguous columns, and only its lower triangle is used.

/// dpotrf, in place. Returns false unless the matrix is positive definite.
bool lapack_cholesky(Index n, double* a);

/// dpstrf, in place, for as long as the largest pivot exceeds `least_pivot`. Returns the rows that it chose, in order.
std::vector<Index> lapack_pivoted_cholesky(Index n, double* a, double least_pivot);

/// dtrtri, in place. The diagonal has no zero.
void lapack_invert_triangle(Index n, double* a);

}  // namespace twill::detail
