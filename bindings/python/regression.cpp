#include <twill/algorithms/regression/detail/model_bytes.hpp>
#include <twill/algorithms/regression/gaussian_process.hpp>
#include <twill/algorithms/regression/model_file.hpp>
#include <twill/bindings/python/bindings.hpp>

namespace twill::detail::python {
namespace {

using Model = Held<KernelModel<double>>;

const Communicator& ranks_of(const Model& model) {
  return model->points.distribution().communicator();
}

nb::dict kernel_report_of(const KernelReport& report) {
  nb::dict fields = report_of(report);
  fields["method"] = name(report.method);
  fields["preconditioner"] = name(report.preconditioner);
  return fields;
}

nb::tuple fit_ridge(const Input& points, const Input& values, const std::string& family,
                    const std::vector<double>& lengths, double ridge, bool standardize, bool subtract_mean,
                    const std::string& method, std::optional<double> tolerance, std::optional<Index> max_iterations,
                    const Ranks* ranks) {
  const auto [model, report] = visiting([&] {
    const Communicator& all = grid_of(ranks).communicator();
    const Vector<const double> rows = rows_of<double>(points, all);
    const KernelFit<double> fitted =
        fit(rows, rows_of<double>(values, all), BuiltInKernel{family_named(family), lengths}, ridge,
            {standardize, subtract_mean, method_named(method), kernel_solve_options(tolerance, max_iterations, all)});
    return std::pair(Model(fitted.model), fitted.report);
  });
  return nb::make_tuple(model, kernel_report_of(report));
}

nb::tuple fit_process(const Input& points, const Input& values, const std::optional<std::string>& family,
                      const std::vector<double>& lengths, std::optional<double> ridge, const std::string& anisotropy,
                      const std::string& trend, const std::optional<std::pair<Index, Index>>& sphere, bool standardize,
                      int neighbours, const std::string& method, std::optional<double> tolerance,
                      std::optional<Index> max_iterations, const Ranks* ranks) {
  const auto [model, report] = visiting([&] {
    const Communicator& all = grid_of(ranks).communicator();
    GaussianProcessOptions options;
    if (family) options.kernel = family_named(*family);
    options.length_scales = lengths;
    options.ridge = ridge;
    options.anisotropy = choice_of<Anisotropy>("anisotropy", anisotropy, static_cast<int>(Anisotropy::full) + 1);
    options.trend = choice_of<Trend>("trend", trend, static_cast<int>(Trend::zero) + 1);
    if (sphere) options.sphere = Sphere{sphere->first, sphere->second};
    options.standardize = standardize;
    options.estimation.neighbours = neighbours;
    options.matrix = method_named(method);
    options.solve = kernel_solve_options(tolerance, max_iterations, all);
    check_interrupts_in(options.estimation.progress, all);
    const Vector<const double> rows = rows_of<double>(points, all);
    const GaussianProcessFit<double> fitted = fit_gaussian_process(rows, rows_of<double>(values, all), options);
    return std::pair(Model(fitted.model), fitted.report);
  });
  nb::dict errors;
  for (const KernelTrial& trial : report.kernels) errors[name(trial.kernel)] = trial.held_out_error;
  nb::dict fields = kernel_report_of(report.solve);
  fields["estimation_stop"] = name(report.reason);
  fields["estimation_iterations"] = report.iterations;
  fields["log_likelihood"] = report.log_likelihood;
  fields["likelihood_is_exact"] = report.likelihood_is_exact;
  fields["copied_rows"] = report.copied_rows;
  fields["held_out_errors"] = errors;
  return nb::make_tuple(model, fields);
}

nb::object predictions(const Model& model, const Input& points, bool gives_deviations) {
  const auto work = [&] {
    const Vector<const double> rows = rows_of<double>(points, ranks_of(model));
    return Output((gives_deviations ? predict_deviations(*model, rows) : predict(*model, rows)).local(), Place::host);
  };
  return visiting(work).to_python();
}

nb::dict model_parameters(const Model& model) {
  const ProcessParameters found = visiting([&] { return parameters_of(*model); });
  nb::dict fields;
  fields["kernel"] = name(found.kernel);
  fields["ridge"] = found.ridge;
  fields["length_scales"] = found.length_scales;
  fields["directions"] = found.directions;
  fields["variances"] = found.variances;
  fields["intercepts"] = found.intercepts;
  fields["slopes"] = found.slopes;
  return fields;
}

/// Those of the features, and then of the targets. A file may have them in any encoding, so they go as bytes.
std::vector<nb::bytes> column_names(const Model& model) {
  std::vector<nb::bytes> names;
  for (const auto* columns : {&model->features, &model->targets}) {
    for (const ModelColumn& column : *columns) names.emplace_back(column.name.data(), column.name.size());
  }
  return names;
}

void name_columns(const Model& model, const std::vector<std::string>& names) {
  std::size_t next = 0;
  for (auto* columns : {&model->features, &model->targets}) {
    for (ModelColumn& column : *columns) column.name = names.at(next++);
  }
}

Model opened(const std::string& path, const Ranks* ranks) {
  const Visit visit;
  return Model(load_model<double>(grid_of(ranks).communicator(), path));
}

nb::bytes pickled(const Model& model) {
  // One rank may pickle alone, and the others would not come.
  if (ranks_of(model).size() > 1)
    throw nb::type_error("a model that lies on several ranks cannot be pickled; all of them can save() it");
  const std::string bytes = visiting([&] { return regression::bytes_of_model("pickle", *model); });
  return nb::bytes(bytes.data(), bytes.size());
}

void unpickle(Model& place, const nb::bytes& state) {
  const std::string bytes(state.c_str(), state.size());
  const Visit visit;
  new (&place) Model(regression::model_from_bytes<double>(grid_of(nullptr).communicator(), "pickle", bytes));
}

}  // namespace

void bind_regression(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Model>(module, "Model")
      .def_static("load", &opened, any, any)
      .def("save", [](const Model& model, const std::string& path) { visiting([&] { save_model(*model, path); }); })
      .def("predict", &predictions)
      .def("parameters", &model_parameters)
      .def("weights",
           [](const Model& model) {
             return visiting([&] { return Output(model->weights.clone().local(), Place::host); }).to_python();
           })
      .def_prop_ro("features", [](const Model& model) { return model->features.size(); })
      .def("names", &column_names)
      .def("set_names", &name_columns)
      .def("__getstate__", &pickled)
      .def("__setstate__", &unpickle);
  module.def("fit_ridge", &fit_ridge, any, any, any, any, any, any, any, any, any, any, any);
  module.def("fit_process", &fit_process, any, any, any, any, any, any, any, any, any, any, any, any, any, any);
}

}  // namespace twill::detail::python
