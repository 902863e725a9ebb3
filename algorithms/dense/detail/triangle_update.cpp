#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/detail/triangle_update.hpp>
#include <twill/core/detail/scalar.hpp>

// The rows that lie within the triangle for all of some columns take one gemm. The rest cross the diagonal, and the two
// halves of the columns deal with them apart. A narrow strip's product goes to a buffer, whose triangle is then added.
namespace twill::detail::dense {
namespace {

template <class T>
struct TriangleUpdate {
  T alpha;
  Oriented<const T> a;
  Oriented<const T> b;
  Oriented<T> c;
  TriangleMask mask;
  OnDiagonal diagonal;
  Index strip;
  Workspace& pool;
  RequestQueue& pending;

  /// The local rows [top, bottom) of the columns [first, end).
  void cover(Index top, Index bottom, Index first, Index end) const {
    const Index width = end - first;
    const Index crossing_top = mask.above(first);
    const Index crossing_bottom = mask.through(end - 1);
    const Index whole_top = mask.is_lower ? crossing_bottom : top;
    const Index whole_rows = mask.is_lower ? bottom - crossing_bottom : crossing_top - top;
    if (whole_rows > 0) multiply(whole_top, first, 1, c.window(whole_top, first, whole_rows, width));
    if (crossing_top == crossing_bottom) return;
    if (width > strip) {
      const Index middle = first + divide_up(width, 2 * strip) * strip;
      cover(crossing_top, crossing_bottom, first, middle);
      return cover(crossing_top, crossing_bottom, middle, end);
    }
    const Oriented<T> terms = borrow<T>(pool, crossing_bottom - crossing_top, width);
    multiply(crossing_top, first, 0, terms);
    combine_triangle(part(c.stored, crossing_top, first, terms.rows(), width), mask.from(crossing_top, first), 1,
                     terms.stored, diagonal);
  }

  void multiply(Index row, Index column, Real<T> beta, const Oriented<T>& to) const {
    multiply_local<T>(alpha, a.window(row, 0, to.rows(), a.columns()), b.window(0, column, b.rows(), to.columns()),
                      beta, to, pending);
  }
};

}  // namespace

template <class T>
void update_triangle(T alpha, const Oriented<const T>& a, const Oriented<const T>& b, const DistributedView<T>& c,
                     Triangle triangle, Workspace& pool, RequestQueue& pending, OnDiagonal diagonal) {
  if (c.local.op.transpose) {
    return update_triangle(alpha, b.transposed(), a.transposed(), c.transposed(), opposite(triangle), pool, pending,
                           diagonal);
  }
  if (c.local.stored.size() == 0) return;
  TriangleUpdate<T>{alpha, a, b, c.local, mask_of(c, triangle), diagonal, diagonal_strip(a.columns()), pool, pending}
      .cover(0, c.local.rows(), 0, c.local.columns());
}

#define TWILL_INSTANTIATE(T)                                                                                         \
  template void update_triangle<T>(T, const Oriented<const T>&, const Oriented<const T>&, const DistributedView<T>&, \
                                   Triangle, Workspace&, RequestQueue&, OnDiagonal);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::dense
