#include <twill/algorithms/kernel/kernel_matrix.hpp>
#include <twill/algorithms/regression/detail/call_checks.hpp>
#include <twill/algorithms/regression/detail/columns.hpp>
#include <twill/algorithms/regression/detail/small_matrix.hpp>
#include <twill/algorithms/regression/detail/trend.hpp>

// Kernel ridge regression. The weights solve (K + ridge·I)·w = y on the shifted and scaled columns, and the prediction
// at x is Σ wᵢ·k(x, xᵢ), plus any trend, in the target's units again.
namespace twill {
namespace detail::regression {
namespace {

template <class T>
KernelFit<T> fitted(const Vector<const T>& points, const Vector<const T>& values, const Kernel<T>& kernel, double ridge,
                    const FitOptions& options) {
  const char* call = "fit";
  const Communicator& ranks = points.distribution().communicator();
  agree_on_training(call, points, values,
                    {{"standardize", options.standardize}, {"subtract_mean", options.subtract_mean}});
  kernel::agree_on_kernel(call, ranks, kernel.built_in(), points.columns());

  const Distribution rows = in_rank_order(points);
  const auto features = describe_columns(points, 0, options.standardize, options.standardize);
  const auto targets = describe_columns(values, points.columns(), options.subtract_mean, false);
  KernelModel<T> model{kernel,
                       ridge,
                       in_units(Units::of_system, features, points.local(), rows),
                       Vector<T>(rows, values.columns()),
                       features,
                       targets,
                       points.columns() + values.columns()};
  const KernelMatrix<T> matrix(ranks, model.points.local(), kernel, ridge, options.matrix);
  const Vector<T> y = in_units(Units::of_system, targets, values.local(), rows);
  const KernelReport report = solve(matrix, y, model.weights, options.solve);
  model.amplitudes = amplitudes_of<T>(y, model.weights);
  return {model, report};
}

}  // namespace
}  // namespace detail::regression

template <class T>
KernelFit<std::remove_const_t<T>> fit(const Vector<T>& points, const detail::NotDeduced<Vector<const T>>& values,
                                      const detail::NotDeduced<Kernel<std::remove_const_t<T>>>& kernel, double ridge,
                                      const FitOptions& options) {
  return detail::regression::fitted<std::remove_const_t<T>>(points, values, kernel, ridge, options);
}

template <class T>
Vector<T> predict(const KernelModel<T>& model, const detail::NotDeduced<Vector<const T>>& points,
                  const KernelMatrixOptions& options) {
  using detail::regression::Units;
  const Communicator& ranks = model.points.distribution().communicator();
  detail::regression::agree_on_prediction("predict", model, points, {});
  const Vector<T> centered = detail::regression::placed(model.features, model.frame, points, points.distribution());
  const Vector<T> targets = detail::regression::rotated(model.frame, centered);
  const KernelMatrix<T> matrix(ranks, targets.local(), model.points.local(), model.kernel, options);
  const Vector<T> sums(matrix.range(), model.weights.columns());
  detail::kernel::multiply_once<T>(matrix, Vector<T>::wrap(matrix.domain(), model.weights.local()), sums);
  if (!model.slopes.empty()) {
    detail::regression::multiply_rows<T>(1, centered.local(), {centered.columns(), sums.columns(), model.slopes}, 1,
                                         sums.local());
  }
  return detail::regression::in_units<T>(Units::of_table, model.targets, sums.local(), points.distribution());
}

#define TWILL_INSTANTIATE(T)                                                                                           \
  template KernelFit<T> fit<T>(const Vector<T>&, const Vector<const T>&, const Kernel<T>&, double, const FitOptions&); \
  template KernelFit<T> fit<const T>(const Vector<const T>&, const Vector<const T>&, const Kernel<T>&, double,         \
                                     const FitOptions&);                                                               \
  template Vector<T> predict(const KernelModel<T>&, const Vector<const T>&, const KernelMatrixOptions&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
