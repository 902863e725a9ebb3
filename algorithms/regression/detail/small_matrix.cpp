#include <algorithm>
#include <cmath>
#include <twill/algorithms/regression/detail/small_matrix.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::regression {

SmallMatrix SmallMatrix::transposed() const {
  SmallMatrix result{columns, rows};
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) result(j, i) = (*this)(i, j);
  }
  return result;
}

SmallMatrix SmallMatrix::block(Index first_row, Index first_column, Index height, Index width) const {
  SmallMatrix result{height, width};
  for (Index j = 0; j < width; ++j) {
    for (Index i = 0; i < height; ++i) result(i, j) = (*this)(first_row + i, first_column + j);
  }
  return result;
}

SmallMatrix diagonal_matrix(const std::vector<double>& diagonal) {
  const auto order = static_cast<Index>(diagonal.size());
  SmallMatrix result{order, order};
  for (Index i = 0; i < order; ++i) result(i, i) = diagonal[i];
  return result;
}

SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b) {
  SmallMatrix c{a.rows, b.columns};
  for (Index j = 0; j < b.columns; ++j) {
    for (Index k = 0; k < a.columns; ++k) {
      const double factor = b(k, j);
      for (Index i = 0; i < a.rows && factor != 0; ++i) c(i, j) += a(i, k) * factor;
    }
  }
  return c;
}

SmallEigenpairs eigenpairs_of(SmallMatrix a) {
  constexpr int most_sweeps = 50;
  const Index n = a.rows;
  SmallMatrix vectors = diagonal_matrix(std::vector<double>(n, 1));
  bool has_turned = true;
  for (int sweep = 0; sweep < most_sweeps && std::exchange(has_turned, false); ++sweep) {
    for (Index q = 1; q < n; ++q) {
      for (Index p = 0; p < q; ++p) {
        if (!(std::abs(a(p, q)) > 1e-16 * std::sqrt(std::abs(a(p, p))) * std::sqrt(std::abs(a(q, q))))) continue;
        has_turned = true;
        const double cotangent = (a(q, q) - a(p, p)) / (2 * a(p, q));
        const double tangent = std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::hypot(1.0, cotangent));
        const double cosine = 1 / std::sqrt(1 + tangent * tangent);
        const auto turn = [&](double& x, double& y) {
          y = cosine * (tangent * std::exchange(x, cosine * (x - tangent * y)) + y);
        };
        for (Index i = 0; i < n; ++i) turn(a(i, p), a(i, q));
        for (Index j = 0; j < n; ++j) turn(a(p, j), a(q, j));
        for (Index i = 0; i < n; ++i) turn(vectors(i, p), vectors(i, q));
        a(p, q) = a(q, p) = 0;
      }
    }
  }
  std::vector<double> values(n);
  for (Index i = 0; i < n; ++i) values[i] = a(i, i);
  return {values, vectors};
}

SmallMatrix pseudo_inverse(const SmallMatrix& a) {
  const SmallEigenpairs pairs = eigenpairs_of(a);
  double largest = 0;
  for (const double value : pairs.values) largest = std::max(largest, value);
  return pairs.with([&](double value) { return value > 1e-14 * largest ? 1 / value : 0; });
}

template <class T>
SmallMatrix cross_products(const Communicator& ranks, const LocalMatrix<const T>& a, const LocalMatrix<const T>& b) {
  const auto own = allocate<LocalMatrix<T>>("twill::regression::cross_products", column_count(a), column_count(b));
  local_gemm<T>(1, a, op_transpose, b, op_none, 0, own);
  const std::vector<T> entries = downloaded(own.data(), static_cast<Index>(own.size()));
  SmallMatrix sums{column_count(a), column_count(b), {entries.begin(), entries.end()}};
  sum_over_ranks(ranks, sums.entries.data(), sums.rows * sums.columns, Place::host);
  return sums;
}

template <class T>
void multiply_rows(T alpha, const LocalMatrix<const T>& a, const SmallMatrix& b, T beta, const LocalMatrix<T>& c) {
  const auto entries = uploaded("twill::regression::small_matrix", std::vector<T>(b.entries.begin(), b.entries.end()));
  local_gemm<T>(alpha, a, op_none, LocalMatrix<const T>(entries.data(), b.rows, b.columns), op_none, beta, c);
}

#define TWILL_INSTANTIATE(T)                                                                                          \
  template SmallMatrix cross_products(const Communicator&, const LocalMatrix<const T>&, const LocalMatrix<const T>&); \
  template void multiply_rows(T, const LocalMatrix<const T>&, const SmallMatrix&, T, const LocalMatrix<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::regression
