#include <twill/algorithms/regression/detail/likelihood.hpp>
#include <twill/algorithms/regression/detail/model_check.hpp>
#include <twill/algorithms/regression/gaussian_process.hpp>

namespace twill {
namespace detail::regression {
namespace {

/// `units` has each axis's offset and scale.
void take_metric(const std::vector<double>& lengths, const ModelFrame& frame, const std::vector<ModelColumn>& units,
                 ProcessParameters& parameters) {
  const auto axes = static_cast<Index>(lengths.size());
  std::vector<double>& result = parameters.length_scales;
  if (frame.rotation.empty()) {
    for (Index axis = 0; axis < axes - (frame.sphere ? 1 : 0); ++axis)
      result.push_back(lengths[axis] * std::abs(units[axis].scale));
    if (std::equal(result.begin() + 1, result.end(), result.begin())) result.resize(1);
    return;
  }
  SmallMatrix transform{axes, axes, frame.rotation};
  for (Index j = 0; j < axes; ++j) {
    for (Index i = 0; i < axes; ++i) transform(i, j) /= units[i].scale * lengths[j];
  }
  const PrincipalLengths principal = principal_lengths(transform);
  result = principal.lengths;
  for (Index j = 0; j < axes; ++j) parameters.directions.push_back(principal.directions.block(0, j, axes, 1).entries);
}

}  // namespace
}  // namespace detail::regression

template <class T>
ProcessParameters parameters_of(const KernelModel<T>& model) {
  detail::regression::check_model("parameters_of", model);
  const std::optional<BuiltInKernel>& kernel = model.kernel.built_in();
  if (!kernel) throw Error("parameters_of: the model's kernel is a functor, and has no parameters");
  const Index axes = model.points.columns();
  std::vector<ModelColumn> units = model.features;
  units.resize(axes);
  ProcessParameters parameters{kernel->family, model.ridge};
  detail::regression::take_metric(detail::kernel::length_of_each_axis(kernel, axes), model.frame, units, parameters);

  for (Index j = 0; j < model.weights.columns(); ++j) {
    const ModelColumn& target = model.targets[j];
    if (!model.amplitudes.empty()) parameters.variances.push_back(std::pow(model.amplitudes[j] * target.scale, 2));
    double& intercept = parameters.intercepts.emplace_back(target.offset);
    if (model.slopes.empty()) continue;
    std::vector<double>& slopes = parameters.slopes.emplace_back(axes);
    for (Index axis = 0; axis < axes; ++axis) {
      const double center = model.frame.center.empty() ? 0 : model.frame.center[axis];
      slopes[axis] = model.slopes[axis + j * axes] * target.scale / units[axis].scale;
      intercept -= slopes[axis] * (units[axis].offset + center * units[axis].scale);
    }
  }
  return parameters;
}

template ProcessParameters parameters_of(const KernelModel<float>&);
template ProcessParameters parameters_of(const KernelModel<double>&);

}  // namespace twill
