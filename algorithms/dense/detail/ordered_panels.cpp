#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/detail/ordered_panels.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::dense {
namespace {

/// The global indices of this rank's rows, and then of its columns.
SelectionTable own_indices(const Placement& placement, Workspace& pool) {
  SelectionTable table(2);
  const auto collect = [&](std::size_t selection, const BlockCyclic& axis, int me) {
    for (Index local = 0, count = axis.local_size(me); local < count;) {
      const Index global = axis.to_global(local, me);
      table.append(selection, global, run_end(axis, global) - global);
      local += run_end(axis, global) - global;
    }
  };
  collect(0, placement.rows, placement.my_row);
  collect(1, placement.columns, placement.my_column);
  table.upload(pool);
  return table;
}

}  // namespace

bool has_one_owner(const BlockCyclic& axis) {
  return axis.size == 0 || run_end(axis, 0) == axis.size;
}

Index triangle_panel_width(const GemmContext& context, Index order) {
  if (!context.has_single_threads) return context.panel_width;
  return smaller(context.panel_width, larger(Machine::gemm_depth / 4, order / 16));
}

std::vector<Span> panel_spans(const BlockCyclic& axis, Index width) {
  std::vector<Span> spans;
  for (Index first = 0, end = 0; first < axis.size; first = end) {
    const Index rest = (2 * axis.block >= width ? run_end(axis, first) : axis.size) - first;
    // The pieces of a stretch are about equal, and suit BLAS's register blocks.
    end = first + std::min({rest, width, divide_up(rest, 8 * divide_up(rest, width)) * 8});
    spans.push_back({first, end});
  }
  return spans;
}

template <class T>
void OrderedPanel<T>::begin_broadcast(const GemmContext& context, const Oriented<T>& piece, int root) {
  if (piece.stored.size() == 0) return;
  (root == context.row.rank() ? leaving : arriving)
      .add(detail::begin_broadcast(context.row, message_of(piece), root, context.broadcast));
}

template <class T>
OrderedPanel<T> begin_sharing(const GemmContext& context, const DistributedView<const T>& source,
                              const Placement& target) {
  const Index width = source.columns();
  const int peers = context.row.size();
  const bool stays = rows_aligned(source.placement, target) && has_one_owner(source.placement.columns);
  const BlockCyclic shares = stays ? all_on(source.placement.columns.source, width, peers) : evenly(width, peers);
  OrderedPanel<T> panel{borrow<T>(context.pool, target.local_rows(), width), {}, {}};
  const auto share_of = [&](int rank) {
    return panel.rows.window(0, std::min(width, shares.to_global(0, rank)), panel.rows.rows(), shares.local_size(rank));
  };
  transfer<T>(context.all, context.pool,
              {{source, {target.with_axes(target.rows, shares), share_of(context.row.rank())}}});
  for (int root = 0; root < peers; ++root) panel.begin_broadcast(context, share_of(root), root);
  return panel;
}

template <class T>
Oriented<const T> conjugate_for_columns(const GemmContext& context, const Oriented<const T>& panel,
                                        const Placement& square) {
  // Selection r lists the local columns whose row lies on the grid's row r. The last lists those rows on this rank.
  const int peers = context.column.size();
  SelectionTable table(peers + 1);
  for (Index first = 0, end = 0; first < square.rows.size; first = end) {
    end = std::min(run_end(square.rows, first), run_end(square.columns, first));
    if (square.columns.owner(first) != square.my_column) continue;
    table.append(square.rows.owner(first), square.columns.to_local(first), end - first);
    if (square.rows.owner(first) == square.my_row) table.append(peers, square.rows.to_local(first), end - first);
  }
  table.upload(context.pool);
  const Selection all = range(0, panel.columns());
  if (!is_complex<T> && peers == 1 && table[peers].is_range()) {
    return panel.window(table[peers].first, 0, table[peers].count, all.count);
  }

  std::vector<Oriented<T>> pieces;
  RequestQueue requests;
  for (int root = 0; root < peers; ++root) {
    const Oriented<T>& piece = pieces.emplace_back(borrow<T>(context.pool, table[root].count, all.count));
    if (root == square.my_row) copy_block(whole(piece.stored), {panel.stored, table[peers], all}, {false, true});
    if (piece.rows() > 0) requests.add(begin_broadcast(context.column, message_of(piece), root, context.broadcast));
  }
  if (peers == 1) return pieces[0].read_only();
  requests.finish();
  const Oriented<T> result = borrow<T>(context.pool, square.local_columns(), all.count);
  for (int root = 0; root < peers; ++root) {
    copy_block<T>({result.stored, table[root], all}, whole<const T>(pieces[root].stored));
  }
  return result.read_only();
}

template <class T>
Oriented<T> replicate(const GemmContext& context, const DistributedView<const T>& block) {
  const Placement& at = block.placement;
  Oriented<T> result = borrow<T>(context.pool, block.rows(), block.columns());
  const bool sums_down = at.rows.processes > 1;
  const bool sums_across = !has_one_owner(at.columns);
  // The other ranks add zeros, so the sum is exact.
  if (sums_down || sums_across) scale(result.stored, 0);
  const SelectionTable own = own_indices(at, context.pool);
  copy_block<T>({result.stored, own[0], own[1]}, whole(block.local.stored), block.local.op);
  for (const auto& [sums, ranks] : {std::pair(sums_down, &context.column), std::pair(sums_across, &context.row)}) {
    if (sums) detail::begin_reduce(*ranks, message_of(result), number_of<T>(), Reduction::sum, every_rank).finish();
  }
  return result;
}

template <class T>
void take_own_entries(const DistributedView<T>& to, const Oriented<T>& whole_matrix, Workspace& pool) {
  if (whole_matrix.op.transpose) return take_own_entries(to.transposed(), whole_matrix.transposed(), pool);
  const SelectionTable own = own_indices(to.placement, pool);
  copy_block(whole(to.local.stored), {whole_matrix.stored, own[0], own[1]}, {to.local.op.transpose});
}

template <class T>
void take_own_lower_triangle(const DistributedView<T>& to, const Oriented<T>& whole_matrix, bool with_diagonal,
                             Workspace& pool) {
  const DistributedView<T> own = borrow<T>(pool, to.placement, to.local.op.transpose);
  take_own_entries(own, whole_matrix, pool);
  combine_triangle(to.local.stored, mask_of(to, Triangle::lower), 0, own.local.stored,
                   with_diagonal ? OnDiagonal::as_the_rest : OnDiagonal::untouched);
}

#define TWILL_INSTANTIATE(T)                                                                                           \
  template struct OrderedPanel<T>;                                                                                     \
  template OrderedPanel<T> begin_sharing<T>(const GemmContext&, const DistributedView<const T>&, const Placement&);    \
  template Oriented<const T> conjugate_for_columns<T>(const GemmContext&, const Oriented<const T>&, const Placement&); \
  template Oriented<T> replicate<T>(const GemmContext&, const DistributedView<const T>&);                              \
  template void take_own_entries<T>(const DistributedView<T>&, const Oriented<T>&, Workspace&);                        \
  template void take_own_lower_triangle<T>(const DistributedView<T>&, const Oriented<T>&, bool, Workspace&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::dense
