#include <deque>
#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/detail/panel_solve.hpp>
#include <twill/algorithms/dense/detail/triangle_update.hpp>
#include <twill/algorithms/dense/detail/triangular_panels.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::dense {
namespace {

/// The rows J of a triangular A, transposed and dealt as the columns of B are, on their way.
template <class T>
class TriangleRows {
 public:
  TriangleRows(const GemmContext& context, const TriangularMatrix<T>& a, const Placement& b, Span rows)
      : rows_(rows),
        is_upper_(a.triangle == Triangle::upper),
        reach_(is_upper_ ? Span{rows.first, a.view.rows()} : Span{0, rows.end}),
        columns_(b.columns.window(reach_.first, reach_.size())),
        me_(b.my_column),
        panel_(begin_sharing(context.transposed(),
                             a.view.window(rows.first, reach_.first, rows.size(), reach_.size()).transposed(),
                             b.with_axes(b.rows, columns_).transposed())) {}

  OrderedPanel<T>& panel() { return panel_; }
  Span rows() const { return rows_; }

  /// The columns in which they have entries outside the diagonal block.
  Span beyond() const { return is_upper_ ? Span{rows_.end, reach_.end} : Span{0, rows_.first}; }

  /// This rank's part of A(J, columns).
  Oriented<T> block(Span columns) const {
    const auto local = [&](Index global) { return columns_.count_below(global - reach_.first, me_); };
    return panel_.rows.window(local(columns.first), 0, local(columns.end) - local(columns.first), rows_.size())
        .transposed();
  }

  /// A(J, J), of which each rank has whole columns.
  DistributedView<T> corner() const {
    return {make_placement(evenly(rows_.size(), 1), columns_.window(rows_.first - reach_.first, rows_.size()), me_,
                           [](int /*row*/, int column) { return column; }),
            block(rows_)};
  }

 private:
  Span rows_;
  bool is_upper_;
  Span reach_;
  BlockCyclic columns_;
  int me_;
  OrderedPanel<T> panel_;
};

std::vector<Span> spans_in_order(const GemmContext& context, const BlockCyclic& axis, bool rising) {
  std::vector<Span> spans = panel_spans(axis, triangle_panel_width(context, axis.size));
  if (!rising) std::reverse(spans.begin(), spans.end());
  return spans;
}

/// c ← alpha·left·corner in strips, which leave out most of the corner's zeros.
template <class T>
void multiply_by_corner(T alpha, const Oriented<const T>& left, const DistributedView<T>& corner, Triangle triangle,
                        const Oriented<T>& c, RequestQueue& pending) {
  const auto global = [&](Index j) { return corner.placement.columns.to_global(j, corner.placement.my_column); };
  const Index strip = diagonal_strip(larger(1, c.rows()));
  for (Index j = 0; j < c.columns(); j += strip) {
    const Index width = smaller(strip, c.columns() - j);
    const Span inner =
        triangle == Triangle::upper ? Span{0, global(j + width - 1) + 1} : Span{global(j), corner.rows()};
    multiply_local<T>(alpha, left.window(0, inner.first, c.rows(), inner.size()),
                      corner.local.window(inner.first, j, inner.size(), width).read_only(), 0,
                      c.window(0, j, c.rows(), width), pending);
  }
}

}  // namespace

template <class T>
void solve_triangular(const GemmContext& context, Side side, const TriangularMatrix<T>& a,
                      const DistributedView<T>& b) {
  if (side == Side::left) return solve_triangular(context.transposed(), Side::right, a.transposed(), b.transposed());
  if (b.rows() == 0 || b.columns() == 0) return;
  const bool is_upper = a.triangle == Triangle::upper;
  const std::vector<Span> spans = spans_in_order(context, b.placement.columns, is_upper);
  // A panel of X is solved a step early, and needs its rows of A a step before that.
  std::deque<TriangleRows<T>> of_a;
  const auto fetch = [&](std::size_t step) {
    if (step < spans.size()) of_a.emplace_back(context, a, b.placement, spans[step]);
  };
  const auto begin_panel = [&](TriangleRows<T>& rows) {
    rows.panel().arriving.finish();
    const DistributedView<T> columns = b.column_window(rows.rows().first, rows.rows().size());
    Oriented<T> transposed_corner;
    if (PanelSolve<T>::takes_part(columns.placement)) {
      const Oriented<T> corner = replicate(context, rows.corner().read_only());
      transposed_corner = borrow<T>(context.pool, corner.rows(), corner.rows());
      local_copy(corner.stored, op_transpose, transposed_corner.stored);
      if (a.is_unit) clear_outside(transposed_corner.stored, whole_mask(corner.rows(), opposite(a.triangle)), true);
    }
    return PanelSolve<T>(context, columns, transposed_corner.stored, is_upper, op_transpose);
  };

  fetch(0);
  fetch(1);
  PanelSolve<T> current = begin_panel(of_a[0]);
  for (std::size_t step = 1; step < spans.size(); ++step) {
    const Oriented<const T> x = current.finish();
    const auto update = [&](Span columns, RequestQueue& pending) {
      multiply_local<T>(-1, x, of_a[0].block(columns).read_only(), 1,
                        b.column_window(columns.first, columns.size()).local, pending);
    };
    update(spans[step], of_a[1].panel().arriving);
    PanelSolve<T> next = begin_panel(of_a[1]);
    fetch(step + 1);
    update(of_a[1].beyond(), context.row.size() > 1 ? next.pending() : of_a.back().panel().arriving);
    current.finish_sending();
    current = std::move(next);
    of_a[0].panel().leaving.finish();
    of_a.pop_front();
  }
  current.finish();
  current.finish_sending();
  of_a[0].panel().leaving.finish();
}

template <class T>
void multiply_triangular(const GemmContext& context, Side side, T alpha, const TriangularMatrix<T>& a,
                         const DistributedView<T>& b, std::optional<Triangle> b_triangle) {
  if (side == Side::left) {
    if (b_triangle) b_triangle = opposite(*b_triangle);
    return multiply_triangular(context.transposed(), Side::right, alpha, a.transposed(), b.transposed(), b_triangle);
  }
  if (b.rows() == 0 || b.columns() == 0) return;
  const std::vector<Span> spans = spans_in_order(context, b.placement.columns, a.triangle == Triangle::lower);
  // The rows of B in which a panel is not 0.
  const auto rows_of = [&](Span panel) {
    const Index first = b_triangle == Triangle::lower ? panel.first : 0;
    return b.window(first, 0, (b_triangle == Triangle::upper ? panel.end : b.rows()) - first, b.columns());
  };
  std::deque<TriangleRows<T>> of_a;
  std::deque<OrderedPanel<T>> of_b;
  const auto fetch = [&](std::size_t step) {
    if (step == spans.size()) return;
    const DistributedView<T> columns = rows_of(spans[step]).column_window(spans[step].first, spans[step].size());
    of_a.emplace_back(context, a, b.placement, spans[step]);
    of_b.push_back(begin_sharing(context, columns.read_only(), columns.placement));
  };

  fetch(0);
  for (std::size_t step = 0; step < spans.size(); ++step) {
    fetch(step + 1);
    of_a[0].panel().arriving.finish();
    // A copy, since the panel may still be on its way to other ranks.
    const DistributedView<T> corner = borrow<T>(context.pool, of_a[0].corner().placement, true);
    local_copy(of_a[0].corner().local.stored, op_none, corner.local.stored);
    clear_outside(corner.local.stored, mask_of(corner, a.triangle), a.is_unit);
    of_b[0].arriving.finish();
    const Oriented<const T> left = of_b[0].rows.read_only();
    const DistributedView<T> c = rows_of(spans[step]);
    const Span beyond = of_a[0].beyond();
    multiply_by_corner(alpha, left, corner, a.triangle, c.column_window(spans[step].first, spans[step].size()).local,
                       of_a.back().panel().arriving);
    multiply_local<T>(alpha, left, of_a[0].block(beyond).read_only(), 1,
                      c.column_window(beyond.first, beyond.size()).local, of_b.back().arriving);
    of_a[0].panel().leaving.finish();
    of_b[0].leaving.finish();
    of_a.pop_front();
    of_b.pop_front();
  }
}

#define TWILL_INSTANTIATE(T)                                                                                          \
  template void solve_triangular<T>(const GemmContext&, Side, const TriangularMatrix<T>&, const DistributedView<T>&); \
  template void multiply_triangular<T>(const GemmContext&, Side, T, const TriangularMatrix<T>&,                       \
                                       const DistributedView<T>&, std::optional<Triangle>);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::dense
