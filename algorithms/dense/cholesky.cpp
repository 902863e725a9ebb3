#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/detail/dense_call.hpp>
#include <twill/algorithms/dense/detail/inverses.hpp>
#include <twill/algorithms/dense/detail/right_looking_cholesky.hpp>
#include <twill/algorithms/dense/detail/triangular_panels.hpp>

namespace twill {
namespace detail::dense {
namespace {

template <class T>
void factor_or_throw(const char* name, Triangle triangle, const Matrix<T>& a, const PanelOptions& options) {
  const DenseCall call(name, "A", a, triangle, options);
  call.agree([&] { call.require_square("A", a); });
  Index failure = 0;
  call.run_on_lower(a, [&](const GemmContext& context, const DistributedView<T>& lower) {
    failure = factor_by_panels(context, lower);
  });
  if (failure == 0) return;
  throw PivotError(text(name, ": the matrix is not positive definite: its leading minor of order ", failure, " is not"),
                   failure);
}

}  // namespace
}  // namespace detail::dense

template <class T>
void potrf(Triangle triangle, const Matrix<T>& a, const PanelOptions& options) {
  detail::dense::factor_or_throw("potrf", triangle, a, options);
}

template <class T>
void potrs(Triangle triangle, const detail::NotDeduced<Matrix<const T>>& factor, const Matrix<T>& b,
           const PanelOptions& options) {
  using namespace detail::dense;
  DenseCall call("potrs", "B", b, triangle, options);
  call.add_input<T>("A", factor);
  call.agree([&] {
    call.require_fit(Side::left, factor, b);
    detail::check_pair<T>("potrs", "A", factor, "B", b);
  });
  call.run([&](const GemmContext& context) {
    const TriangularMatrix<T> stored{detail::view_of(factor, context.all), triangle};
    const TriangularMatrix<T> lower = triangle == Triangle::lower ? stored : stored.adjoint();
    solve_triangular(context, Side::left, lower, detail::view_of(b, context.all));
    solve_triangular(context, Side::left, lower.adjoint(), detail::view_of(b, context.all));
  });
}

template <class T>
void potri(Triangle triangle, const Matrix<T>& factor, const PanelOptions& options) {
  using namespace detail::dense;
  const DenseCall call("potri", "A", factor, triangle, options);
  call.agree([&] { call.require_square("A", factor); });
  require_nonzero_diagonal("potri", factor);
  call.run_on_lower(factor, [&](const GemmContext& context, const detail::DistributedView<T>& lower) {
    invert_lower(context, lower, false);
    multiply_adjoint_by_lower(context, lower);
  });
}

template <class T>
Cholesky<T>::Cholesky(const Matrix<const T>& a, Triangle triangle, const PanelOptions& options)
    : factor_(a.clone()), triangle_(triangle), options_(options) {
  detail::dense::factor_or_throw("Cholesky", triangle, factor_, options);
  detail::clear_outside(factor_.local(), detail::mask_of(factor_, triangle));
}

template <class T>
Matrix<T> Cholesky<T>::solve(const Matrix<const T>& b) const {
  Matrix<T> x = b.clone();
  potrs<T>(triangle_, factor_, x, options_);
  return x;
}

template <class T>
Matrix<T> Cholesky<T>::inverse() const {
  const Matrix<T> triangle = factor_.clone();
  potri(triangle_, triangle, options_);
  Matrix<T> both = triangle.clone();
  redistribute(adjoint(triangle), both);
  detail::combine_triangle(both.local(), detail::mask_of(both, triangle_), 0, triangle.local());
  return both;
}

#define TWILL_INSTANTIATE(T)                                                                       \
  template void potrf<T>(Triangle, const Matrix<T>&, const PanelOptions&);                         \
  template void potrs<T>(Triangle, const Matrix<const T>&, const Matrix<T>&, const PanelOptions&); \
  template void potri<T>(Triangle, const Matrix<T>&, const PanelOptions&);                         \
  template class Cholesky<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
