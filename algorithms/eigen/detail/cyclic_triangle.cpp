#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/eigen/detail/cyclic_triangle.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail::eigen {
namespace {

/// This rank's columns as real numbers, and how many of those belong to the triangle.
template <class T>
struct TriangleColumns {
  LocalMatrix<T> padded;
  BlockCyclic rows;
  BlockCyclic columns;
  int row_index;
  int column_index;
  /// Of an entry: 2 if it is complex.
  int parts;

  KOKKOS_INLINE_FUNCTION Index height(Index j) const {
    const Index global = columns.to_global(j, column_index);
    return global < columns.size ? parts * rows.count_below(global + 1, row_index) : 0;
  }
};

template <class T>
TriangleColumns<Real<T>> columns_of(const CyclicTriangle<T>& triangle) {
  const Placement& placement = triangle.matrix.placement;
  const int parts = is_complex<T> ? 2 : 1;
  const LocalMatrix<Real<T>> reals(reinterpret_cast<Real<T>*>(triangle.padded.data()),
                                   parts * row_count(triangle.padded), column_count(triangle.padded));
  return {reals, placement.rows, placement.columns, placement.my_row, placement.my_column, parts};
}

template <class T>
struct ClearBelowDiagonal {
  TriangleColumns<T> of;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index j) const {
    const bool ends_in_imaginary_diagonal =
        of.parts == 2 && of.height(j) > 0 && of.rows.owner(of.columns.to_global(j, of.column_index)) == of.row_index;
    const Index kept = of.height(j) - (ends_in_imaginary_diagonal ? 1 : 0);
    lanes.for_each(static_cast<Index>(of.padded.extent(0)) - kept, [&](Index i) { of.padded(kept + i, j) = 0; });
  }
};

/// `interleave` items, one for each lane of a warp, take the packs of a column in turns.
template <class T>
struct LargestInTriangle {
  TriangleColumns<T> of;
  Index interleave;

  KOKKOS_INLINE_FUNCTION void operator()(Index item, double& largest) const {
    const Index j = item / interleave;
    const Index height = of.height(j);
    Pack<T> most = Pack<T>(0);
    Pack<T> zero_if_finite = most;
    for (Index i = item % interleave * Pack<T>::width; i < height; i += interleave * Pack<T>::width) {
      const Pack<T> entries = Pack<T>::load(&of.padded(i, j));
      most = max(most, abs(entries));
      zero_if_finite += entries * T(0);
    }
    for (int lane = 0; lane < Pack<T>::width; ++lane) {
      const double size = zero_if_finite[lane] == 0 ? most[lane] : HUGE_VAL;
      if (size > largest) largest = size;
    }
  }
};

template <class T>
struct FirstNotFiniteInTriangle {
  TriangleColumns<T> of;

  KOKKOS_INLINE_FUNCTION void operator()(Index j, Index& first) const {
    for (Index i = 0, height = of.height(j); i < height; ++i) {
      if (of.padded(i, j) * T(0) == 0) continue;
      first = smaller(first, of.columns.to_global(j, of.column_index) * of.rows.size +
                                 of.rows.to_global(i / of.parts, of.row_index));
      return;
    }
  }
};

template <class T>
struct ScaleTriangle {
  TriangleColumns<T> of;
  /// One power of two may lie beyond T's range.
  T first_factor;
  T second_factor;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index j) const {
    lanes.for_packs(0, of.height(j), [&](Index i) {
      (Pack<T>::load(&of.padded(i, j)) * first_factor * second_factor).store(&of.padded(i, j));
    });
  }
};

}  // namespace

template <class T>
void sum_upper_triangles(const std::vector<DistributedView<const T>>& terms, const DistributedView<T>& sum,
                         const Grid& grid, Workspace& pool) {
  // Slabs of columns leave out most of the other triangle, and keep the messages short.
  const Index slab = std::clamp<Index>(divide_up(sum.rows(), 8), 64, Machine::gemm_depth * grid.columns());
  for (Index end = sum.rows(); end > 0; end -= slab) {
    const Index first = std::max<Index>(0, end - slab);
    for (const DistributedView<const T>& term : terms) {
      transfer<T>(grid.communicator(), pool,
                  {{term.window(0, first, end, end - first), sum.window(0, first, end, end - first),
                    T(&term == terms.data() ? 0 : 1)}});
    }
  }
}

template <class T>
CyclicTriangle<T>::CyclicTriangle(const std::vector<DistributedView<const T>>& terms, const Grid& on, Workspace& pool)
    : grid(on) {
  const Index n = terms[0].rows();
  const Placement placement = placement_on(grid, {n, 1, grid.rows()}, {n, 1, grid.columns()}, grid.communicator());
  const BorrowedMatrix<T> memory =
      pool.take<T>(padded_height<T>(placement.local_rows()), (placement.local_columns() / bundle + 1) * bundle);
  padded = memory.view;
  matrix = {placement, {part(padded, 0, 0, placement.local_rows(), placement.local_columns()), {}, memory.lease}};

  sum_upper_triangles(terms, matrix, grid, pool);
  for_each_on_lanes<Real<T>>("twill::eigen::clear", column_count(padded),
                             ClearBelowDiagonal<Real<T>>{columns_of(*this)});
}

template <class T>
double CyclicTriangle<T>::largest_entry() const {
  double largest = 0;
  Kokkos::parallel_reduce("twill::eigen::largest", indices_below(column_count(padded) * machine().lanes),
                          LargestInTriangle<Real<T>>{columns_of(*this), machine().lanes}, Kokkos::Max<double>(largest));
  return all_reduce_value(grid.communicator(), largest, Reduction::max);
}

template <class T>
std::pair<Index, Index> CyclicTriangle<T>::first_not_finite() const {
  Index first = 0;
  Kokkos::parallel_reduce("twill::eigen::not_finite", indices_below(column_count(padded)),
                          FirstNotFiniteInTriangle<Real<T>>{columns_of(*this)}, Kokkos::Min<Index>(first));
  first = all_reduce_value(grid.communicator(), first, Reduction::min);
  return {first % order(), first / order()};
}

template <class T>
void CyclicTriangle<T>::multiply_by_power_of_two(int exponent) const {
  if (exponent == 0) return;
  using R = Real<T>;
  for_each_on_lanes<R>(
      "twill::eigen::scale", column_count(padded),
      ScaleTriangle<R>{columns_of(*this), std::ldexp(R(1), exponent / 2), std::ldexp(R(1), exponent - exponent / 2)});
}

#define TWILL_INSTANTIATE(T)                                                                                    \
  template void sum_upper_triangles<T>(const std::vector<DistributedView<const T>>&, const DistributedView<T>&, \
                                       const Grid&, Workspace&);                                                \
  template struct CyclicTriangle<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
