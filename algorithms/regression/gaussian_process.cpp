#include <Kokkos_Timer.hpp>
#include <algorithm>
#include <twill/algorithms/regression/detail/call_checks.hpp>
#include <twill/algorithms/regression/detail/columns.hpp>
#include <twill/algorithms/regression/detail/estimation.hpp>
#include <twill/algorithms/regression/detail/process_options.hpp>
#include <twill/core/detail/region.hpp>

// A fit estimates the metric and the ridge, and then solves the exact system for the trend and the weights. Vecchia's
// approximation finds good parameters, but its own trend and mean can be far from the exact ones.
namespace twill {
namespace detail::regression {
namespace {

constexpr const char* process_call = "fit";

/// Below it, rounding would keep the solve from its tolerance.
template <class T>
constexpr double least_estimated_ridge = sizeof(T) == 8 ? 1e-8 : 1e-3;

template <class T>
constexpr double tolerance_after_estimation = sizeof(T) == 8 ? 1e-6 : 1e-3;

/// A feature that varies only by rounding is made constant, before centering hides that and an estimate magnifies it.
template <class T>
Vector<const T> without_rounding(const Vector<const T>& points) {
  std::optional<Vector<T>> copy;
  for (Index j = 0; j < points.columns(); ++j) {
    const Moments moments = moments_of(points.column_window(j));
    if (moments.deviation > 0) continue;
    if (!copy) copy = points.clone();
    copy->column_window(j).fill(SameEverywhere<T>{static_cast<T>(moments.mean)});
  }
  return copy ? Vector<const T>(*copy) : points;
}

template <class T>
class ProcessFitter {
 public:
  ProcessFitter(const Vector<const T>& points, const Vector<const T>& values, const GaussianProcessOptions& options)
      : options_(on_axes(options, points.columns())),
        model_(unfitted(points, values)),
        centered_(model_.points),
        data_(detrended<T>(options.trend, centered_,
                           in_units(Units::of_system, model_.targets, values.local(), centered_.distribution()),
                           model_.targets, options.sphere)) {}

  GaussianProcessFit<T> run() {
    const bool has_open_parameters = !options_.kernel || options_.length_scales.empty() || !options_.ridge;
    const bool varies = std::any_of(data_.spreads.begin(), data_.spreads.end(), [](double size) { return size > 0; });
    if (has_open_parameters) require_enough_points();
    const std::vector<double>& lengths = options_.length_scales;
    model_.kernel = BuiltInKernel{options_.kernel.value_or(KernelFamily::matern12),
                                  lengths.empty() ? std::vector<double>{1} : lengths};
    model_.ridge = options_.ridge.value_or(1);
    report_.reason = has_open_parameters ? EstimationStop::exact_trend : EstimationStop::all_given;
    if (has_open_parameters && varies) take_parameters(estimated());
    solve_exactly();
    if (!varies || !report_.solve.converged()) return {model_, report_};

    if (report_.solve.log_determinant && report_.copied_rows == 0) {
      take_likelihood_of_solve(*report_.solve.log_determinant);
    } else if (!has_open_parameters && options_.estimation.always_reports_likelihood) {
      estimated();
    }
    return {model_, report_};
  }

 private:
  const Communicator& ranks() const { return model_.points.distribution().communicator(); }

  /// Its points are not rotated yet.
  KernelModel<T> unfitted(const Vector<const T>& points, const Vector<const T>& values) const {
    const Distribution rows = in_rank_order(points);
    std::vector<ModelColumn> features = describe_columns(points, 0, options_.standardize, options_.standardize);
    ModelFrame frame{options_.sphere};
    if (frame.sphere) {
      for (const Index angle : {frame.sphere->longitude, frame.sphere->latitude}) features[angle] = {"", angle};
    }
    // Far from the origin, a rotation or a slope would cost the points their digits.
    if (options_.trend == Trend::linear || has_full_metric(options_)) {
      for (const ModelColumn& axis : describe_columns<T>(placed(features, frame, points, rows), 0, true, false))
        frame.center.push_back(axis.offset);
    }
    return {BuiltInKernel{},
            0,
            placed(features, frame, points, rows),
            Vector<T>(rows, values.columns()),
            features,
            describe_columns(values, points.columns(), options_.trend != Trend::zero, false),
            points.columns() + values.columns(),
            frame};
  }

  void require_enough_points() const {
    const Index fewest = std::max<Index>(data_.terms, 1) + 1;
    if (centered_.rows() >= fewest) return;
    throw Error(text(process_call, ": ", centered_.rows(), centered_.rows() == 1 ? " point leaves" : " points leave",
                     " nothing to estimate the parameters from",
                     options_.trend == Trend::linear ? " beside a linear trend" : "",
                     "; give more, or the kernel, its length scale and the ridge"));
  }

  /// It fills in the report.
  Estimate estimated() {
    const Region region("twill::regression::estimate");
    const Kokkos::Timer timer;
    const std::vector<double>& lengths = options_.length_scales;
    const bool is_isotropic = lengths.empty() ? options_.anisotropy == Anisotropy::none
                                              : std::equal(lengths.begin() + 1, lengths.end(), lengths.begin());
    std::optional<Estimate> found;
    abort_on_error(ranks(), [&] {
      const bool has_open_scales = lengths.empty() || !options_.ridge;
      const Sample sample = sample_of<T>(centered_, data_, {is_isotropic, has_open_scales});
      found = estimate(sample, options_, least_estimated_ridge<T>);
      const double value = found->ascent.likelihood.value + sample.change_of_units;
      if (std::isfinite(value)) report_.log_likelihood = value;
      report_.copied_rows = sample.copied_rows;
    });
    report_.reason = found.value().ascent.reason;
    report_.iterations = found->ascent.iterations;
    report_.likelihood_is_exact = found->is_exact;
    report_.kernels = found->kernels;
    report_.estimation_seconds = timer.seconds();
    return *found;
  }

  void take_parameters(const Estimate& found) {
    const Covariance& covariance = found.ascent.covariance;
    variances_ = found.ascent.likelihood.variances;
    model_.ridge = covariance.ridge;
    std::vector<double> lengths = options_.length_scales;
    if (has_full_metric(options_)) {
      const PrincipalLengths principal = principal_lengths(covariance.transform);
      lengths = principal.lengths;
      model_.frame.rotation = principal.directions.entries;
      model_.points = rotated(model_.frame, centered_);
    } else if (lengths.empty()) {
      for (Index axis = 0; axis < centered_.columns(); ++axis) lengths.push_back(1 / covariance.transform(axis, axis));
    }
    model_.kernel = BuiltInKernel{covariance.family, lengths};
  }

  void solve_exactly() {
    KernelSolveOptions options = options_.solve;
    if (report_.reason != EstimationStop::all_given && !options.tolerance)
      options.tolerance = tolerance_after_estimation<T>;
    const KernelMatrix<T> matrix(ranks(), model_.points.local(), model_.kernel, model_.ridge, options_.matrix);
    const Vector<T> solution(matrix.domain(), data_.columns.columns());
    report_.solve = solve(matrix, data_.columns, solution, options);
    take_solution<T>(options_.trend, data_, solution, model_);
    if (report_.copied_rows == 0 || model_.amplitudes.empty() || variances_.empty()) return;
    // The solve has counted the copies as measurements.
    auto variance = variances_.begin();
    for (Index j = 0; j < data_.targets(); ++j) {
      if (data_.spreads[j] > 0) model_.amplitudes[j] = data_.spreads[j] * std::sqrt(*variance++);
    }
  }

  void take_likelihood_of_solve(double log_determinant) {
    const auto n = static_cast<double>(centered_.rows());
    double value = 0;
    for (const double amplitude : model_.amplitudes) {
      if (amplitude > 0) value -= n * std::log(amplitude) + (n * std::log(2 * M_PI) + n + log_determinant) / 2;
    }
    report_.log_likelihood = value;
    report_.likelihood_is_exact = true;
  }

  GaussianProcessOptions options_;
  KernelModel<T> model_;
  Vector<T> centered_;
  Detrended<T> data_;
  GaussianProcessReport report_;
  /// As estimated, for the sample's targets.
  std::vector<double> variances_;
};

}  // namespace
}  // namespace detail::regression

template <class T>
GaussianProcessFit<std::remove_const_t<T>> fit_gaussian_process(const Vector<T>& points,
                                                                const detail::NotDeduced<Vector<const T>>& values,
                                                                const GaussianProcessOptions& options) {
  using namespace detail::regression;
  using Value = std::remove_const_t<T>;
  agree_on_training<Value>(process_call, points, values, {}, [&] {
    if (values.columns() == 0) throw Error(detail::text(process_call, ": there are no targets"));
  });
  agree_on_process(process_call, points.distribution().communicator(), options, points.columns());
  require_latitudes<Value>(process_call, options.sphere, points);
  const bool fits_axes = options.length_scales.empty() || options.trend == Trend::linear;
  return ProcessFitter<Value>(fits_axes ? without_rounding<Value>(points) : Vector<const Value>(points), values,
                              options)
      .run();
}

#define TWILL_INSTANTIATE(T)                                                                                   \
  template GaussianProcessFit<T> fit_gaussian_process<T>(const Vector<T>&, const Vector<const T>&,             \
                                                         const GaussianProcessOptions&);                       \
  template GaussianProcessFit<T> fit_gaussian_process<const T>(const Vector<const T>&, const Vector<const T>&, \
                                                               const GaussianProcessOptions&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
