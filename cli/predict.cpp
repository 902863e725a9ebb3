#include <nlohmann/json.hpp>
#include <twill/algorithms/regression/model_file.hpp>
#include <twill/algorithms/regression/scores.hpp>
#include <twill/cli/commands.hpp>
#include <twill/cli/model_summary.hpp>
#include <twill/formats/feature_table.hpp>
#include <twill/formats/matrix_writer.hpp>
#include <twill/formats/vector_file.hpp>
#include <twill/perf/timing.hpp>

namespace twill::cli {
namespace {

void check_prediction_outputs(const Communicator& world, const PredictArguments& arguments) {
  std::vector<std::string> taken{arguments.model, arguments.table};
  const auto check = [&](const std::string& output) {
    for (const std::string& other : taken) formats::check_output_is_not(world, output, other);
    formats::check_output(world, output, false);
  };
  check(arguments.output);
  if (!arguments.deviation) return;
  check(*arguments.deviation);
  formats::check_outputs_differ(world, arguments.output, *arguments.deviation, "the predictions and the deviations");
}

void present_scores(const Console& console, const Scores& scores, nlohmann::ordered_json& answer) {
  if (scores.observations == 0) return;
  nlohmann::ordered_json& fields = answer["scores"];
  std::string lines = titled("observations", scores.observations);
  const auto add = [&](const char* title, const char* field, std::optional<double> value) {
    if (!value) return;
    lines += titled(title, std::setprecision(4), *value);
    fields[field] = *value;
  };
  add("MAE", "mae", scores.mae);
  add("RMSE", "rmse", scores.rmse);
  add("CRPS", "crps", scores.crps);
  add("interval score", "interval_score", scores.interval_score);
  add("95% coverage", "coverage", scores.coverage);
  fields["observations"] = scores.observations;
  console.say(lines);
}

}  // namespace

ExitStatus run(const Console& console, const PredictArguments& arguments) {
  const Communicator& world = console.world();
  check_prediction_outputs(world, arguments);
  console.progress("reading " + arguments.table);
  const KernelModel<double> model = load_model<double>(world, arguments.model);
  if (arguments.deviation && model.amplitudes.empty()) {
    throw Error(arguments.model +
                ": has no variance, as a model of format version 1 has none; fit it again to get deviations");
  }
  const formats::FeatureTable table =
      formats::read_features(world, arguments.table, model, arguments.tables, arguments.where);
  const Vector<double>& points = table.points;
  console.warn(table.warnings);

  console.progress("predicting");
  std::optional<Vector<double>> values;
  std::optional<Vector<const double>> deviations;
  const double seconds = perf::time_together(world, [&] {
    values = predict(model, points, {choice_named<KernelMethod>(arguments.method)});
    if (!arguments.deviation) return;
    console.progress("finding the deviations");
    deviations = predict_deviations(model, points);
  });
  const auto shape = values->columns() == 1 ? formats::VectorShape::list : formats::VectorShape::columns;
  console.warn(formats::write_vectors(arguments.output, *values, shape));
  if (deviations) console.warn(formats::write_vectors(arguments.deviation.value(), deviations->clone(), shape));
  console.say(detail::text(points.rows(), points.rows() == 1 ? " prediction" : " predictions", " in ",
                           std::setprecision(3), seconds, " s\n"));
  nlohmann::ordered_json answer{{"seconds", seconds}, {"points", points.rows()}};
  if (table.observations) present_scores(console, scores_of(*values, *table.observations, deviations), answer);
  console.answer(answer);
  return done;
}

}  // namespace twill::cli
