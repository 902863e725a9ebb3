#pragma once

#include <twill/algorithms/eigen/detail/standard_form.hpp>
#include <twill/algorithms/eigen/eigh.hpp>

// For any X with Xᴴ·S·X = I, the pairs of A·z = λ·S·z are those of Xᴴ·A·X, with z = X·y. Usually X = L⁻ᴴ for S = L·Lᴴ.
// If directions are to be left out, X = U·D^(−1/2) from the pairs (D, U) of S that remain.
namespace twill::detail::eigen {

/// X. All of its calls are collective.
template <class T>
class OrthonormalBasis {
 public:
  OrthonormalBasis(const char* call, const Matrix<const T>& s, const EighOptions& options);

  Index order() const { return stored_.rows(); }
  Index dimension() const { return stored_.columns(); }
  const Grid& grid() const { return stored_.grid(); }
  std::size_t bytes() const { return stored_.local().size() * sizeof(T); }

  /// W, such that Xᴴ·A·X = W + Wᴴ.
  WorkMatrix<T> half_of_standard_form(const Matrix<const T>& a, Triangle triangle, Workspace& pool) const;

  /// vectors ← X·y, where y is in their leading rows.
  void expand(const Matrix<T>& vectors, Workspace& pool) const;

 private:
  /// L⁻¹ if `is_triangular_`, and otherwise X.
  Matrix<T> stored_;
  bool is_triangular_ = true;
};

}  // namespace twill::detail::eigen
