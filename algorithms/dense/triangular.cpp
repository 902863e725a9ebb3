#include <twill/algorithms/dense/detail/dense_call.hpp>
#include <twill/algorithms/dense/detail/inverses.hpp>
#include <twill/algorithms/dense/detail/triangular_panels.hpp>
#include <twill/algorithms/dense/triangular.hpp>

namespace twill {
namespace detail::dense {
namespace {

/// Checks the arguments of trsm or trmm, and calls work(context, a, b) unless alpha is 0.
template <class T, class Work>
void apply_triangle(const char* name, Side side, Triangle triangle, T alpha, const Operand<T>& a, const Matrix<T>& b,
                    const TriangularOptions& options, const Work& work) {
  DenseCall call(name, "B", b, triangle, options.panels);
  call.add_input("A", a);
  call.add_scalar("alpha", alpha);
  call.add({"the side", side});
  call.add({"unit_diagonal", options.unit_diagonal});
  call.add({"b_triangle (-1 for none)", options.b_triangle ? static_cast<int>(*options.b_triangle) : -1});
  call.agree([&] {
    call.require_fit(side, a, b);
    if (options.b_triangle) call.require_square("B", b);
    check_pair(name, "A", a, "B", b);
  });
  call.run([&](const GemmContext& context) {
    if (alpha == T(0)) return scale(b.local(), 0);
    work(context, {view_of(a, context.all), a.is_transposed() ? opposite(triangle) : triangle, options.unit_diagonal},
         view_of(b, context.all));
  });
}

}  // namespace
}  // namespace detail::dense

template <class T>
void trsm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
          const Matrix<T>& b, const TriangularOptions& options) {
  using namespace detail::dense;
  apply_triangle("trsm", side, triangle, alpha, a, b, options,
                 [&](const GemmContext& context, const TriangularMatrix<T>& by, const detail::DistributedView<T>& x) {
                   detail::scale(x.local.stored, alpha);
                   solve_triangular(context, side, by, x);
                 });
}

template <class T>
void trmm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
          const Matrix<T>& b, const TriangularOptions& options) {
  using namespace detail::dense;
  apply_triangle("trmm", side, triangle, alpha, a, b, options,
                 [&](const GemmContext& context, const TriangularMatrix<T>& by, const detail::DistributedView<T>& x) {
                   multiply_triangular(context, side, alpha, by, x, options.b_triangle);
                 });
}

template <class T>
void trtri(Triangle triangle, const Matrix<T>& a, const TriangularOptions& options) {
  using namespace detail::dense;
  DenseCall call("trtri", "A", a, triangle, options.panels);
  call.add({"unit_diagonal", options.unit_diagonal});
  call.agree([&] { call.require_square("A", a); });
  if (!options.unit_diagonal) require_nonzero_diagonal("trtri", a);
  call.run_on_lower(a, [&](const GemmContext& context, const detail::DistributedView<T>& lower) {
    invert_lower(context, lower, options.unit_diagonal);
  });
}

#define TWILL_INSTANTIATE(T)                                                                               \
  template void trsm<T>(Side, Triangle, T, const Operand<T>&, const Matrix<T>&, const TriangularOptions&); \
  template void trmm<T>(Side, Triangle, T, const Operand<T>&, const Matrix<T>&, const TriangularOptions&); \
  template void trtri<T>(Triangle, const Matrix<T>&, const TriangularOptions&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
