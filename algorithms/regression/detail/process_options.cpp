#include <twill/algorithms/regression/detail/model_check.hpp>
#include <twill/algorithms/regression/detail/process_options.hpp>

namespace twill {
namespace detail::regression {
namespace {

/// A full metric on d axes has d(d + 1)/2 parameters, and their information costs the square of that for each point.
constexpr Index most_full_axes = 16;

void check_process(const char* call, const GaussianProcessOptions& options, Index features) {
  const auto refuse = [&](const auto&... cause) { throw Error(text(call, ": ", cause...)); };
  const EstimationOptions& estimation = options.estimation;
  check_sphere(call, options.sphere, features);
  check_stopping(call, estimation.tolerance, estimation.max_iterations);
  if (options.ridge && !(std::isfinite(*options.ridge) && *options.ridge >= 0))
    refuse("the ridge must be finite and 0 or more, and is ", *options.ridge);
  if (estimation.neighbours < 1 || estimation.neighbours > most_local_neighbours)
    refuse("the likelihood's neighbours must number 1 to ", most_local_neighbours, ", not ", estimation.neighbours);
  if (options.kernel == KernelFamily::laplacian && (options.sphere || has_full_metric(options)))
    refuse("the Laplacian kernel measures along fixed axes, and so takes no ",
           options.sphere ? "sphere" : "full metric");
  if (const Index axes = axes_of(features, options.sphere); has_full_metric(options) && axes > most_full_axes)
    refuse("a full metric takes up to ", most_full_axes, " axes, and the points have ", axes,
           "; estimate one scale for each");
  const std::vector<double>& lengths = options.length_scales;
  if (options.sphere && static_cast<Index>(lengths.size()) == features) {
    const double east = lengths[options.sphere->longitude];
    const double north = lengths[options.sphere->latitude];
    if (east != north)
      refuse("a sphere's longitude and latitude share a length scale, and have ", east, " and ", north);
  }
}

}  // namespace

void agree_on_process(const char* call, const Communicator& ranks, const GaussianProcessOptions& options,
                      Index features) {
  const EstimationOptions& estimation = options.estimation;
  const Sphere sphere = options.sphere.value_or(Sphere{-1, -1});
  const std::vector<double>& lengths = options.length_scales;
  agree(ranks, call,
        {{"the kernel (-1 for none)", options.kernel ? static_cast<int>(*options.kernel) : -1},
         {"the number of length scales", lengths.size()},
         {"the ridge (-1 for none)", options.ridge.value_or(-1)},
         {"the anisotropy", options.anisotropy},
         {"the trend", options.trend},
         {"the longitude's place", sphere.longitude},
         {"the latitude's place", sphere.latitude},
         {"standardize", options.standardize},
         {"the neighbours", estimation.neighbours, "the estimation"},
         {"most_exact_points", estimation.most_exact_points},
         {"the tolerance", estimation.tolerance, "the estimation"},
         {"max_iterations", estimation.max_iterations, "the estimation"},
         {"always_reports_likelihood", estimation.always_reports_likelihood}},
        [&] { check_process(call, options, features); });
  kernel::agree_on_kernel(call, ranks, lengths.empty() ? BuiltInKernel{} : BuiltInKernel{{}, lengths}, features);
}

GaussianProcessOptions on_axes(GaussianProcessOptions options, Index features) {
  std::vector<double>& lengths = options.length_scales;
  if (lengths.empty()) return options;
  lengths = kernel::length_of_each_axis(BuiltInKernel{{}, lengths}, features);
  if (options.sphere) lengths.push_back(double{lengths[options.sphere->latitude]});
  return options;
}

}  // namespace detail::regression

const char* name(Anisotropy anisotropy) {
  return anisotropy == Anisotropy::none ? "none" : anisotropy == Anisotropy::axes ? "axes" : "full";
}

const char* name(Trend trend) {
  switch (trend) {
    case Trend::linear:
      return "linear";
    case Trend::sample_mean:
      return "sample-mean";
    case Trend::zero:
      return "zero";
    case Trend::constant:
      break;
  }
  return "constant";
}

const char* name(EstimationStop reason) {
  switch (reason) {
    case EstimationStop::max_iterations:
      return "max-iterations";
    case EstimationStop::no_ascent:
      return "no-ascent";
    case EstimationStop::all_given:
      return "all-given";
    case EstimationStop::exact_trend:
      return "exact-trend";
    case EstimationStop::converged:
      break;
  }
  return "converged";
}

}  // namespace twill
