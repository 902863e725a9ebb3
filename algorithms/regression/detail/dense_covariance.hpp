#pragma once

#include <twill/algorithms/data/detail/covariance_matrix.hpp>
#include <twill/algorithms/regression/detail/likelihood.hpp>

// Whole matrices of a kernel on points that are measured in length scales, and of which every rank has all.
namespace twill::detail::regression {

/// Local. a(i, j) = k(rows[i], columns[j]).
void fill_correlations(KernelFamily family, const Points<double>& rows, const Points<double>& columns,
                       const Matrix<double>& a);

/// Collective. Leaves the Cholesky factor of K + ridge·I in a's lower triangle. Returns false if there is none.
bool factor_covariance(KernelFamily family, double ridge, const Points<double>& points, const Matrix<double>& a);

/// Collective. Σ c(i, j)·D(i, j) for each parameter's derivative D of K + ridge·I. c is symmetric, and given by its
/// lower triangle, which is lost.
std::vector<double> traces_with_derivatives(KernelFamily family, double ridge, const FreeParameters& free,
                                            const Points<double>& points, const Matrix<double>& c);

}  // namespace twill::detail::regression
