#include <array>
#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/eigen/detail/band_products.hpp>
#include <twill/algorithms/eigen/detail/band_reduction.hpp>
#include <twill/algorithms/eigen/detail/block_reflector.hpp>
#include <twill/algorithms/eigen/detail/panel_reflectors.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/comm/gather.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::eigen {
namespace {

/// The indices first, first + step, ...
struct EveryNth {
  Index first;
  Index step;

  KOKKOS_FORCEINLINE_FUNCTION Index operator[](Index i) const { return first + i * step; }
};

template <class T>
struct PickCyclicEntry {
  LocalMatrix<T> to;
  LocalMatrix<T> from;
  EveryNth rows;
  EveryNth columns;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const { to(i, j) = from(rows[i], columns[j]); }
};

/// Puts the ranks' pieces of a panel, which all have the room of the largest, in the order of the matrix. A "column" of
/// the launch is one of the panel's on one row of the grid.
template <class T>
struct JoinPanelPieces {
  LocalMatrix<T> panel;
  /// The panel's column for the matrix's `first_column`.
  Index skipped;
  Index first_column;
  const T* pieces;
  Index piece_rows;
  Index piece_columns;
  int grid_rows;
  int grid_columns;
  bool is_row_major;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index line) const {
    const Index j = line / grid_rows;
    const Index grid_row = line % grid_rows;
    const Index grid_column = (first_column + j) % grid_columns;
    const Index rank = is_row_major ? grid_row * grid_columns + grid_column : grid_column * grid_rows + grid_row;
    const Index row = i * grid_rows + grid_row;
    if (row >= static_cast<Index>(panel.extent(0))) return;
    panel(row, skipped + j) = pieces[i + (j / grid_columns + rank * piece_columns) * piece_rows];
  }
};

/// The real part of each local column's diagonal entry, or 0 if another rank has it.
template <class T>
struct ReadOwnDiagonal {
  Real<T>* diagonal;
  LocalMatrix<T> triangle;
  TriangleMask mask;

  KOKKOS_INLINE_FUNCTION void operator()(Index j) const {
    diagonal[j] = mask.above(j) < mask.through(j) ? real_part(triangle(mask.above(j), j)) : 0;
  }
};

/// Adds a rank's terms to their rows of Y. With `diagonal`, it takes off what both U·V and Uᴴ·V have counted.
template <class T>
struct AddProductTerms {
  LocalMatrix<T> y;
  LocalMatrix<T> terms;
  EveryNth rows;
  const Real<T>* diagonal;
  LocalMatrix<T> v;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    y(rows[i], j) += diagonal != nullptr ? terms(i, j) - diagonal[i] * v(i, j) : terms(i, j);
  }
};

template <class T>
class BandReducer {
 public:
  BandReducer(const CyclicTriangle<T>& triangle, Workspace& pool)
      : triangle_(triangle), grid_(triangle.grid), pool_(pool), mask_(mask_of(triangle.matrix, Triangle::upper)) {}

  void run(const Band<T>& band, T* taus, bool keeps_reflectors) {
    for (Index end = triangle_.order(); end > 0; end -= b) {
      const Index m = larger(0, end - b);
      update_columns(triangle_, pending_, triangle_.columns_before(m), triangle_.columns_before(end));
      const BorrowedMatrix<T> y_v_w = take(m, 3 * b);
      const LocalMatrix<T> v = column_range(y_v_w.view, b, b);
      const LocalMatrix<T> w = column_range(y_v_w.view, 2 * b, b);
      find_panel_reflectors(gather_panel(m, end).view, band, taus, v, pool_);
      if (m == 0) return;
      if (keeps_reflectors) store_reflectors(v);

      // The next update is [V W] by row and [W V] by column. W's places hold this rank's terms of Y meanwhile.
      const bool has_all_rows = grid_.rows() == 1;
      const BorrowedMatrix<T> by_rows = has_all_rows
                                            ? BorrowedMatrix<T>{column_range(y_v_w.view, b, 2 * b), y_v_w.lease}
                                            : take(triangle_.rows_before(m), 2 * b, grid_.rows());
      const BorrowedMatrix<T> by_columns = take(triangle_.columns_before(m), 2 * b, grid_.columns());
      const RowsAndColumns<T> own_v{column_range(by_rows.view, 0, b), column_range(by_columns.view, b, b)};
      const RowsAndColumns<T> own_w{column_range(by_rows.view, b, b), column_range(by_columns.view, 0, b)};
      const LocalMatrix<T> y = column_range(y_v_w.view, 0, b);
      deal(v, own_v);
      multiply(own_v, {has_all_rows ? y : own_w.by_rows, own_w.by_columns}, y);
      find_w(y_v_w.view, taus + m);
      deal(w, own_w);
      pending_ = {by_rows.view, by_columns.view};
      pending_leases_ = {by_rows.lease, by_columns.lease};
    }
  }

 private:
  static constexpr Index b = bandwidth;

  EveryNth own_rows() const { return {grid_.row_index(), grid_.rows()}; }
  EveryNth own_columns() const { return {grid_.column_index(), grid_.columns()}; }

  /// Every panel borrows the room of the first, for one of so many shares of its rows, and so gets the same blocks.
  BorrowedMatrix<T> take_room(Index rows, Index columns, Index shares) const {
    const BorrowedMatrix<T> room = pool_.take<T>(padded_height<T>(divide_up(triangle_.order(), shares)), columns);
    return {LocalMatrix<T>(room.view.data(), rows, columns), room.lease};
  }

  /// With zeros between the columns.
  BorrowedMatrix<T> take(Index rows, Index columns, Index shares = 1) const {
    const BorrowedMatrix<T> room = take_room(padded_height<T>(rows), columns, shares);
    scale(row_range(room.view, rows, row_count(room.view) - rows), 0);
    return {row_range(room.view, 0, rows), room.lease};
  }

  static void pick(const LocalMatrix<T>& from, EveryNth rows, const LocalMatrix<T>& to, EveryNth columns = {0, 1}) {
    for_each_entry("twill::eigen::pick_rows", row_count(to), column_count(to),
                   PickCyclicEntry<T>{to, from, rows, columns});
  }

  void deal(const LocalMatrix<T>& whole, const RowsAndColumns<T>& own) const {
    if (grid_.rows() > 1) pick(whole, own_rows(), own.by_rows);
    pick(whole, own_columns(), own.by_columns);
  }

  BorrowedMatrix<T> gather_panel(Index first, Index end) const {
    const Communicator& ranks = grid_.communicator();
    const Index piece_rows = divide_up(end, grid_.rows());
    const Index piece_columns = divide_up(b, grid_.columns());
    const BorrowedMatrix<T> own = take_room(piece_rows, piece_columns, grid_.rows());
    const LocalMatrix<T> entries = triangle_.matrix.window(0, first, end, end - first).local.stored;
    local_copy(entries, op_none, part(own.view, 0, 0, row_count(entries), column_count(entries)));
    const BorrowedMatrix<T> all =
        ranks.size() == 1 ? own : take_room(piece_rows, piece_columns * ranks.size(), grid_.rows());
    if (ranks.size() > 1) {
      begin_gather(ranks, message_of(own.view, own.lease), message_of(all.view, all.lease),
                   std::vector<Index>(ranks.size(), piece_rows * piece_columns), every_rank)
          .finish();
    }
    BorrowedMatrix<T> panel = take(end, b);
    for_each_entry("twill::eigen::join_panel", piece_rows, (end - first) * grid_.rows(),
                   JoinPanelPieces<T>{panel.view, b - (end - first), first, all.view.data(), piece_rows, piece_columns,
                                      grid_.rows(), grid_.columns(), grid_.order() == GridOrder::row_major});
    return panel;
  }

  void store_reflectors(const LocalMatrix<T>& v) const {
    const Index m = row_count(v);
    pick(v, own_rows(), triangle_.matrix.window(0, m, m, b).local.stored,
         {own_columns()[triangle_.columns_before(m)] - m, grid_.columns()});
  }

  /// y ← A·V, once A has had the pending update. On one row of ranks, the terms by row are y itself.
  void multiply(const RowsAndColumns<T>& v, const RowsAndColumns<T>& terms, const LocalMatrix<T>& y) const {
    update_and_multiply(triangle_, pending_, v, terms, pool_);
    const Index columns = row_count(terms.by_columns);
    const BorrowedMatrix<Real<T>> diagonal = pool_.take<Real<T>>(triangle_.order());
    for_each_index("twill::eigen::own_diagonal", columns,
                   ReadOwnDiagonal<T>{diagonal.view.data(), triangle_.padded, mask_});
    if (grid_.rows() > 1) {
      scale(y, 0);
      for_each_entry("twill::eigen::add_terms", row_count(terms.by_rows), b,
                     AddProductTerms<T>{y, terms.by_rows, own_rows(), nullptr, {}});
    }
    for_each_entry("twill::eigen::add_terms", columns, b,
                   AddProductTerms<T>{y, terms.by_columns, own_columns(), diagonal.view.data(), v.by_columns});
    sum_over_ranks(grid_.communicator(), y.data(), leading_dimension(y) * b);
  }

  /// W = [Y V]·[F; −½·Fᴴ·VᴴY·F].
  void find_w(const LocalMatrix<T>& y_v_w, const T* taus) const {
    const LocalMatrix<T> y_v = column_range(y_v_w, 0, 2 * b);
    const BorrowedMatrix<T> products = pool_.take<T>(b, 3 * b);
    const BorrowedMatrix<T> weights = pool_.take<T>(2 * b, b);
    const LocalMatrix<T> factor = row_range(weights.view, 0, b);
    const LocalMatrix<T> partial = column_range(products.view, 2 * b, b);
    local_gemm<T>(1, column_range(y_v, b, b), op_adjoint, y_v, op_none, 0, column_range(products.view, 0, 2 * b));
    find_block_factor(factor, column_range(products.view, b, b), taus);
    local_gemm<T>(1, column_range(products.view, 0, b), op_none, factor, op_none, 0, partial);
    local_gemm<T>(-0.5, factor, op_adjoint, partial, op_none, 0, row_range(weights.view, b, b));
    local_gemm<T>(1, y_v, op_none, weights.view, op_none, 0, column_range(y_v_w, 2 * b, b));
  }

  const CyclicTriangle<T>& triangle_;
  const Grid& grid_;
  Workspace& pool_;
  TriangleMask mask_;
  RowsAndColumns<T> pending_;
  std::array<Lease, 2> pending_leases_;
};

}  // namespace

template <class T>
void reduce_to_band(const CyclicTriangle<T>& triangle, const Band<T>& band, T* taus, bool keeps_reflectors,
                    Workspace& pool) {
  BandReducer<T>(triangle, pool).run(band, taus, keeps_reflectors);
}

#define TWILL_INSTANTIATE(T) \
  template void reduce_to_band<T>(const CyclicTriangle<T>&, const Band<T>&, T*, bool, Workspace&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
