#pragma once

#include <cmath>
#include <twill/algorithms/data/matrix.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/random.hpp>

namespace twill::perf {

/// shift·I + scale·R, for a random Hermitian R.
template <class T>
struct HermitianEntries {
  RandomEntries<T> random;
  Real<T> scale = 1;
  Real<T> shift = 0;

  KOKKOS_INLINE_FUNCTION T operator()(Index i, Index j) const {
    const T entry = random(larger(i, j), smaller(i, j)) * scale;
    return i == j ? T(detail::real_part(entry) + shift) : i > j ? entry : detail::conjugate(entry);
  }
};

/// Both triangles of a matrix whose eigenvalues lie between 0.1 and 1.9.
template <class T>
Matrix<T> positive_definite_matrix(const Grid& grid, Index n, const MatrixLayout& layout) {
  // R's eigenvalues are within 1.64·√n of 0 at large orders, and at small ones a row's sum bounds them.
  const double scale = n < 100 ? 0.6 / static_cast<double>(n) : 0.5 / std::sqrt(n);
  Matrix<T> matrix(grid, n, n, layout);
  matrix.fill(HermitianEntries<T>{RandomEntries<T>(2), static_cast<Real<T>>(scale), 1});
  return matrix;
}

}  // namespace twill::perf
