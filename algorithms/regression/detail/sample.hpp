#pragma once

#include <twill/algorithms/data/detail/spread_points.hpp>
#include <twill/algorithms/regression/detail/trend.hpp>

namespace twill::detail::regression {

/// What parameters are estimated from, in double, and in an order along a curve that does not depend on the ranks.
struct Sample {
  /// Its columns are the centered points, the trend's terms H, and the targets y that vary, with a mean square of 1.
  SpreadPoints<double> table;
  int axes;
  int terms;
  /// Of each axis, or 1 if it is constant.
  std::vector<double> deviations;
  std::vector<bool> varies;
  /// What the log likelihood gains in the targets' own units.
  double change_of_units;
  Index copied_rows;

  const Communicator& communicator() const { return table.rows().communicator(); }
  Index count() const { return table.count(); }
  int columns() const { return table.axes() - axes; }
  int targets() const { return columns() - terms; }

  /// These take rows of the table.
  Points<double> points_of(const Points<double>& rows) const { return {rows.data, rows.count, rows.stride, axes}; }
  Points<double> columns_of(const Points<double>& rows, int first = 0) const {
    return {rows.data + (axes + first) * rows.stride, rows.count, rows.stride, columns() - first};
  }
};

struct SampleOptions {
  /// Whether the curve takes the axes as they are, or each in its own deviations.
  bool is_isotropic;
  /// If nearly all repeated points repeat their values too, they are copies and no new measurements. Left in, they
  /// would say that there is no noise.
  bool drops_copies;
};

/// Collective. At least one target varies.
template <class T>
Sample sample_of(const Vector<const T>& points, const Detrended<T>& data, const SampleOptions& options);

}  // namespace twill::detail::regression
