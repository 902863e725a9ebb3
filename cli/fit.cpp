#include <nlohmann/json.hpp>
#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/regression/model_file.hpp>
#include <twill/cli/commands.hpp>
#include <twill/cli/model_summary.hpp>
#include <twill/comm/detail/shared_file.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/formats/feature_table.hpp>
#include <twill/formats/matrix_writer.hpp>
#include <twill/perf/timing.hpp>

namespace twill::cli {
namespace {

using detail::text;

GaussianProcessOptions fit_options(const Console& console, const FitArguments& arguments,
                                   const std::optional<Sphere>& sphere) {
  GaussianProcessOptions options;
  if (!arguments.kernel.empty()) options.kernel = choice_named<KernelFamily>(arguments.kernel);
  options.length_scales = arguments.length_scales;
  options.ridge = arguments.ridge;
  if (!arguments.anisotropy.empty()) options.anisotropy = choice_named<Anisotropy>(arguments.anisotropy);
  const std::size_t given = options.length_scales.size();
  if (given > 0 && !arguments.anisotropy.empty() && arguments.anisotropy != (given == 1 ? "none" : "axes")) {
    throw Error(text("--anisotropy ", arguments.anisotropy, " estimates other length scales than --length-scale gives",
                     "; leave out one of them"));
  }
  if (options.kernel && !options.length_scales.empty() && options.ridge) options.trend = Trend::sample_mean;
  if (!arguments.trend.empty()) options.trend = choice_named<Trend>(arguments.trend);
  options.sphere = sphere;
  if (arguments.likelihood_neighbours > 0) options.estimation.neighbours = arguments.likelihood_neighbours;
  options.estimation.always_reports_likelihood = console.answers_in_json();
  options.estimation.progress = console.estimation_progress();
  options.standardize = arguments.standardize;
  options.matrix.method = choice_named<KernelMethod>(arguments.method);
  options.solve.preconditioner = choice_named<KernelPreconditioner>(arguments.preconditioner);
  options.solve.tolerance = arguments.tolerance;
  options.solve.rank = arguments.rank;
  if (arguments.neighbours > 0) options.solve.neighbours = arguments.neighbours;
  if (arguments.max_iterations > 0) options.solve.max_iterations = arguments.max_iterations;
  options.solve.progress = console.iteration_progress();
  options.solve.set_up_progress = console.set_up_progress();
  return options;
}

void label_columns(KernelModel<double>& model, const formats::TrainingTable& table) {
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    ModelColumn& column = j < model.features.size() ? model.features[j] : model.targets[0];
    column.name = table.columns[j].name;
    column.position = table.columns[j].position;
  }
  model.table_columns = table.width;
}

/// One length scale for all would let the feature with the largest numbers decide alone.
std::vector<std::string> unit_warnings(const FitArguments& arguments, const formats::TrainingTable& table) {
  if (arguments.standardize || !arguments.length_scales.empty() || !arguments.anisotropy.empty()) return {};
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  const Communicator& world = table.points.distribution().communicator();
  for (Index j = 0; j < table.points.columns(); ++j) {
    const LocalMatrix<double> column = table.points.column_window(j).local();
    const detail::Interval own = detail::interval_of(column.data(), detail::row_count(column));
    const double range = all_reduce(world, own.most, Reduction::max) - all_reduce(world, own.least, Reduction::min);
    if (range > 0) least = std::min(least, range);
    most = std::max(most, range);
  }
  if (world.rank() > 0 || !(most > 100 * least)) return {};
  return {text(std::setprecision(3), "the features range over ", least, " to ", most,
               " units, but share one length scale; try --anisotropy axes or --standardize")};
}

std::vector<std::string> estimation_warnings(const GaussianProcessReport& report) {
  std::vector<std::string> warnings;
  if (report.reason == EstimationStop::max_iterations)
    warnings.push_back(text("the likelihood was still rising after ", report.iterations, " iterations"));
  if (report.reason == EstimationStop::exact_trend)
    warnings.emplace_back("the target is constant, or follows its trend exactly, so its variance is 0");
  if (report.copied_rows > 0) {
    warnings.push_back(text(report.copied_rows,
                            report.copied_rows == 1 ? " row repeats another" : " rows repeat others",
                            " exactly, and the likelihood counts each only once"));
  }
  return warnings;
}

void present_estimation(const Console& console, const GaussianProcessFit<double>& fitted,
                        nlohmann::ordered_json& answer) {
  const GaussianProcessReport& report = fitted.report;
  nlohmann::ordered_json estimation{{"stop", name(report.reason)},
                                    {"iterations", report.iterations},
                                    {"seconds", report.estimation_seconds},
                                    {"likelihood", report.likelihood_is_exact ? "exact" : "vecchia"}};
  std::string lines = parameters_text(fitted.model);
  std::vector<std::string> trials;
  for (const KernelTrial& trial : report.kernels) {
    trials.push_back(text(name(trial.kernel), ' ', std::setprecision(3), trial.held_out_error));
    estimation["kernels"].push_back({{"kernel", name(trial.kernel)},
                                     {"log_likelihood", trial.log_likelihood},
                                     {"held_out_error", trial.held_out_error}});
  }
  if (!trials.empty()) {
    lines += titled("held-out error", listed(trials), ", so ", name(parameters_of(fitted.model).kernel), " won");
  }
  if (report.log_likelihood) {
    lines += titled("log likelihood", std::fixed, std::setprecision(2), *report.log_likelihood,
                    report.likelihood_is_exact ? "" : ", by Vecchia's approximation");
  }
  if (report.reason != EstimationStop::all_given) {
    lines += titled("estimation", name(report.reason), " after ", report.iterations, " iterations, in ",
                    std::setprecision(3), report.estimation_seconds, " s");
  }
  console.say(lines);
  answer["log_likelihood"] = report.log_likelihood ? nlohmann::ordered_json(*report.log_likelihood) : nullptr;
  answer["parameters"] = parameters_json(fitted.model);
  answer["estimation"] = estimation;
}

void present_fit(const Console& console, const GaussianProcessFit<double>& fitted, double seconds) {
  const KernelReport& report = fitted.report.solve;
  const std::size_t features = fitted.model.features.size();
  const Vector<double>& points = fitted.model.points;
  console.say(text(points.rows(), " points with ", features, features == 1 ? " feature" : " features", ", by the ",
                   name(report.method), " method in ", std::setprecision(3), seconds, " s\npreconditioner  ",
                   name(report.preconditioner), report.rank > 0 ? text(" of rank ", report.rank) : "",
                   "\niterations      ", report.iterations, "\nresidual        ", report.residual,
                   report.residual_is_estimated ? ", estimated from a sample of exact rows\n" : "\n"));
  nlohmann::ordered_json answer{{"seconds", seconds},
                                {"method", name(report.method)},
                                {"preconditioner", name(report.preconditioner)},
                                {"iterations", report.iterations},
                                {"residual", report.residual},
                                {"converged", report.converged()},
                                {"points", points.rows()},
                                {"features", features}};
  if (report.rank > 0) answer["rank"] = report.rank;
  answer["residual_is_estimated"] = report.residual_is_estimated;
  if (report.compression) {
    const Compression& blocks = *report.compression;
    console.say(text(std::setprecision(3), "compression     to ", 100 * blocks.share, "% of the entries, with ",
                     detail::byte_count_text(8 * static_cast<double>(blocks.stored_entries)),
                     " stored\nranks of blocks ", blocks.mean_rank, " on average, and at most ", blocks.max_rank,
                     "\nproduct's error ", blocks.error, '\n'));
    answer["compression"] = {{"tolerance", blocks.tolerance},
                             {"error", blocks.error},
                             {"share", blocks.share},
                             {"entries", blocks.entries},
                             {"stored_entries", blocks.stored_entries},
                             {"max_stored_entries", blocks.max_stored_entries},
                             {"dense_blocks", blocks.dense_blocks},
                             {"low_rank_blocks", blocks.low_rank_blocks},
                             {"zero_blocks", blocks.zero_blocks},
                             {"mean_rank", blocks.mean_rank},
                             {"max_rank", blocks.max_rank}};
  }
  if (report.converged()) present_estimation(console, fitted, answer);
  console.answer(answer);
}

}  // namespace

ExitStatus run(const Console& console, const FitArguments& arguments) {
  const Communicator& world = console.world();
  formats::check_output_is_not(world, arguments.model, arguments.table);
  // Dropped unwritten: a path that cannot be written fails now, and not after the fit.
  { const detail::OutputFile trial(world, arguments.model); }
  console.progress("reading " + arguments.table);
  const formats::TrainingTable table =
      formats::read_training_table(world, arguments.table, {arguments.target, arguments.features, arguments.sphere},
                                   arguments.tables, arguments.where);
  console.warn(table.warnings);
  console.warn(unit_warnings(arguments, table));

  console.progress("fitting");
  const GaussianProcessOptions options = fit_options(console, arguments, table.sphere);
  std::optional<GaussianProcessFit<double>> fitted;
  const double seconds =
      perf::time_together(world, [&] { fitted = fit_gaussian_process(table.points, table.values, options); });
  console.warn(world.rank() == 0 ? estimation_warnings(fitted->report) : std::vector<std::string>());
  const KernelReport& report = fitted->report.solve;
  if (report.converged()) {
    console.progress("writing " + arguments.model);
    label_columns(fitted->model, table);
    save_model(fitted->model, arguments.model);
  }
  present_fit(console, *fitted, seconds);
  if (report.converged()) return done;
  console.error(text("the tolerance was not met, so no model was written: the solve ended by ", name(report.reason),
                     " at a residual of ", report.residual, "; try a larger --ridge",
                     report.reason == StopReason::max_iterations ? ", --max-iterations" : "", " or --tolerance"));
  return tolerance_not_met;
}

}  // namespace twill::cli
