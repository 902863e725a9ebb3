#include <nlohmann/json.hpp>
#include <twill/cli/model_summary.hpp>

namespace twill::cli {
namespace {

/// Each value with the name of its axis or feature.
std::string along_each(const std::vector<double>& values, const std::vector<std::string>& names, const char* joint) {
  std::vector<std::string> items;
  items.reserve(values.size());
  for (std::size_t j = 0; j < values.size(); ++j) items.push_back(detail::text(values[j], joint, names[j]));
  return listed(items);
}

std::string metric_text(const ProcessParameters& parameters, const std::vector<std::string>& features, bool is_sphere) {
  const std::vector<double>& lengths = parameters.length_scales;
  if (lengths.size() == 1) return titled("length scale", lengths[0], is_sphere ? " degrees of arc" : "");
  if (parameters.directions.empty()) return titled("length scales", along_each(lengths, features, " for "));
  std::string lines;
  for (std::size_t j = 0; j < lengths.size(); ++j) {
    const std::vector<double>& direction = parameters.directions[j];
    const std::string angle =
        lengths.size() > 2
            ? ""
            : detail::text(", ", std::setprecision(3), std::atan2(direction[1], direction[0]) * 180 / M_PI,
                           " degrees from ", features[0], " towards ", features[1]);
    lines += titled(j == 0 ? "length scales" : "", lengths[j], " along (", listed(direction), ")", angle);
  }
  return lines;
}

}  // namespace

std::string label_of(const ModelColumn& column) {
  return column.name.empty() ? detail::text("column ", column.position + 1) : column.name;
}

std::string parameters_text(const KernelModel<double>& model) {
  const ProcessParameters parameters = parameters_of(model);
  std::vector<std::string> features(model.features.size());
  std::transform(model.features.begin(), model.features.end(), features.begin(), label_of);
  std::vector<std::string> axes = features;
  std::string lines = titled("kernel", name(parameters.kernel));
  if (const std::optional<Sphere>& sphere = model.frame.sphere) {
    lines += titled("sphere", features[sphere->longitude], " and ", features[sphere->latitude], ", as x, y and z");
    axes[sphere->longitude] = "x";
    axes[sphere->latitude] = "y";
    axes.emplace_back("z");
  }
  lines += metric_text(parameters, features, model.frame.sphere && features.size() == 2);
  lines += titled("ridge", parameters.ridge);
  if (parameters.variances.empty()) lines += titled("variance", "unknown, as in every model of format version 1");
  for (const double variance : parameters.variances)
    lines += titled("variance", variance, ", and ", variance * parameters.ridge, " of noise");
  for (std::size_t j = 0; j < parameters.intercepts.size(); ++j) {
    lines += titled("trend", parameters.intercepts[j],
                    parameters.slopes.empty()
                        ? ""
                        : " at the origin, and " + along_each(parameters.slopes[j], axes, " per unit of "));
  }
  return lines;
}

nlohmann::ordered_json parameters_json(const KernelModel<double>& model) {
  using Json = nlohmann::ordered_json;
  const ProcessParameters parameters = parameters_of(model);
  // Only a model from C++ has several targets, and then a list of each.
  const auto for_targets = [](const auto& list) {
    return list.empty() ? Json() : list.size() == 1 ? Json(list[0]) : Json(list);
  };
  Json result{{"kernel", name(parameters.kernel)},
              {"variance", for_targets(parameters.variances)},
              {"length_scales", parameters.length_scales},
              {"ridge", parameters.ridge},
              {"intercept", for_targets(parameters.intercepts)}};
  if (!parameters.directions.empty()) result["directions"] = parameters.directions;
  if (!parameters.slopes.empty()) result["slopes"] = for_targets(parameters.slopes);
  if (const std::optional<Sphere>& sphere = model.frame.sphere)
    result["sphere"] =
        Json::array({label_of(model.features[sphere->longitude]), label_of(model.features[sphere->latitude])});
  return result;
}

}  // namespace twill::cli
