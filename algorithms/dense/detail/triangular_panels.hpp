#pragma once

#include <twill/algorithms/dense/dense_options.hpp>
#include <twill/algorithms/dense/detail/product.hpp>

// X·A = B for an upper triangular A goes by panels J of columns: X(:, J) = B(:, J)·A(J, J)⁻¹, and the later columns of
// B lose X(:, J)·A(J, later). The product B·A adds B(:, J)·A(J, J and later), from the last panel back, so that no
// column is read after it has changed. A lower A reverses both orders, and A on the left is the transposed problem. B
// stays where it is, and each step is one of SUMMA's.
namespace twill::detail::dense {

template <class T>
struct TriangularMatrix {
  DistributedView<const T> view;
  /// Of the view.
  Triangle triangle;
  bool is_unit = false;

  TriangularMatrix transposed() const { return {view.transposed(), opposite(triangle), is_unit}; }
  TriangularMatrix adjoint() const { return {view.adjoint(), opposite(triangle), is_unit}; }
};

/// Collective. b ← a⁻¹·b or b·a⁻¹. The context is that of b's grid.
template <class T>
void solve_triangular(const GemmContext& context, Side side, const TriangularMatrix<T>& a, const DistributedView<T>& b);

/// Collective. b ← alpha·a·b or alpha·b·a, where b may be known to be 0 outside a triangle.
template <class T>
void multiply_triangular(const GemmContext& context, Side side, T alpha, const TriangularMatrix<T>& a,
                         const DistributedView<T>& b, std::optional<Triangle> b_triangle = std::nullopt);

}  // namespace twill::detail::dense
