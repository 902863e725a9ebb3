#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/dense/triangular.hpp>
#include <twill/algorithms/eigen/detail/phases.hpp>
#include <twill/algorithms/eigen/detail/request.hpp>
#include <twill/algorithms/eigen/detail/standard_form.hpp>
#include <twill/comm/checks.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::eigen {

template <class T>
WorkMatrix<T> borrow_matrix(const Grid& grid, Index rows, Index columns, Workspace& pool) {
  const Index height = larger(1, BlockCyclic{rows, work_layout.row_block, grid.rows()}.local_size(grid.row_index()));
  // With a margin, so that the eigenvectors can later take the same memory, in another layout and with their padding.
  constexpr Index margin = 3 * work_layout.row_block;
  BorrowedMatrix<T> room;
  on_every_rank(grid.communicator(), [&] {
    room = pool.take<T>(divide_up(rows, grid.rows()) + margin, divide_up(columns, grid.columns()) + margin);
  });
  return {room.lease, Matrix<T>::wrap(grid, rows, columns, work_layout, room.view.data(), height)};
}

template <class T>
void copy_as_lower(const Matrix<const T>& from, Triangle triangle, const Matrix<T>& to, OnDiagonal diagonal,
                   Workspace& pool) {
  const Communicator& ranks = to.grid().communicator();
  abort_on_error(ranks, [&] {
    sum_upper_triangles<T>({as_upper(from, triangle, ranks).adjoint().transposed()}, view_of(to, ranks).transposed(),
                           to.grid(), pool);
    clear_outside(to.local(), mask_of(to, Triangle::lower));
    combine_triangle(to.local(), mask_of(to, Triangle::lower), 1, {}, diagonal);
  });
}

template <class T>
void multiply_from_both_sides(const Matrix<const T>& l, bool adjoint_first, const Matrix<T>& t) {
  TriangularOptions on_triangle;
  on_triangle.b_triangle = Triangle::lower;
  // The product with l itself comes first, since it leaves t triangular.
  trmm<T>(adjoint_first ? Side::right : Side::left, Triangle::lower, 1, l, t, on_triangle);
  trmm<T>(adjoint_first ? Side::left : Side::right, Triangle::lower, 1, adjoint(l), t, on_triangle);
}

template <class T>
void reduce_to_standard_form(bool inverts, Triangle triangle, const Matrix<T>& a, const Matrix<const T>& factor) {
  const Communicator& ranks = a.grid().communicator();
  const WorkspaceTrimmer trimmer(ranks);
  Workspace& pool = shared_workspace(ranks);
  const WorkMatrix<T> w = borrow_matrix<T>(a.grid(), a.rows(), a.rows(), pool);
  {
    const WorkMatrix<T> l = borrow_matrix<T>(a.grid(), a.rows(), a.rows(), pool);
    copy_as_lower(factor, triangle, l.matrix, OnDiagonal::real_part, pool);
    if (inverts) trtri(Triangle::lower, l.matrix);
    copy_as_lower<T>(a, triangle, w.matrix, OnDiagonal::half_real_part, pool);
    multiply_from_both_sides<T>(l.matrix, !inverts, w.matrix);
  }
  abort_on_error(ranks, [&] {
    const DistributedView<const T> half = view_of(w.matrix, ranks).read_only();
    const DistributedView<T> term = borrow<T>(pool, view_of(a, ranks).placement);
    transfer<T>(ranks, pool, {{half, term}});
    combine_triangle(a.local(), mask_of(a, triangle), 0, term.local.stored);
    transfer<T>(ranks, pool, {{half.adjoint(), term}});
    combine_triangle(a.local(), mask_of(a, triangle), 1, term.local.stored, OnDiagonal::real_part);
  });
}

#define TWILL_INSTANTIATE(T)                                                                                  \
  template WorkMatrix<T> borrow_matrix<T>(const Grid&, Index, Index, Workspace&);                             \
  template void copy_as_lower<T>(const Matrix<const T>&, Triangle, const Matrix<T>&, OnDiagonal, Workspace&); \
  template void multiply_from_both_sides<T>(const Matrix<const T>&, bool, const Matrix<T>&);                  \
  template void reduce_to_standard_form<T>(bool, Triangle, const Matrix<T>&, const Matrix<const T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
