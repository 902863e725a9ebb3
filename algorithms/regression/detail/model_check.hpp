#pragma once

#include <algorithm>
#include <cmath>
#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/regression/detail/frame.hpp>

namespace twill::detail::regression {

inline void check_sphere(const char* call, const std::optional<Sphere>& sphere, Index features) {
  if (!sphere) return;
  const auto [least, most] = std::minmax(sphere->longitude, sphere->latitude);
  if (least >= 0 && least < most && most < features) return;
  throw Error(text(call, ": a sphere needs two of the ", features, " features, and has those at ", sphere->longitude,
                   " and ", sphere->latitude));
}

inline void check_model_list(const char* call, const char* name, const std::vector<double>& list, Index wanted) {
  if (!list.empty() && static_cast<Index>(list.size()) != wanted) {
    throw Error(text(call, ": the model's ", name, " has ", list.size(), " numbers, and needs ", wanted, " or none"));
  }
  for (const double number : list) {
    if (!std::isfinite(number)) throw Error(text(call, ": the model's ", name, " must be finite, and holds ", number));
  }
}

/// Local. A model's fields are public, so its users check that they still fit together.
template <class T>
void check_model(const char* call, const KernelModel<T>& model) {
  check_distribution(call, "the model's weights", model.weights.distribution(), "its points",
                     model.points.distribution());
  const auto features = static_cast<Index>(model.features.size());
  check_sphere(call, model.frame.sphere, features);
  check_columns(call, "the model's points", model.points.columns(), "its list of features",
                axes_of(features, model.frame.sphere));
  check_columns(call, "the model's weights", model.weights.columns(), "its list of targets",
                static_cast<Index>(model.targets.size()));
  const Index axes = model.points.columns();
  check_model_list(call, "center", model.frame.center, axes);
  check_model_list(call, "rotation", model.frame.rotation, axes * axes);
  check_model_list(call, "list of slopes", model.slopes, axes * model.weights.columns());
  check_model_list(call, "list of amplitudes", model.amplitudes, model.weights.columns());
  for (const auto* columns : {&model.features, &model.targets}) {
    for (const ModelColumn& column : *columns) {
      if (!std::isfinite(column.offset) || !std::isfinite(column.scale) || column.scale == 0) {
        throw Error(
            text(call, ": a column of the model has the offset ", column.offset, " and the scale ", column.scale));
      }
      if (column.position < 0 || column.position >= model.table_columns) {
        throw Error(
            text(call, ": a column of the model is at ", column.position, " in a table of ", model.table_columns));
      }
    }
  }
}

}  // namespace twill::detail::regression
