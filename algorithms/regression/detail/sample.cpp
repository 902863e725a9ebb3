#include <algorithm>
#include <twill/algorithms/data/detail/stretch.hpp>
#include <twill/algorithms/regression/detail/columns.hpp>
#include <twill/algorithms/regression/detail/sample.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/copy_block.hpp>

namespace twill::detail::regression {
namespace {

constexpr const char* sample_label = "twill::regression::sample";

/// Whether a row differs from the one before it on the curve, in the columns that are compared.
struct DiffersFromLast {
  Points<double> rows;
  /// The last row of the ranks before, if they have any.
  Points<double> before;
  int axes;
  /// Equal points have equal terms, so only the targets after those could differ by more than rounding.
  int first_target;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const {
    if (i == 0 && before.count == 0) return 1;
    for (int j = 0; j < rows.axes; ++j) {
      const double gap = std::abs(rows(i, j) - (i > 0 ? rows(i - 1, j) : before(0, j)));
      if (j < axes ? gap > 0 : j >= first_target && gap > 1e-9) return 1;
    }
    return 0;
  }
};

/// Collective.
SpreadPoints<double> without_copies(const SpreadPoints<double>& table, int axes, int terms) {
  const Communicator& ranks = table.rows().communicator();
  std::vector<Index> lasts;
  for (const Index cut : table.cuts()) {
    if (cut > 0 && (lasts.empty() || lasts.back() != cut - 1)) lasts.push_back(cut - 1);
  }
  const PointSet<double> last_rows = table.picked(lasts);
  const Index mine = std::lower_bound(lasts.begin(), lasts.end(), table.first() - 1) - lasts.begin();
  const Points<double> before = last_rows.all().some(mine, table.first() > 0 ? 1 : 0);
  const Points<double> own = table.own();
  const auto new_rows = indices_where(sample_label, own.count, DiffersFromLast{own, before, axes, axes + terms});
  const Index new_points = starts_of(sample_label, own.count, DiffersFromLast{own, before, axes, own.axes}).total;

  const Index kept = all_reduce_value(ranks, length(new_rows), Reduction::sum);
  const Index repeats = table.count() - all_reduce_value(ranks, new_points, Reduction::sum);
  if (10 * (table.count() - kept) <= 9 * repeats) return table;
  return {ranks, picked(own, new_rows.data(), length(new_rows))};
}

}  // namespace

template <class T>
Sample sample_of(const Vector<const T>& points, const Detrended<T>& data, const SampleOptions& options) {
  const Communicator& ranks = points.distribution().communicator();
  const auto axes = static_cast<int>(points.columns());
  const auto terms = static_cast<int>(data.terms);
  const Index varying = data.targets() - std::count(data.spreads.begin(), data.spreads.end(), 0.0);
  const PointSet<double> given(row_count(points.local()), axes + terms + varying);
  widen(points.local(), column_range(given.matrix(), 0, axes));
  widen<T>(data.columns.column_window(0, terms).local(), column_range(given.matrix(), axes, terms));
  std::vector<ModelColumn> units = describe_columns(points, 0, true, true);
  std::vector<double> deviations;
  deviations.reserve(axes);
  for (ModelColumn& unit : units) deviations.push_back(std::exchange(unit.scale, 1));
  units.resize(axes + terms);
  double log_of_spreads = 0;
  for (Index j = 0; j < data.targets(); ++j) {
    if (data.spreads[j] == 0) continue;
    widen<T>(data.columns.column_window(terms + j).local(),
             column_range(given.matrix(), static_cast<Index>(units.size()), 1));
    units.push_back({"", 0, 0, data.spreads[j]});
    log_of_spreads += std::log(data.spreads[j]);
  }

  const PointSet<double> coordinates(given.count(), axes);
  copy_block(whole(coordinates.matrix()), whole<const double>(column_range(given.matrix(), 0, axes)));
  const Stretch<double> stretch = stretch_of<double>(
      {ranks, coordinates}, options.is_isotropic ? std::vector<double>(axes, 1) : deviations, Regions::dissolved);
  const PointSet<double> sorted(stretch.points.own().count, given.all().axes);
  stretch.sort(in_units<double>(Units::of_system, units, given.matrix(), points.distribution()).local(),
               sorted.matrix());
  SpreadPoints<double> table(ranks, sorted);
  if (options.drops_copies) table = without_copies(table, axes, terms);
  const Index count = table.count();
  std::vector<bool> varies;
  for (const Interval& extent : stretch.box) varies.push_back(extent.least < extent.most);
  return {table, axes, terms, deviations, varies, -static_cast<double>(count) * log_of_spreads, points.rows() - count};
}

template Sample sample_of(const Vector<const float>&, const Detrended<float>&, const SampleOptions&);
template Sample sample_of(const Vector<const double>&, const Detrended<double>&, const SampleOptions&);

}  // namespace twill::detail::regression
