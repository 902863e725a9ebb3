#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/core/types.hpp>
#include <vector>

// Matrices on the host with a row for each axis, parameter or term of a trend. Every rank branches on their entries, so
// the arithmetic is plain loops: a BLAS may round differently on each kind of node.
namespace twill::detail::regression {

struct SmallMatrix {
  Index rows = 0;
  Index columns = 0;
  /// Column by column.
  std::vector<double> entries = std::vector<double>(rows * columns);

  double& operator()(Index i, Index j) { return entries[i + j * rows]; }
  double operator()(Index i, Index j) const { return entries[i + j * rows]; }

  SmallMatrix transposed() const;
  SmallMatrix block(Index first_row, Index first_column, Index height, Index width) const;
};

SmallMatrix diagonal_matrix(const std::vector<double>& diagonal);
SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b);

struct SmallEigenpairs {
  std::vector<double> values;
  SmallMatrix vectors;

  /// The matrix with the same vectors, and function(value) for each value.
  template <class Function>
  SmallMatrix with(const Function& function) const {
    std::vector<double> mapped = values;
    for (double& value : mapped) value = function(value);
    return vectors * diagonal_matrix(mapped) * vectors.transposed();
  }
};

/// Of a symmetric matrix, in no order. Jacobi's method keeps small eigenvalues accurate when the axes have very
/// different units, and leaves a diagonal matrix as it is.
SmallEigenpairs eigenpairs_of(SmallMatrix a);

/// A⁻¹ for a positive semidefinite A, without the directions that only rounding tells from 0.
SmallMatrix pseudo_inverse(const SmallMatrix& a);

/// Collective. aᵀ·b, for matrices whose rows are dealt to the ranks.
template <class T>
SmallMatrix cross_products(const Communicator& ranks, const LocalMatrix<const T>& a, const LocalMatrix<const T>& b);

/// Local. c ← alpha·a·b + beta·c.
template <class T>
void multiply_rows(T alpha, const LocalMatrix<const T>& a, const SmallMatrix& b, T beta, const LocalMatrix<T>& c);

}  // namespace twill::detail::regression
