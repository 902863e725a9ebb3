#pragma once

#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/core/pack.hpp>
#include <utility>

namespace twill::detail::eigen {

/// Collective. Leaves unspecified entries below the diagonal of `sum`.
template <class T>
void sum_upper_triangles(const std::vector<DistributedView<const T>>& terms, const DistributedView<T>& sum,
                         const Grid& grid, Workspace& pool);

/// The solver's copy of a matrix: its upper triangle, dealt entry by entry over the grid, so that the leading part that
/// the reduction still works on is always spread evenly and starts at local index 0.
template <class T>
struct CyclicTriangle {
  /// Local columns are padded to a multiple of this, and local rows to whole packs.
  static constexpr Index bundle = 8;

  /// Collective. Adds up the upper triangles of the terms, and clears the rest and the diagonal's imaginary parts.
  CyclicTriangle(const std::vector<DistributedView<const T>>& terms, const Grid& on, Workspace& pool);

  /// Collective. Of the entries' real and imaginary parts; infinity if one is not finite.
  double largest_entry() const;

  /// Collective. The row and column of the first entry, column by column, that is not finite. There must be one.
  std::pair<Index, Index> first_not_finite() const;

  void multiply_by_power_of_two(int exponent) const;

  Index order() const { return matrix.rows(); }
  /// How many of this rank's rows, or columns, lie before a global index.
  Index rows_before(Index global) const { return matrix.placement.rows.count_below(global, grid.row_index()); }
  Index columns_before(Index global) const { return matrix.placement.columns.count_below(global, grid.column_index()); }

  Grid grid;
  DistributedView<T> matrix;
  LocalMatrix<T> padded;
};

/// Whole packs and an odd number of cache lines, so that neighbouring columns do not compete for the same sets.
template <class T>
Index padded_height(Index rows) {
  constexpr Index line = Machine::cache_line_bytes / sizeof(T);
  return (divide_up(in_whole_packs<Real<T>>(rows), line) | 1) * line;
}

/// How many of so many local columns a gemm should update at a time. A wide strip wastes work below the diagonal, so it
/// is only as wide as a worker needs to repay its launch.
inline Index update_strip(Index columns) {
  const Machine here = machine();
  const Index widest = std::clamp<Index>(here.launch_bytes / here.workers / 2048, 192, 1024);
  return std::clamp<Index>(columns / 64 * 8, 64, widest);
}

}  // namespace twill::detail::eigen
