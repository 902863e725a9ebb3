#include <twill/algorithms/dense/detail/product.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::dense {

template <class T>
void multiply_local(T alpha, const Oriented<const T>& a, const Oriented<const T>& b, T beta, const Oriented<T>& c,
                    RequestQueue& pending) {
  if (c.op.transpose) return multiply_local(alpha, b.transposed(), a.transposed(), beta, c.transposed(), pending);

  // BLAS packs the operand that the pieces share again for each of them, so they are few and cut the longer side.
  constexpr Index most_pieces = 4;
  constexpr Index shortest_piece = 512;
  const bool cuts_rows = c.rows() > c.columns();
  const Index length = cuts_rows ? c.rows() : c.columns();
  const Index piece = std::max(shortest_piece, divide_up(length, most_pieces * 64) * 64);
  for (Index first = 0, count = 0; first < length; first += count) {
    count = Machine::is_asynchronous || pending.test() ? length - first : std::min(piece, length - first);
    const Oriented<const T> left = cuts_rows ? a.window(first, 0, count, a.columns()) : a;
    const Oriented<const T> right = cuts_rows ? b : b.window(0, first, b.rows(), count);
    local_gemm(alpha, left.stored, left.op, right.stored, right.op, beta,
               cuts_rows ? row_range(c.stored, first, count) : column_range(c.stored, first, count));
  }
  // The gemm has only been queued. The next operation to begin will wait for it, and nothing would move meanwhile.
  if (Machine::is_asynchronous) pending.finish();
}

#define TWILL_INSTANTIATE(T)                                                                                    \
  template void multiply_local<T>(T, const Oriented<const T>&, const Oriented<const T>&, T, const Oriented<T>&, \
                                  RequestQueue&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::dense
