#include <nlohmann/json.hpp>
#include <twill/algorithms/regression/model_file.hpp>
#include <twill/cli/commands.hpp>
#include <twill/comm/detail/shared_file.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/formats/feature_table.hpp>
#include <twill/formats/matrix_writer.hpp>
#include <twill/perf/timing.hpp>

namespace twill::cli {
namespace {

using detail::text;

FitOptions fit_options(const Console& console, const FitArguments& arguments) {
  FitOptions options;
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

void present_fit(const Console& console, const KernelFit<double>& fitted, double seconds) {
  const KernelReport& report = fitted.report;
  const Vector<double>& points = fitted.model.points;
  console.say(text(points.rows(), " points with ", points.columns(), points.columns() == 1 ? " feature" : " features",
                   ", by the ", name(report.method), " method in ", std::setprecision(3), seconds,
                   " s\npreconditioner  ", name(report.preconditioner),
                   report.rank > 0 ? text(" of rank ", report.rank) : "", "\niterations      ", report.iterations,
                   "\nresidual        ", report.residual,
                   report.residual_is_estimated ? ", estimated from a sample of exact rows\n" : "\n"));
  nlohmann::ordered_json answer{{"seconds", seconds},
                                {"method", name(report.method)},
                                {"preconditioner", name(report.preconditioner)},
                                {"iterations", report.iterations},
                                {"residual", report.residual},
                                {"converged", report.converged()},
                                {"points", points.rows()},
                                {"features", points.columns()}};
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
      formats::read_training_table(world, arguments.table, arguments.target, arguments.features, arguments.tables);
  console.warn(table.warnings);

  console.progress("fitting");
  const BuiltInKernel kernel{choice_named<KernelFamily>(arguments.kernel), arguments.length_scales};
  std::optional<KernelFit<double>> fitted;
  const double seconds = perf::time_together(world, [&] {
    fitted = fit(table.points, table.values, kernel, arguments.ridge, fit_options(console, arguments));
  });
  const KernelReport& report = fitted->report;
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
