#pragma once

#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/team_lanes.hpp>
#include <twill/core/pack_complex.hpp>

// One column of the reduction. The leading k x k matrix is A = U + Uᴴ - V·Wᴴ - W·Vᴴ, where U is the stored triangle
// with half its diagonal, and the pairs (v, w) are updates that U has not had yet. The pivot x is the column that stood
// above entry (k, k), and m = k - 1 is the last index.
//
// The reflector is v = (x - β·eₘ)/(xₘ - β) with a real β = ±‖x‖. So A·v follows from A·x and from A·eₘ, which also
// gives the next pivot, and the norm can travel with the product instead of before it.
namespace twill::detail::eigen {

/// Where atomics are fast, the product is cut both ways, into as many items as fill the machine, and all add into the
/// same sums. Otherwise each worker takes whole columns, and has sums of its own.
inline constexpr bool shares_sums = Machine::has_fast_atomics;

/// Places in the buffer that a column of the grid sums.
struct ColumnSums {
  static constexpr Index squared_norm = 0;
  static constexpr Index pivot_last = 1;
  /// U's entry (m, m).
  static constexpr Index corner = 2;
  /// Parts of xᴴ·U·x, up to `pairs`.
  static constexpr Index quadratics = 3;
  /// For each pair that this column of the grid looks after: vᴴx, wᴴx, and the conjugates of vₘ and wₘ.
  Index pairs;
  /// Uᴴ·x, by local column.
  Index product;
};

/// Places in the buffer that a row of the grid sums. A·x and then A·eₘ follow the scalars, by local row.
struct RowSums {
  static constexpr Index squared_norm = 0;
  static constexpr Index pivot_last = 1;
  /// xᴴ·A·x, (A·x)ₘ and Aₘₘ.
  static constexpr Index quadratic = 2;
  static constexpr Index product_last = 3;
  static constexpr Index corner = 4;
  static constexpr Index scalars = 5;
};

/// The indices that are both a row and a column of this rank: local row first_row + t·row_step, and so on.
struct OwnDiagonal {
  Index first_row = 0;
  Index row_step = 1;
  Index first_column = 0;
  Index column_step = 1;
  bool exists = false;
};

template <class T>
struct ReductionStep {
  static constexpr Index absent = -1;

  LocalMatrix<T> triangle;
  /// For each local column: its rows above the diagonal, and a half if this rank has its diagonal entry.
  const Real<T>* heights;
  /// By local row: x, and then v and w of each pair. All are 0 from index k on.
  LocalMatrix<T> vectors;
  /// The first of those vectors by local column: entry j of vector l is across[j·across_step + l·across_stride].
  const T* across;
  Index across_step;
  Index across_stride;
  /// The terms of U·x, in one column or in one for each worker.
  LocalMatrix<T> partial_products;
  /// Steps take two buffers in turns, so that one can clear the next one's while it still reads its own.
  T* column_sums;
  T* next_column_sums;
  ColumnSums places;
  T* row_sums;
  OwnDiagonal diagonal;

  /// Local rows and columns below k, and local rows below m.
  Index rows;
  Index columns;
  Index rows_above_last;
  /// The local indices of row m, column m and column k, or `absent`.
  Index last_row;
  Index last_column;
  Index pivot_column;
  /// The grid's columns share out the pending pairs. This one has first_pair, first_pair + pair_step, ...
  Index first_pair;
  Index pair_step;
  Index own_pairs;

  KOKKOS_FORCEINLINE_FUNCTION Index padded_rows() const { return in_whole_packs<T>(rows); }
  KOKKOS_FORCEINLINE_FUNCTION Index layers() const { return static_cast<Index>(partial_products.extent(1)); }
  KOKKOS_FORCEINLINE_FUNCTION Index quadratic_parts() const { return places.pairs - ColumnSums::quadratics; }
  /// The column of `vectors` with v of an own pair. Its w follows.
  KOKKOS_FORCEINLINE_FUNCTION Index v_of(Index own) const { return 1 + 2 * (first_pair + own * pair_step); }
  KOKKOS_FORCEINLINE_FUNCTION T* sums_of(Index own) const { return column_sums + places.pairs + 4 * own; }

  static constexpr Index product_start = in_whole_packs<T>(RowSums::scalars);
  KOKKOS_FORCEINLINE_FUNCTION T* product() const { return row_sums + product_start; }
  KOKKOS_FORCEINLINE_FUNCTION T* last_of_matrix() const { return product() + padded_rows(); }
};

}  // namespace twill::detail::eigen
