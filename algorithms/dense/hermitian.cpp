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

/// How one triangle gives the other: a Hermitian matrix conjugates it, and a symmetric one does not.
struct Mirror {
  bool conjugates;

  template <class View>
  View operator()(const View& view) const {
    return conjugates ? view.adjoint() : view.transposed();
  }
  OnDiagonal diagonal() const { return conjugates ? OnDiagonal::real_part : OnDiagonal::as_the_rest; }
};

/// The columns from `first` on of the matrix that has this lower triangle.
template <class T>
void complete_columns(const GemmContext& context, Mirror mirror, const DistributedView<const T>& lower, Index first,
                      const DistributedView<T>& slab) {
  const Index width = slab.columns();
  const Index end = first + width;
  const Index below = lower.rows() - end;
  const DistributedView<T> corner = slab.window(first, 0, width, width);
  const DistributedView<T> stored_corner = borrow<T>(context.pool, corner.placement);
  transfer<T>(context.all, context.pool,
              {{mirror(lower).window(0, first, end, width), slab.window(0, 0, end, width)},
               {lower.window(first, first, width, width), stored_corner},
               {lower.window(end, first, below, width), slab.window(end, 0, below, width)}});
  combine_triangle(corner.local.stored, mask_of(corner, Triangle::lower), 0, stored_corner.local.stored,
                   mirror.diagonal());
}

/// The product's `a` is given by its lower triangle.
template <class T>
void multiply_from_lower(const GemmContext& context, Mirror mirror, const Product<T>& product) {
  const Placement& c = product.c.placement;
  for (Index first = 0; first < product.inner(); first += slab_width(context)) {
    Product<T> slice = product.slice(first, std::min(slab_width(context), product.inner() - first));
    const DistributedView<T> slab =
        borrow<T>(context.pool, c.with_axes(c.rows, evenly(slice.inner(), c.columns.processes)));
    complete_columns(context, mirror, product.a, first, slab);
    slice.a = slab.read_only();
    summa(context, slice);
  }
}

/// c ← alpha·a·mirror(b) + beta·c, and the adjoint of that term too if `has_two_terms`.
template <class T>
void update_mirrored(const char* name, Mirror mirror, Triangle triangle, T alpha, const Operand<T>& a,
                     const Operand<T>& b, bool has_two_terms, T beta, const Matrix<T>& c, const PanelOptions& options) {
  DenseCall call(name, "C", c, triangle, options);
  call.add_input("A", a);
  call.add_input("B", b);
  call.add_scalar("alpha", alpha);
  call.add_scalar("beta", beta);
  call.agree([&] {
    call.require_square("C", c);
    if (a.rows() != c.rows()) throw Error(text(name, ": C is ", size_text(c), ", but A is ", size_text(a)));
    if (size_text(a) != size_text(b)) throw Error(text(name, ": A is ", size_text(a), ", but B is ", size_text(b)));
    check_pair(name, "A", a, "C", c);
    check_pair(name, "B", b, "C", c);
  });
  call.run([&](const GemmContext& context) {
    const DistributedView<T> sum = view_of(c, context.all);
    if (beta != T(1)) combine_triangle(c.local(), mask_of(sum, triangle), beta, {}, mirror.diagonal());
    if (alpha == T(0) || c.rows() == 0) return;
    const DistributedView<const T> left = view_of(a, context.all);
    const DistributedView<const T> right = view_of(b, context.all);
    summa<T>(context, {alpha, left, mirror(right), 1, sum, triangle, mirror.diagonal()});
    if (has_two_terms) summa<T>(context, {conjugate(alpha), right, left.adjoint(), 1, sum, triangle});
  });
}

template <class T>
void multiply_mirrored(const char* name, Mirror mirror, Side side, Triangle triangle, T alpha, const Matrix<const T>& a,
                       const Operand<T>& b, T beta, const Matrix<T>& c, const PanelOptions& options) {
  DenseCall call(name, "C", c, triangle, options);
  call.add_input<T>("A", a);
  call.add_input("B", b);
  call.add_scalar("alpha", alpha);
  call.add_scalar("beta", beta);
  call.add({"the side", side});
  call.agree([&] {
    call.require_fit(side, a, b);
    if (size_text(b) != size_text(c)) throw Error(text(name, ": B is ", size_text(b), ", but C is ", size_text(c)));
    check_pair<T>(name, "A", a, "C", c);
    check_pair(name, "B", b, "C", c);
  });
  call.run([&](const GemmContext& context) {
    if (alpha == T(0) || c.rows() == 0 || c.columns() == 0) return scale(c.local(), beta);
    const DistributedView<const T> stored = view_of(a, context.all);
    const DistributedView<const T> lower = triangle == Triangle::lower ? stored : mirror(stored);
    const DistributedView<const T> other = view_of(b, context.all);
    const DistributedView<T> sum = view_of(c, context.all);
    if (side == Side::left) return multiply_from_lower<T>(context, mirror, {alpha, lower, other, beta, sum});
    multiply_from_lower<T>(context.transposed(), mirror,
                           {alpha, mirror(lower).transposed(), other.transposed(), beta, sum.transposed()});
  });
}

}  // namespace
}  // namespace detail::dense

template <class T>
void hemm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Matrix<const T>>& a,
          const detail::NotDeduced<Operand<T>>& b, detail::NotDeduced<T> beta, const Matrix<T>& c,
          const PanelOptions& options) {
  detail::dense::multiply_mirrored<T>("hemm", {true}, side, triangle, alpha, a, b, beta, c, options);
}

template <class T>
void symm(Side side, Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Matrix<const T>>& a,
          const detail::NotDeduced<Operand<T>>& b, detail::NotDeduced<T> beta, const Matrix<T>& c,
          const PanelOptions& options) {
  detail::dense::multiply_mirrored<T>("symm", {false}, side, triangle, alpha, a, b, beta, c, options);
}

template <class T>
void syrk(Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
          detail::NotDeduced<T> beta, const Matrix<T>& c, const PanelOptions& options) {
  detail::dense::update_mirrored<T>("syrk", {false}, triangle, alpha, a, a, false, beta, c, options);
}

template <class T>
void herk(Triangle triangle, Real<T> alpha, const detail::NotDeduced<Operand<T>>& a, Real<T> beta, const Matrix<T>& c,
          const PanelOptions& options) {
  detail::dense::update_mirrored<T>("herk", {true}, triangle, alpha, a, a, false, beta, c, options);
}

template <class T>
void her2k(Triangle triangle, detail::NotDeduced<T> alpha, const detail::NotDeduced<Operand<T>>& a,
           const detail::NotDeduced<Operand<T>>& b, Real<T> beta, const Matrix<T>& c, const PanelOptions& options) {
  detail::dense::update_mirrored<T>("her2k", {true}, triangle, alpha, a, b, true, beta, c, options);
}

#define TWILL_INSTANTIATE(T)                                                                                   \
  template void hemm<T>(Side, Triangle, T, const Matrix<const T>&, const Operand<T>&, T, const Matrix<T>&,     \
                        const PanelOptions&);                                                                  \
  template void symm<T>(Side, Triangle, T, const Matrix<const T>&, const Operand<T>&, T, const Matrix<T>&,     \
                        const PanelOptions&);                                                                  \
  template void syrk<T>(Triangle, T, const Operand<T>&, T, const Matrix<T>&, const PanelOptions&);             \
  template void herk<T>(Triangle, Real<T>, const Operand<T>&, Real<T>, const Matrix<T>&, const PanelOptions&); \
  template void her2k<T>(Triangle, T, const Operand<T>&, const Operand<T>&, Real<T>, const Matrix<T>&,         \
                         const PanelOptions&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
