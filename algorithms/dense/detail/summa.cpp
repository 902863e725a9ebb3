#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/dense/detail/panel_schedule.hpp>
#include <twill/algorithms/dense/detail/summa.hpp>
#include <twill/algorithms/dense/detail/triangle_update.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::dense {
namespace {

/// One step's panels, of A and of Bᵀ, on their way.
template <class T>
struct PanelsInFlight {
  Oriented<const T> a;
  Oriented<const T> b_transposed;
  RequestQueue arriving;
  RequestQueue leaving;
};

/// Starts giving every rank of `peers` a panel: the columns of the owners' `source` that the pieces name.
template <class T>
Oriented<const T> begin_panel(const GemmContext& context, const Communicator& peers, const Oriented<const T>& source,
                              const PanelSchedule& schedule, const std::vector<PanelPiece>& pieces, Index width,
                              PanelsInFlight<T>& flight) {
  const auto send = [&](const auto& part, int root) {
    RequestQueue& requests = root == peers.rank() ? flight.leaving : flight.arriving;
    requests.add(begin_broadcast(peers, message_of(part), root, context.broadcast));
  };

  const PanelPiece& first = pieces.front();
  if (pieces.size() == 1 && first.root == peers.rank() && schedule.local_indices(first).is_range() &&
      !source.op.conjugate) {
    Oriented<const T> in_place = source.window(0, schedule.local_indices(first).first, source.rows(), width);
    if (peers.size() == 1 || is_contiguous(in_place.stored)) {
      send(in_place, first.root);
      return in_place;
    }
  }

  // A single piece is stored as its source is. Several must be ranges of columns, so that each is contiguous.
  const Oriented<T> panel = borrow<T>(context.pool, source.rows(), width, pieces.size() == 1 && source.op.transpose);
  Index column = 0;
  for (const PanelPiece& piece : pieces) {
    const Oriented<T> part = panel.window(0, column, panel.rows(), piece.width);
    if (piece.root == peers.rank()) {
      Submatrix<const T> owned = whole(source.stored);
      (source.op.transpose ? owned.rows : owned.columns) = schedule.local_indices(piece);
      copy_block(whole(part.stored), owned, {source.op.transpose != panel.op.transpose, source.op.conjugate});
    }
    send(part, piece.root);
    column += piece.width;
  }
  return panel.read_only();
}

/// The matrix itself if its rows are dealt as c's, or else a copy that `moves` will fill.
template <class T>
DistributedView<const T> with_rows_of(const Placement& c, const DistributedView<const T>& matrix, Workspace& pool,
                                      std::vector<Move<T>>& moves) {
  if (rows_aligned(matrix.placement, c)) return matrix;
  return add_copy(moves, pool, matrix, c.with_axes(c.rows, evenly(matrix.columns(), c.columns.processes))).read_only();
}

}  // namespace

template <class T>
void aligned_summa(const GemmContext& context, const Product<T>& product) {
  const PanelSchedule schedule(product.a.placement.columns, context.row.rank(), product.b.placement.rows,
                               context.column.rank(), context.panel_width, context.pool);
  const std::vector<PanelStep>& steps = schedule.steps();
  const auto begin_step = [&](std::size_t step) {
    PanelsInFlight<T> flight;
    if (step == steps.size()) return flight;
    const Index width = steps[step].width;
    flight.a = begin_panel(context, context.row, product.a.local, schedule, steps[step].a, width, flight);
    flight.b_transposed =
        begin_panel(context, context.column, product.b.local.transposed(), schedule, steps[step].b, width, flight);
    return flight;
  };

  PanelsInFlight<T> current = begin_step(0);
  for (std::size_t step = 0; step < steps.size(); ++step) {
    PanelsInFlight<T> next = begin_step(step + 1);
    current.arriving.finish();
    if (product.triangle) {
      update_triangle(product.alpha, current.a, current.b_transposed.transposed(), product.c, *product.triangle,
                      context.pool, next.arriving, product.diagonal);
    } else {
      multiply_local(product.alpha, current.a, current.b_transposed.transposed(), step == 0 ? product.beta : T(1),
                     product.c.local, next.arriving);
    }
    // A root has its panel from the start, so it waits for its neighbour only now.
    current.leaving.finish();
    if (Machine::is_asynchronous) next.leaving.finish();
    current = std::move(next);
  }
}

template <class T>
void summa(const GemmContext& context, const Product<T>& product) {
  const Placement& c = product.c.placement;
  const Placement c_transposed = c.transposed();
  const bool aligned =
      rows_aligned(product.a.placement, c) && rows_aligned(product.b.placement.transposed(), c_transposed);
  const Index slab = aligned ? product.inner() : slab_width(context);
  for (Index first = 0; first < product.inner(); first += slab) {
    Product<T> slice = product.slice(first, std::min(slab, product.inner() - first));
    std::vector<Move<T>> moves;
    slice.a = with_rows_of(c, slice.a, context.pool, moves);
    slice.b = with_rows_of(c_transposed, slice.b.transposed(), context.pool, moves).transposed();
    transfer(context.all, context.pool, moves);
    aligned_summa(context, slice);
  }
}

#define TWILL_INSTANTIATE(T)                                     \
  template void summa<T>(const GemmContext&, const Product<T>&); \
  template void aligned_summa<T>(const GemmContext&, const Product<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::dense
