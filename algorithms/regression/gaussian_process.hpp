#pragma once

#include <twill/algorithms/regression/regression.hpp>

// Gaussian processes. A target is a trend, plus a field whose covariance is variance·k(x, y), plus noise whose variance
// is variance·ridge. The result is a KernelModel, which `predict` and `save_model` take.
namespace twill {

/// Which length scales are estimated.
enum class Anisotropy {
  /// One for all axes.
  none,
  /// One for each axis. The axes of a sphere share one.
  axes,
  /// One for each of as many perpendicular directions, which are estimated too. It takes up to 16 axes.
  full
};

enum class Trend {
  /// These two are fitted by generalized least squares.
  constant,
  linear,
  /// The target's plain mean, as `fit` takes it.
  sample_mean,
  zero
};

/// The enumerator's own name, with a hyphen for an underscore.
const char* name(Anisotropy anisotropy);
const char* name(Trend trend);

struct EstimationProgress {
  KernelFamily kernel = KernelFamily::gaussian;
  /// Of Vecchia's likelihood, or 0 for the exact one.
  int neighbours = 0;
  /// The steps that have been tried for this kernel.
  Index iteration = 0;
  double log_likelihood = 0;
};

struct EstimationOptions {
  /// Vecchia's likelihood conditions each point on so many others.
  int neighbours = 30;
  /// Up to so many points, the search ends on the exact likelihood.
  Index most_exact_points = 2000;
  /// The search stops when a step would add less than this to the log likelihood.
  double tolerance = 1e-4;
  /// For each kernel.
  Index max_iterations = 200;
  /// Whether to evaluate the likelihood even if nothing is estimated. That may take as long as the solve.
  bool always_reports_likelihood = true;
  /// Called after each step, on the ranks that set it.
  std::function<void(const EstimationProgress&)> progress = {};
};

/// What is left empty is estimated. The variance always is.
struct GaussianProcessOptions {
  /// Without one, held-out error chooses among the Gaussian and the three Matérn kernels.
  std::optional<KernelFamily> kernel = std::nullopt;
  /// One, or one for each feature, after any standardizing.
  std::vector<double> length_scales = {};
  std::optional<double> ridge = std::nullopt;
  /// It is not used if the length scales are given.
  Anisotropy anisotropy = Anisotropy::none;
  Trend trend = Trend::constant;
  std::optional<Sphere> sphere = std::nullopt;
  /// As in FitOptions. It leaves a sphere's angles alone.
  bool standardize = false;
  EstimationOptions estimation = {};
  KernelMatrixOptions matrix = {};
  /// After an estimation, the tolerance is 10⁻⁶ by default, and 10⁻³ in float.
  KernelSolveOptions solve = {};
};

enum class EstimationStop {
  converged,
  max_iterations,
  /// No step raises the likelihood, although its gradient promises one. Rounding does that to data without noise.
  no_ascent,
  /// The length scales and the ridge were given.
  all_given,
  /// The trend alone gives every target exactly. The variance is 0, and the other parameters mean nothing.
  exact_trend
};

/// The enumerator's own name, with a hyphen for an underscore.
const char* name(EstimationStop reason);

struct KernelTrial {
  KernelFamily kernel = KernelFamily::gaussian;
  double log_likelihood = 0;
  /// Relative to the spread of the target about its trend.
  double held_out_error = 0;
};

/// The same on every rank, except for the time.
struct GaussianProcessReport {
  EstimationStop reason = EstimationStop::converged;
  /// The steps that were tried for the chosen kernel.
  Index iterations = 0;
  /// Summed over the targets. Empty if it was not asked for, or is infinite.
  std::optional<double> log_likelihood = std::nullopt;
  /// Or else it is Vecchia's.
  bool likelihood_is_exact = false;
  /// The rows that were taken for copies of others, and left out of the likelihood.
  Index copied_rows = 0;
  /// Empty if the kernel was given.
  std::vector<KernelTrial> kernels = {};
  double estimation_seconds = 0;
  /// Of the exact solve that gives the trend and the weights. The model is there even if it did not converge.
  KernelReport solve = {};
};

template <class T>
struct GaussianProcessFit {
  KernelModel<T> model;
  GaussianProcessReport report;
};

/// Collective. `points` has a column for each feature and `values` one for each target, on one Distribution. The
/// targets share the kernel, the ridge and so one factorization, and each has its own trend and variance.
template <class T>
[[nodiscard]] GaussianProcessFit<std::remove_const_t<T>> fit_gaussian_process(
    const Vector<T>& points, const detail::NotDeduced<Vector<const T>>& values,
    const GaussianProcessOptions& options = {});

struct DeviationOptions {
  /// A model of up to so many points is factored, and gives exact deviations.
  Index most_exact_points = 4096;
  /// A larger one is kriged from so many of its points: half are the nearest, and the rest lie ever farther out.
  int neighbours = 96;
};

/// Collective. The standard deviation of a new observation of each target at each point, noise included. The parameters
/// and the trend count as known. Throws an Error on every rank for a model without amplitudes, or with a functor.
template <class T>
[[nodiscard]] Vector<T> predict_deviations(const KernelModel<T>& model,
                                           const detail::NotDeduced<Vector<const T>>& points,
                                           const DeviationOptions& options = {});

/// A model's parameters in the units of its table, before any standardizing. Its axes are the features, with those of a
/// sphere as ModelFrame has them.
struct ProcessParameters {
  KernelFamily kernel = KernelFamily::gaussian;
  double ridge = 0;
  /// One, or one for each feature. With directions there is one for each of those, and the longest is first.
  std::vector<double> length_scales = {};
  /// For a full metric: unit vectors.
  std::vector<std::vector<double>> directions = {};
  /// These have an entry for each target, except that a model of format version 1 has no variances.
  std::vector<double> variances = {};
  std::vector<double> intercepts = {};
  /// For a linear trend: a slope along each axis.
  std::vector<std::vector<double>> slopes = {};
};

/// Local. The kernel is a built-in one.
template <class T>
[[nodiscard]] ProcessParameters parameters_of(const KernelModel<T>& model);

}  // namespace twill
