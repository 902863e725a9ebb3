#pragma once

#include <twill/algorithms/data/operand.hpp>
#include <twill/algorithms/dense/dense_options.hpp>

// Cholesky's factorization of a Hermitian positive definite matrix: A = L·Lᴴ from its lower triangle, or A = Uᴴ·U from
// its upper one. The other triangle is left alone and may hold anything, and the diagonal's imaginary parts count as 0.
// Every call is collective, and takes any layouts and windows on any grids of the same processes.
namespace twill {

/// Overwrites the triangle with the factor. Throws a PivotError on every rank if a is not positive definite, or holds
/// NaN or infinity. The columns of L, or rows of U, before the failing one are then the factor's, and the rest is lost.
template <class T>
void potrf(Triangle triangle, const Matrix<T>& a, const PanelOptions& options = {});

/// b ← A⁻¹·b, from potrf's factor.
template <class T>
void potrs(Triangle triangle, const detail::NotDeduced<Matrix<const T>>& factor, const Matrix<T>& b,
           const PanelOptions& options = {});

/// Overwrites potrf's factor with the same triangle of A⁻¹. Throws a PivotError if its diagonal holds a zero.
template <class T>
void potri(Triangle triangle, const Matrix<T>& factor, const PanelOptions& options = {});

/// The same on a copy, so that A is only read. It is a handle, as a Matrix is.
template <class T>
class Cholesky {
 public:
  /// Throws a PivotError as potrf does.
  explicit Cholesky(const Matrix<const T>& a, Triangle triangle = Triangle::lower, const PanelOptions& options = {});

  /// L or U, in A's layout, with zeros in the other triangle.
  Matrix<const T> factor() const { return factor_; }

  /// A⁻¹·b, in b's layout.
  [[nodiscard]] Matrix<T> solve(const Matrix<const T>& b) const;

  /// Both triangles of A⁻¹.
  [[nodiscard]] Matrix<T> inverse() const;

 private:
  Matrix<T> factor_;
  Triangle triangle_;
  PanelOptions options_;
};

template <class T>
Cholesky(const Matrix<T>&, Triangle = Triangle::lower, const PanelOptions& = {}) -> Cholesky<std::remove_const_t<T>>;

}  // namespace twill
