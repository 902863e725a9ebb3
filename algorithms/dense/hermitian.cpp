#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/detail/dense_call.hpp>
#include <twill/algorithms/dense/detail/summa.hpp>
#include <twill/algorithms/dense/hermitian.hpp>
#include <twill/core/detail/runs.hpp>

// The updates are SUMMA on a triangle of C. The multiply is SUMMA on slabs of A's columns, each of which is first
// completed from the stored triangle's rows.
namespace twill {
namespace detail::dense {
namespace {

/// The columns from `first` on of the Hermitian matrix that has this lower triangle.
template <class T>
void complete_columns(const GemmContext& context, const DistributedView<const T>& lower, Index first,
                      const DistributedView<T>& slab) {
  const Index width = slab.columns();
  const Index end = first + width;
  const Index below = lower.rows() - end;
  const DistributedView<T> corner = slab.window(first, 0, width, width);
  const DistributedView<T> stored_corner = borrow<T>(context.pool, corner.placement);
  transfer<T>(context.all, context.pool,
              {{lower.adjoint().window(0, first, end, width), slab.window(0, 0, end, width)},
               {lower.window(first, first, width, width), stored_corner},
               {lower.window(end, first, below, width), slab.window(end, 0, below, width)}});
  combine_triangle(corner.local.stored, mask_of(corner, Triangle::lower), 0, stored_corner.local.stored,
                   OnDiagonal::real_part);
}

/// The product's `a` is the lower triangle of a Hermitian matrix.
template <class T>
void multiply_hermitian(const GemmContext& context, const Product<T>& product) {
  const Placement& c = product.c.placement;
  for (Index first = 0; first < product.inner(); first += slab_width(context)) {
    Product<T> slice = product.slice(first, std::min(slab_width(context), product.inner() - first));
    const DistributedView<T> slab =
        borrow<T>(context.pool, c.with_axes(c.rows, evenly(slice.inner(), c.columns.processes)));
    complete_columns(context, product.a, first, slab);
    slice.a = slab.read_only();
    summa(context, slice);
  }
}

/// c ← alpha·a·bᴴ + beta·c, and the adjoint of that term too if `has_two_terms`.
template <class T>
void update_hermitian(const char* name, Triangle triangle, T alpha, const Operand<T>& a, const Operand<T>& b,
                      bool has_two_terms, Real<T> beta, const Matrix<T>& c, const PanelOptions& options) {
  DenseCall call(name, "C", c, triangle, options);
  call.add_input("A", a);
  call.add_input("B", b);
  call.add_scalar("alpha", alpha);
  call.add({"beta", beta});
  call.agree([&] {
    call.require_square("C", c);
    if (a.rows() != c.rows()) throw Error(text(name, ": C is ", size_text(c), ", but A is ", size_text(a)));
    if (size_text(a) != size_text(b)) throw Error(text(name, ": A is ", size_text(a), ", but B is ", size_text(b)));
    check_pair(name, "A", a, "C", c);
    check_pair(name, "B", b, "C", c);
  });
  call.run([&](const GemmContext& context) {
    const DistributedView<T> sum = view_of(c, context.all);
    if (beta != 1) combine_triangle(c.local(), mask_of(sum, triangle), beta, {}, OnDiagonal::real_part);
    if (alpha == T(0) || c.rows() == 0) return;
    const DistributedView<const T> left = view_of(a, context.all);
    const DistributedView<const T> right = view_of(b, context.all);
    summa<T>(context, {alpha, left, right.adjoint(), 1, sum, triangle});
    if (has_two_terms) summa<T>(context, {conjugate(alpha), right, left.adjoint(), 1, sum, triangle});
  });
}

}  // namespace
}  // namespace detail::dense

template <class T>
void hemm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Matrix<const T>>& a,
          const detail::NotDeduced<Operand<T>>& b, detail::NotDeduced<T> beta, const Matrix<T>& c,
          const PanelOptions& options) {
  using namespace detail;
  dense::DenseCall call("hemm", "C", c, triangle, options);
  call.add_input<T>("A", a);
  call.add_input("B", b);
  call.add_scalar("alpha", alpha);
  call.add_scalar("beta", beta);
  call.add({"the side", side});
  call.agree([&] {
    call.require_fit(side, a, b);
    if (size_text(b) != size_text(c)) throw Error(text("hemm: B is ", size_text(b), ", but C is ", size_text(c)));
    check_pair<T>("hemm", "A", a, "C", c);
    check_pair("hemm", "B", b, "C", c);
  });
  call.run([&](const dense::GemmContext& context) {
    if (alpha == T(0) || c.rows() == 0 || c.columns() == 0) return scale(c.local(), beta);
    const DistributedView<const T> stored = view_of(a, context.all);
    const DistributedView<const T> lower = triangle == Triangle::lower ? stored : stored.adjoint();
    const DistributedView<const T> other = view_of(b, context.all);
    const DistributedView<T> sum = view_of(c, context.all);
    if (side == Side::left) return dense::multiply_hermitian<T>(context, {alpha, lower, other, beta, sum});
    // The transpose of A is its conjugate.
    dense::multiply_hermitian<T>(context.transposed(),
                                 {alpha, lower.adjoint().transposed(), other.transposed(), beta, sum.transposed()});
  });
}

template <class T>
void herk(Triangle triangle, Real<T> alpha, const detail::NotDeduced<Operand<T>>& a, Real<T> beta, const Matrix<T>& c,
          const PanelOptions& options) {
  detail::dense::update_hermitian<T>("herk", triangle, alpha, a, a, false, beta, c, options);
}

template <class T>
void her2k(Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
           const detail::NotDeduced<Operand<T>>& b, Real<T> beta, const Matrix<T>& c, const PanelOptions& options) {
  detail::dense::update_hermitian<T>("her2k", triangle, alpha, a, b, true, beta, c, options);
}

#define TWILL_INSTANTIATE(T)                                                                                   \
  template void hemm<T>(Side, Triangle, T, const Matrix<const T>&, const Operand<T>&, T, const Matrix<T>&,     \
                        const PanelOptions&);                                                                  \
  template void herk<T>(Triangle, Real<T>, const Operand<T>&, Real<T>, const Matrix<T>&, const PanelOptions&); \
  template void her2k<T>(Triangle, T, const Operand<T>&, const Operand<T>&, Real<T>, const Matrix<T>&,         \
                         const PanelOptions&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
