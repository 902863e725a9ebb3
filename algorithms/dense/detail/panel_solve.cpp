#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/dense/detail/panel_solve.hpp>
#include <twill/core/detail/local_triangles.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::dense {

template <class T>
PanelSolve<T>::PanelSolve(const GemmContext& context, const DistributedView<T>& b, const LocalMatrix<T>& m,
                          bool m_is_lower, Op op)
    : pool_(&context.pool),
      b_{make_placement(evenly(b.placement.local_rows(), 1), b.placement.columns, context.row.rank(),
                        [](int /*row*/, int column) { return column; }),
         b.local},
      is_sender_(has_one_owner(b.placement.columns) && takes_part(b.placement)),
      panel_{borrow<T>(context.pool, b_.rows(), b_.columns()), {}, {}} {
  if (has_one_owner(b.placement.columns)) {
    const LocalMatrix<T>& rows = panel_.rows.stored;
    if (is_sender_) {
      copy_block(whole(rows), whole<const T>(b.local.stored), b.local.op);
      solve_rows(rows, m, m_is_lower, op);
    }
    panel_.begin_broadcast(context, panel_.rows, b.placement.columns.source);
    if (is_sender_) take_own_entries(b_, panel_.rows, *pool_);
    return;
  }
  const Placement in_slices = make_placement(evenly(b_.rows(), context.row.size()), evenly(b_.columns(), 1),
                                             context.row.rank(), [](int row, int /*column*/) { return row; });
  for (int rank = 0; rank < context.row.size(); ++rank) {
    slices_.push_back(borrow<T>(*pool_, in_slices.rows.local_size(rank), b_.columns()));
  }
  const Oriented<T>& own = slices_[context.row.rank()];
  transfer<T>(context.row, *pool_, {{b_.read_only(), {in_slices, own}}});
  solve_rows(own.stored, m, m_is_lower, op);
  for (int root = 0; root < context.row.size(); ++root) panel_.begin_broadcast(context, slices_[root], root);
}

template <class T>
Oriented<const T> PanelSolve<T>::finish() {
  panel_.arriving.finish();
  Index first = 0;
  for (const Oriented<T>& slice : slices_) {
    local_copy(slice.stored, op_none, row_range(panel_.rows.stored, first, slice.rows()));
    first += slice.rows();
  }
  if (!slices_.empty()) take_own_entries(b_, panel_.rows, *pool_);
  slices_.clear();
  return panel_.rows.read_only();
}

#define TWILL_INSTANTIATE(T) template class PanelSolve<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::dense
