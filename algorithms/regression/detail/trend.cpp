#include <array>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/regression/detail/columns.hpp>
#include <twill/algorithms/regression/detail/trend.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::regression {
namespace {

template <class T>
double root_mean_square_of(const Vector<const T>& column) {
  return norm(column) / std::sqrt(static_cast<double>(column.rows()));
}

/// The combinations of standardized axes that are orthogonal, with a mean square of 1.
template <class T>
SmallMatrix principal_components(const Vector<const T>& standardized) {
  const SmallEigenpairs pairs = eigenpairs_of(
      cross_products<T>(standardized.distribution().communicator(), standardized.local(), standardized.local()));
  const auto n = static_cast<double>(standardized.rows());
  SmallMatrix components{standardized.columns(), 0};
  for (Index j = 0; j < standardized.columns(); ++j) {
    if (pairs.values[j] <= 1000 * n * std::numeric_limits<T>::epsilon()) continue;
    ++components.columns;
    for (Index i = 0; i < components.rows; ++i)
      components.entries.push_back(pairs.vectors(i, j) * std::sqrt(n / pairs.values[j]));
  }
  return components;
}

/// With H alone filled in.
template <class T>
Detrended<T> terms_of(Trend trend, const Vector<const T>& points, const std::optional<Sphere>& sphere, Index targets) {
  const Distribution& rows = points.distribution();
  if (trend != Trend::constant && trend != Trend::linear) return {Vector<T>(rows, targets), 0, {1, 0}, {}, {}};
  const Vector<const T> axes = points.column_window(0, trend == Trend::linear ? points.columns() : 0);
  std::vector<ModelColumn> moments = describe_columns(axes, 0, true, true);
  if (sphere && trend == Trend::linear) {
    // Along a meridian, one of its axes may hold little but rounding, which a scale of its own would magnify.
    const std::array three{sphere->longitude, sphere->latitude, axes.columns() - 1};
    double widest = 0;
    for (const Index axis : three) widest = std::max(widest, moments_of(axes.column_window(axis)).deviation);
    for (const Index axis : three) moments[axis].scale = widest > 0 ? widest : 1;
  }
  const Vector<T> standardized = in_units(Units::of_system, moments, axes.local(), rows);
  const SmallMatrix components = principal_components<T>(standardized);

  const Index terms = 1 + components.columns;
  Detrended<T> data{Vector<T>(rows, terms + targets), terms, {1 + axes.columns(), terms}, {}, {}};
  data.columns.column_window(0).fill(SameEverywhere<T>{1});
  multiply_rows<T>(1, standardized.local(), components, 0, data.columns.column_window(1, terms - 1).local());
  data.basis(0, 0) = 1;
  for (Index j = 1; j < terms; ++j) {
    for (Index axis = 0; axis < axes.columns(); ++axis) {
      data.basis(1 + axis, j) = components(axis, j - 1) / moments[axis].scale;
      data.basis(0, j) -= data.basis(1 + axis, j) * moments[axis].offset;
    }
  }
  return data;
}

}  // namespace

template <class T>
Detrended<T> detrended(Trend trend, const Vector<const T>& points, const Vector<const T>& values,
                       const std::vector<ModelColumn>& targets, const std::optional<Sphere>& sphere) {
  Detrended<T> data = terms_of(trend, points, sphere, values.columns());
  const LocalMatrix<T> h = data.columns.column_window(0, data.terms).local();
  const Vector<T> y = data.columns.column_window(data.terms, values.columns());
  copy_block(whole(y.local()), whole(values.local()));
  data.coefficients = {data.terms, values.columns()};
  // H is orthogonal only to rounding times the axes' condition, so a second pass takes off what the first has left.
  for (int pass = 0; pass < 2 && data.terms > 0; ++pass) {
    SmallMatrix found = cross_products<T>(points.distribution().communicator(), h, y.local());
    for (std::size_t i = 0; i < found.entries.size(); ++i) {
      found.entries[i] /= static_cast<double>(points.rows());
      data.coefficients.entries[i] += found.entries[i];
    }
    multiply_rows<T>(-1, h, found, 1, y.local());
  }
  for (Index j = 0; j < values.columns(); ++j) {
    const double spread = root_mean_square_of<T>(y.column_window(j));
    const double rounding = std::numeric_limits<T>::epsilon() *
                            (std::abs(targets[j].offset) / 2 + 32 * root_mean_square_of(values.column_window(j)));
    data.spreads.push_back(spread > rounding ? spread : 0);
    if (spread <= rounding) scale(y.column_window(j).local(), 0);
  }
  return data;
}

template <class T>
void take_solution(Trend trend, const Detrended<T>& data, const Vector<const T>& solution, KernelModel<T>& model) {
  const Index terms = data.terms;
  const LocalMatrix<const T> solved_terms = solution.column_window(0, terms).local();
  const SmallMatrix products =
      cross_products<T>(solution.distribution().communicator(), solved_terms, data.columns.local());
  SmallMatrix gram = products.block(0, 0, terms, terms);
  for (Index j = 0; j < terms; ++j) {
    for (Index i = 0; i < j; ++i) gram(i, j) = gram(j, i) = (gram(i, j) + gram(j, i)) / 2;
  }
  SmallMatrix beta = pseudo_inverse(gram) * products.block(0, terms, terms, data.targets());
  copy_block(whole(model.weights.local()), whole(solution.column_window(terms, data.targets()).local()));
  multiply_rows<T>(-1, solved_terms, beta, 1, model.weights.local());
  // The weights are orthogonal to H, so y stands for y − Hβ.
  model.amplitudes = amplitudes_of<T>(data.columns.column_window(terms, data.targets()), model.weights);

  for (std::size_t i = 0; i < beta.entries.size(); ++i) beta.entries[i] += data.coefficients.entries[i];
  const SmallMatrix plane = data.basis * beta;
  for (Index j = 0; j < data.targets(); ++j) model.targets[j].offset += plane(0, j);
  if (trend == Trend::linear) model.slopes = plane.block(1, 0, plane.rows - 1, plane.columns).entries;
}

template <class T>
std::vector<double> amplitudes_of(const Vector<const T>& y, const Vector<const T>& weights) {
  std::vector<double> amplitudes;
  const Vector<T> unit(y.distribution());
  for (Index j = 0; j < y.columns(); ++j) {
    // So that no square overflows.
    const double size = std::max<double>(norm(y.column_window(j)), std::numeric_limits<T>::min());
    axpby(static_cast<T>(1 / size), y.column_window(j), 0, unit);
    const double rest = dot(unit, weights.column_window(j)) / static_cast<double>(y.rows());
    if (!std::isfinite(rest) || !std::isfinite(size)) return {};
    amplitudes.push_back(std::sqrt(size) * std::sqrt(std::max(0.0, rest)));
  }
  return amplitudes;
}

#define TWILL_INSTANTIATE(T)                                                                        \
  template Detrended<T> detrended(Trend, const Vector<const T>&, const Vector<const T>&,            \
                                  const std::vector<ModelColumn>&, const std::optional<Sphere>&);   \
  template void take_solution(Trend, const Detrended<T>&, const Vector<const T>&, KernelModel<T>&); \
  template std::vector<double> amplitudes_of(const Vector<const T>&, const Vector<const T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::regression
