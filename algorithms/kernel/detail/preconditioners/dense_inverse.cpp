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
#include <twill/core/lanes.hpp>

namespace twill::detail::kernel {
namespace {

/// Unlike a new Matrix it is not cleared, since half of it is never read.
template <class T>
Matrix<T> unset_square(const Communicator& ranks, Index order) {
  const MatrixShape shape = new_shape(Grid(ranks), order, order, {});
  LocalMatrix<T> local;
  on_every_rank(ranks, [&] {
    local = allocate<LocalMatrix<T>>("twill::kernel::dense", shape.local_rows(), shape.local_columns());
    touch_pages(local.data(), local.size() * sizeof(T));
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

/// Solves with a small lower triangle or its transpose, for one column of x in each item.
template <class T>
struct SubstituteInBlock {
  LocalMatrix<const T> lower;
  LocalMatrix<T> x;
  bool transposes;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index column) const {
    const auto order = static_cast<Index>(lower.extent(0));
    for (Index step = 0; step < order; ++step) {
      const Index k = transposes ? order - 1 - step : step;
      lanes.once([&] { x(k, column) /= lower(k, k); });
      lanes.for_each(order - 1 - step, [&](Index i) {
        const Index row = transposes ? i : k + 1 + i;
        x(row, column) -= (transposes ? lower(k, row) : lower(row, k)) * x(k, column);
      });
    }
  }
};

/// x ← (L·Lᵀ)⁻¹·x on one rank. It reads L where it lies, while potrs would copy each panel to share it.
template <class T>
void substitute_in_place(const LocalMatrix<const T>& lower, const LocalMatrix<T>& x) {
  constexpr Index block = 128;
  const Index n = row_count(lower);
  const Index blocks = divide_up(n, block);
  for (Index step = 0; step < 2 * blocks; ++step) {
    const bool is_back = step >= blocks;
    const Index first = (is_back ? 2 * blocks - 1 - step : step) * block;
    const Index width = smaller(block, n - first);
    const LocalMatrix<T> own = row_range(x, first, width);
    const LocalMatrix<T> rest = row_range(x, first + width, n - first - width);
    const LocalMatrix<const T> below = part(lower, first + width, first, row_count(rest), width);
    if (is_back) local_gemv<T>(-1, below, op_transpose, rest, 1, own);
    for_each_on_lanes<T>("twill::kernel::substitute", column_count(x),
                         SubstituteInBlock<T>{part(lower, first, first, width, width), own, is_back});
    if (!is_back) local_gemv<T>(-1, below, op_none, own, 1, rest);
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
  if (system.communicator.size() == 1) {
    return [lower = factor.lower](const LocalMatrix<const T>& r, const LocalMatrix<T>& z) {
      copy_block(whole(z), whole(r));
      substitute_in_place<T>(lower.local(), z);
    };
  }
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
