#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/detail/inverses.hpp>
#include <twill/algorithms/dense/detail/panel_solve.hpp>
#include <twill/algorithms/dense/detail/summa.hpp>
#include <twill/algorithms/dense/detail/triangular_panels.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/local_triangles.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail::dense {
namespace {

template <class T>
struct FirstZeroOnDiagonal {
  LocalMatrix<T> local;
  TriangleMask mask;

  KOKKOS_INLINE_FUNCTION void operator()(Index j, Index& first) const {
    const Index i = mask.above(j);
    if (i < mask.through(j) && read_at(address_of(local, i, j)) == T(0)) first = smaller(first, mask.global_column(j));
  }
};

template <class T>
struct TriangleHalves {
  explicit TriangleHalves(const DistributedView<T>& lower, Index lead)
      : first(lower.window(0, 0, lead, lead)),
        below(lower.window(lead, 0, lower.rows() - lead, lead)),
        second(lower.window(lead, lead, lower.rows() - lead, lower.rows() - lead)) {}

  DistributedView<T> first;
  DistributedView<T> below;
  DistributedView<T> second;
};

/// Whether the matrix is small. If so, its owners have replaced it by what change(triangle, room) returns.
template <class T, class Change>
bool changed_whole(const GemmContext& context, const DistributedView<T>& lower, bool is_unit, const Change& change) {
  const Index n = lower.rows();
  if (n > divide_up(context.panel_width, 2)) return false;
  if (n == 0 || !PanelSolve<T>::takes_part(lower.placement)) return true;
  const Oriented<T> triangle = replicate(context, lower.read_only());
  clear_outside(triangle.stored, whole_mask(n, Triangle::lower), is_unit);
  take_own_lower_triangle(lower, change(triangle.stored, borrow<T>(context.pool, n, n)), !is_unit, context.pool);
  return true;
}

}  // namespace

template <class T>
void require_nonzero_diagonal(const char* call, const Matrix<T>& a) {
  const Communicator& ranks = a.grid().communicator();
  Index first = 0;
  Kokkos::parallel_reduce("twill::dense::zero_on_diagonal", indices_below(column_count(a.local())),
                          FirstZeroOnDiagonal<T>{a.local(), mask_of(a, Triangle::lower)}, Kokkos::Min<Index>(first));
  first = all_reduce_value(ranks, first, Reduction::min);
  if (first >= a.rows()) return;
  throw PivotError(text(call, ": the matrix is singular: entry (", first, ", ", first, "), counting from 0, is 0"),
                   first + 1);
}

template <class T>
void invert_lower(const GemmContext& context, const DistributedView<T>& lower, bool is_unit) {
  const auto invert = [](const LocalMatrix<T>& triangle, const Oriented<T>& room) {
    set_identity(room.stored);
    solve_rows(room.stored, triangle, true, op_transpose);
    return room.transposed();
  };
  if (changed_whole(context, lower, is_unit, invert)) return;
  const TriangleHalves<T> halves(lower, lower.rows() / 2);
  scale(halves.below.local.stored, -1);
  solve_triangular<T>(context, Side::right, {halves.first.read_only(), Triangle::lower, is_unit}, halves.below);
  solve_triangular<T>(context, Side::left, {halves.second.read_only(), Triangle::lower, is_unit}, halves.below);
  invert_lower(context, halves.first, is_unit);
  invert_lower(context, halves.second, is_unit);
}

template <class T>
void multiply_adjoint_by_lower(const GemmContext& context, const DistributedView<T>& lower) {
  const auto multiply = [](const LocalMatrix<T>& triangle, const Oriented<T>& room) {
    local_gemm<T>(1, triangle, op_adjoint, triangle, op_none, 0, room.stored);
    combine_triangle(room.stored, whole_mask(room.rows(), Triangle::lower), 1, {}, OnDiagonal::real_part);
    return room;
  };
  if (changed_whole(context, lower, false, multiply)) return;
  const TriangleHalves<T> halves(lower, lower.rows() / 2);
  const DistributedView<const T> below = halves.below.read_only();
  multiply_adjoint_by_lower(context, halves.first);
  summa<T>(context, {1, below.adjoint(), below, 1, halves.first, Triangle::lower});
  multiply_triangular<T>(context, Side::left, 1, {halves.second.read_only().adjoint(), Triangle::upper}, halves.below);
  multiply_adjoint_by_lower(context, halves.second);
}

#define TWILL_INSTANTIATE(T)                                                          \
  template void require_nonzero_diagonal<T>(const char*, const Matrix<T>&);           \
  template void invert_lower<T>(const GemmContext&, const DistributedView<T>&, bool); \
  template void multiply_adjoint_by_lower<T>(const GemmContext&, const DistributedView<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::dense
