#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/detail/panel_solve.hpp>
#include <twill/algorithms/dense/detail/right_looking_cholesky.hpp>
#include <twill/algorithms/dense/detail/triangle_update.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/local_triangles.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::dense {

template <class T>
Index factor_by_panels(const GemmContext& context, const DistributedView<T>& a) {
  const Index n = a.rows();
  if (n == 0) return 0;
  const BorrowedMatrix<double> failure = context.pool.take<double>(1);
  scale(failure.view, 0);
  const auto begin_panel = [&](Span span) {
    const DistributedView<T> corner = a.window(span.first, span.first, span.size(), span.size());
    Oriented<T> factor;
    if (PanelSolve<T>::takes_part(corner.placement)) {
      factor = replicate(context, corner.read_only());
      const TriangleMask lower = whole_mask(span.size(), Triangle::lower);
      clear_outside(factor.stored, lower);
      // A gemm may multiply C by 1 + 0i, which would carry NaN from a diagonal's imaginary part to its real one.
      if constexpr (is_complex<T>) combine_triangle(factor.stored, lower, 1, {}, OnDiagonal::real_part);
      factor_lower(factor.stored, span.first, failure.view.data());
      take_own_lower_triangle(corner, factor, true, context.pool);
    }
    return PanelSolve<T>(context, a.window(span.end, span.first, n - span.end, span.size()), factor.stored, true,
                         op_adjoint);
  };

  // On any machine, the other ranks wait for the first panel and the last.
  const Index most = smaller(triangle_panel_width(context, n), larger(Machine::gemm_depth / 2, n / 12));
  const std::vector<Span> spans = panel_spans(a.placement.columns, most);
  PanelSolve<T> current = begin_panel(spans[0]);
  for (std::size_t step = 1; step < spans.size(); ++step) {
    const Index order = n - spans[step].first;
    const DistributedView<T> rest = a.window(n - order, n - order, order, order);
    const Oriented<const T> by_rows = current.finish();
    const Oriented<const T> by_columns = conjugate_for_columns(context, by_rows, rest.placement);
    const auto update = [&](Index first, Index count, RequestQueue& pending) {
      const DistributedView<T> c = rest.window(first, first, order - first, count);
      const Placement& at = rest.placement;
      const Index depth = by_rows.columns();
      update_triangle<T>(
          -1, by_rows.window(at.rows.count_below(first, at.my_row), 0, c.local.rows(), depth),
          by_columns.window(at.columns.count_below(first, at.my_column), 0, c.local.columns(), depth).transposed(), c,
          Triangle::lower, context.pool, pending);
    };
    const Index width = spans[step].size();
    update(0, width, current.pending());
    PanelSolve<T> next = begin_panel(spans[step]);
    update(width, order - width, next.pending());
    current.finish_sending();
    current = std::move(next);
  }

  const auto found = static_cast<Index>(downloaded(failure.view.data(), 1)[0]);
  const Index first = all_reduce_value(context.all, found > 0 ? found : n + 1, Reduction::min);
  return first > n ? 0 : first;
}

#define TWILL_INSTANTIATE(T) template Index factor_by_panels<T>(const GemmContext&, const DistributedView<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::dense
