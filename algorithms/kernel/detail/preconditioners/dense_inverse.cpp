// The dense method makes the lower triangle of K + ridge·I on a grid of the ranks, and factors it by Cholesky. Its
// N³/3 flops run at the speed of gemm, which for a few thousand points beats any iteration.
#include <twill/algorithms/data/detail/covariance_matrix.hpp>
#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/dense_inverse.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail::kernel {
namespace {

/// Unlike a new Matrix it is not cleared, which would touch the triangle that is never used.
template <class T>
Matrix<T> unset_square(const Communicator& ranks, Index order) {
  const MatrixShape shape = new_shape(Grid(ranks), order, order, {});
  LocalMatrix<T> local;
  on_every_rank(ranks, [&] {
    local = allocate<LocalMatrix<T>>("twill::kernel::dense", shape.local_rows(), shape.local_columns());
  });
  return MatrixAccess::wrap(shape, local);
}

template <class T>
void fill_lower_triangle(const KernelSystem<T>& system, const Points<T>& all, const Matrix<T>& a) {
  const PointSet<T> rows = points_along(all, a.row_map(), a.grid().row_index());
  const PointSet<T> columns = points_along(all, a.column_map(), a.grid().column_index());
  const TriangleMask mask = mask_of(a, Triangle::lower);
  const Index strip = divide_up(columns.count(), 16);
  for (Index first = 0; first < columns.count(); first += strip) {
    const Index width = smaller(strip, columns.count() - first);
    const Index top = mask.above(first);
    const Index height = rows.count() - top;
    system.entries.fill(rows.all().some(top, height), columns.all().some(first, width),
                        part(a.local(), top, first, height, width));
  }
}

}  // namespace

template <class T>
DenseFactor<T> dense_factor(const KernelSystem<T>& system) {
  const Region region("twill::kernel::dense");
  const Index n = system.size();
  if (dense_bytes(system) > unchecked_bytes)
    require_memory(system.communicator, text("a dense factor of order ", n), dense_bytes(system));
  const Points<T> all = system.sources.everywhere().all();
  const Matrix<T> a = unset_square<T>(system.communicator, n);
  // The factor of a slightly larger diagonal still serves, since CG refines the solution.
  const double rounding = static_cast<double>(n) * std::numeric_limits<T>::epsilon();
  for (const double growth : {0.0, rounding, 64 * rounding}) {
    on_every_rank(system.communicator, [&] {
      fill_lower_triangle(system, all, a);
      raise_diagonal(a, system.ridge, 1 + growth);
    });
    try {
      potrf(Triangle::lower, a);
    } catch (const PivotError&) {
      continue;
    }
    return {a, growth == 0 ? std::optional(log_determinant_of_square(a)) : std::nullopt};
  }
  throw Error("KernelSolver: the kernel matrix has no Cholesky factor: it is not positive semidefinite, or not finite");
}

template <class T>
EvenMap<T> dense_inverse(const KernelSystem<T>& system, const DenseFactor<T>& factor) {
  const Grid line(system.communicator, system.communicator.size(), 1);
  return [line, lower = factor.lower](const LocalMatrix<const T>& r, const LocalMatrix<T>& z) {
    const Matrix<T> b(line, lower.rows(), column_count(r), {evenly(lower.rows(), line.rows()).block, 0});
    copy_block(whole(b.local()), whole(r));
    potrs<T>(Triangle::lower, lower, b);
    copy_block(whole(z), whole<const T>(b.local()));
  };
}

#define TWILL_INSTANTIATE(T)                                    \
  template DenseFactor<T> dense_factor(const KernelSystem<T>&); \
  template EvenMap<T> dense_inverse(const KernelSystem<T>&, const DenseFactor<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
