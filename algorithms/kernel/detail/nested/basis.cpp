// Far from its sources a field is smooth, so its Chebyshev series on a cell falls fast, and the order is where the
// terms of sampled fields drop below what is allowed. Interpolating on the grid of Chebyshev points then costs
// order^axes nodes. But the fields of one kernel span far fewer dimensions than the polynomials do. So take a matrix Y
// of random fields, with a row for each point of the grid. Pivoted elimination puts the rows in order of what each
// adds, and the first r are the skeleton. Least squares then gives the other rows from those. One QR factorization of
// Yᵀ has that fit and its error for every r.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <twill/algorithms/kernel/detail/nested/basis.hpp>
#include <twill/core/detail/lapack.hpp>
#include <twill/core/random.hpp>

namespace twill::detail::kernel {
namespace {

constexpr Index most_fields = 1600;

/// So many terms in a row must be small, since one may be so by chance.
constexpr int confirming = 4;

/// A polynomial at one of the Chebyshev points. The angle is reduced in integers, where that costs no digits.
double chebyshev_value(Index degree, Index point, int order) {
  return std::cos(M_PI * static_cast<double>(degree * (2 * point + 1) % (Index{4} * order)) / (2 * order));
}

double chebyshev_point(Index point, int order) {
  return (1 + chebyshev_value(1, point, order)) / 2;
}

std::vector<Position> chebyshev_grid(int order, int axes) {
  std::vector<Position> grid(terms_of(order, axes));
  for (std::size_t i = 0; i < grid.size(); ++i) {
    auto rest = static_cast<Index>(i);
    for (int axis = 0; axis < axes; ++axis, rest /= order) grid[i][axis] = chebyshev_point(rest % order, order);
  }
  return grid;
}

/// From values at the Chebyshev points to the series' coefficients, along the middle index of an array whose extents
/// are (inner, order, any), with the first the fastest.
std::vector<double> to_series(const std::vector<double>& values, Index inner, int order) {
  std::vector<double> series(values.size());
  for (Index term = 0; term < order; ++term) {
    for (Index point = 0; point < order; ++point) {
      const double weight = (term == 0 ? 1.0 : 2.0) / order * chebyshev_value(term, point, order);
      for (Index start = 0; start < static_cast<Index>(values.size()); start += inner * order) {
        for (Index i = 0; i < inner; ++i)
          series[start + term * inner + i] += weight * values[start + point * inner + i];
      }
    }
  }
  return series;
}

/// `values` has a row for each node's function, and a column for each point of the grid.
Basis basis_from(int order, int axes, std::vector<Position> nodes, std::vector<double> values) {
  auto inner = static_cast<Index>(nodes.size());
  for (int axis = 0; axis < axes; ++axis, inner *= order) values = to_series(values, inner, order);
  return {order, std::move(nodes), std::move(values)};
}

/// Infinite if one is NaN.
double largest_size(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values)
    largest = std::isnan(value) ? std::numeric_limits<double>::infinity() : std::max(largest, std::abs(value));
  return largest;
}

/// How many leading columns of a matrix predict its others in a new row, to a root mean square error. `r` is from its
/// QR factorization. It is 0 if there are too few rows to tell.
Index least_rank(const std::vector<double>& r, Index rows, Index columns, double allowed) {
  std::vector<double> left(rows + 1);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i <= std::min(j, rows - 1); ++i) left[i] += r[j * rows + i] * r[j * rows + i];
  }
  std::partial_sum(left.rbegin(), left.rend(), left.rbegin());
  for (Index rank = 1; rank <= std::min(columns, rows * 3 / 4); ++rank) {
    // A fit looks better on its own rows than on new ones, the more so the fewer it has to spare.
    const auto spare = static_cast<double>(rows - rank);
    const double squared_error = left[rank] / static_cast<double>(columns) / spare * static_cast<double>(rows) / spare;
    if (squared_error <= allowed * allowed) return rank;
  }
  return 0;
}

}  // namespace

template <class T>
int order_for(const KernelEntries<T>& entries, const FarField& field, double allowed) {
  constexpr int fields = 4;
  const int points = most_order(field.axes) + confirming;
  const int lines = field.axes == 1 ? 1 : 4 * field.axes;
  std::vector<Position> positions;
  for (int line = 0; line < lines; ++line) {
    Position position{};
    // Anywhere, but more often near the sides, as the grid's points are.
    for (int axis = 0; axis < field.axes; ++axis)
      position[axis] = (1 + std::cos(M_PI * RandomEntries<double>(7)(line, axis))) / 2;
    for (int point = 0; point < points; ++point) {
      position[line % field.axes] = chebyshev_point(point, points);
      positions.push_back(position);
    }
  }
  const std::vector<double> values = random_far_fields(entries, field, positions, fields);
  const double largest = largest_size(values);
  if (!std::isfinite(largest)) return most_order(field.axes) + 1;
  const double limit = std::max(allowed, 4 * std::numeric_limits<T>::epsilon() * largest);
  const std::vector<double> series = to_series(values, 1, points);
  for (int term = points - 1; term > 0; --term) {
    double norm = 0;
    for (std::size_t i = term; i < series.size(); i += points) norm = std::hypot(norm, series[i]);
    if (norm > limit * std::sqrt(lines * fields)) return std::min(term, most_order(field.axes)) + 1;
  }
  return 1;
}

Basis whole_grid(int order, int axes) {
  const Index count = terms_of(order, axes);
  std::vector<double> identity(count * count);
  for (Index i = 0; i < count; ++i) identity[i * count + i] = 1;
  return basis_from(order, axes, chebyshev_grid(order, axes), std::move(identity));
}

Basis skeleton_of_grid(const KernelEntries<double>& entries, const FarField& field, int order, double allowed) {
  const std::vector<Position> grid = chebyshev_grid(order, field.axes);
  const auto count = static_cast<Index>(grid.size());
  const Index likely = 8 + (field.axes < 3 ? 8 * order : 4 * order * order);
  for (Index fields = std::min(likely, most_fields);; fields = std::min(2 * fields, most_fields)) {
    const std::vector<double> y = random_far_fields(entries, field, grid, fields);
    const std::vector<Index> rows = lapack_pivot_rows(count, fields, y);
    std::vector<double> r(y.size());
    for (Index i = 0; i < count; ++i) {
      for (Index k = 0; k < fields; ++k) r[i * fields + k] = y[k * count + rows[i]];
    }
    lapack_qr(fields, count, r.data());
    const double rounding = 2 * std::numeric_limits<double>::epsilon() * largest_size(y);
    const Index rank = least_rank(r, fields, count, std::max(allowed, rounding));
    if (rank == 0 && fields == most_fields) return {};
    if (rank == 0) continue;

    std::vector<Position> nodes(rank);
    std::vector<double> values(rank * count);
    for (Index j = 0; j < rank; ++j) nodes[j] = grid[rows[j]];
    for (Index i = 0; i < count; ++i) std::copy_n(&r[i * fields], std::min(rank, i + 1), &values[rows[i] * rank]);
    lapack_solve_upper(rank, r.data(), fields, values.data(), count);
    return basis_from(order, field.axes, std::move(nodes), std::move(values));
  }
}

template int order_for(const KernelEntries<float>&, const FarField&, double);
template int order_for(const KernelEntries<double>&, const FarField&, double);

}  // namespace twill::detail::kernel
