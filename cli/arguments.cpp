#include <CLI/CLI.hpp>
#include <charconv>
#include <climits>
#include <optional>
#include <twill/cli/arguments.hpp>
#include <twill/core/config.hpp>
#include <twill/perf/flags.hpp>

namespace twill::cli {
namespace {

using perf::add_count;
using perf::positive_integer;

/// Such as 2x1x3 or "2, 1, 3". Empty if the text is anything else.
std::vector<int> positive_integers(const std::string& text) {
  std::vector<int> values;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("xX,", start), text.size());
    const std::optional<int> value = positive_integer(CLI::detail::trim_copy(text.substr(start, end - start)));
    if (!value) return {};
    values.push_back(*value);
    start = end + 1;
  }
  return values;
}

CLI::Option* add_counts(CLI::App& command, const std::string& name, std::vector<int>& counts,
                        const std::string& example, const std::string& help) {
  const auto take = [name, example, &counts](const std::string& text) {
    counts = positive_integers(text);
    if (counts.empty()) throw CLI::ValidationError(name, "'" + text + "' is not a list of counts, such as " + example);
  };
  return command.add_option_function<std::string>(name, take, help)->type_name(example);
}

/// from_chars ignores the locale, and takes neither "0x10" nor a number that is only the start of the text.
double number_in(const std::string& option, const std::string& text) {
  const char* const end = text.data() + text.size();
  double value = 0;
  const auto parsed = std::from_chars(text.data() + (text.rfind('+', 0) == 0 ? 1 : 0), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    throw CLI::ValidationError(option, "'" + text + "' is not a number, such as 0.5 or 1e-8");
  }
  return value;
}

template <class Number>
CLI::Option* add_number(CLI::App& command, const std::string& name, Number& number, const std::string& help) {
  const auto take = [name, &number](const std::string& text) { number = number_in(name, text); };
  return command.add_option_function<std::string>(name, take, help)->type_name("X");
}

/// One argument, whose commas part it. `convert` takes each part.
template <class Value, class Convert>
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<Value>& list, Convert convert,
                      const std::string& help) {
  const auto take = [name, convert, &list](const std::string& text) {
    for (const std::string& part : CLI::detail::split(text, ',')) {
      const std::string item = CLI::detail::trim_copy(part);
      if (item.empty()) throw CLI::ValidationError(name, "'" + text + "' has an empty item");
      list.push_back(convert(item));
    }
  };
  return command.add_option_function<std::string>(name, take, help);
}

void add_grid(CLI::App& command, int& rows, int& columns, const std::string& usual) {
  const auto take = [&](const std::string& text) {
    const std::vector<int> counts = positive_integers(text);
    if (counts.size() != 2) throw CLI::ValidationError("--grid", "'" + text + "' is not ROWSxCOLUMNS, such as 2x3");
    rows = counts[0];
    columns = counts[1];
  };
  command.add_option_function<std::string>("--grid", take, "The ranks' grid (default: " + usual + ")")
      ->type_name("RxC");
}

void add_table_flags(CLI::App& command, formats::TableOptions& tables) {
  CLI::Option* header = command.add_flag_callback(
      "--header", [&] { tables.has_header = true; }, "A table has a header, even if its names are numbers");
  command
      .add_flag_callback(
          "--no-header", [&] { tables.has_header = false; }, "A table has no header")
      ->excludes(header);
  command.add_flag_callback(
      "--no-comments", [&] { tables.has_comments = false; }, "Read the lines of a table that start with # or %");
}

void add_where(CLI::App& command, std::optional<formats::RowFilter>& where) {
  const auto take = [&](const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == 0 || sign == std::string::npos) {
      throw CLI::ValidationError("--where", "'" + text + "' is not COLUMN=VALUE, such as train=1");
    }
    where = {CLI::detail::trim_copy(text.substr(0, sign)), CLI::detail::trim_copy(text.substr(sign + 1))};
  };
  command.add_option_function<std::string>("--where", take, "Only the rows that have this value in this column")
      ->type_name("COLUMN=VALUE");
}

void add_multiply(CLI::App& command, MultiplyArguments& multiply) {
  command.add_option("A", multiply.a, "A .npy, .mtx, .csv, .tsv, .txt or .dat file")->required()->type_name("FILE");
  command.add_option("B", multiply.b, "Likewise")->required()->type_name("FILE");
  command.add_option("-o,--output", multiply.output, "The product, in the format of its extension")
      ->required()
      ->type_name("FILE");
  command.add_flag("--transpose-a", multiply.transpose_a, "Use the transpose of A");
  command.add_flag("--transpose-b", multiply.transpose_b, "Use the transpose of B");
  command.add_option("--algorithm", multiply.algorithm, "Default: auto")
      ->transform(CLI::IsMember({"auto", "summa", "cannon", "2.5d"}, CLI::ignore_case));
  add_grid(command, multiply.grid_rows, multiply.grid_columns, "the one that sends least");
  add_count(command, "--block", multiply.block, "The block size of the layout");
  add_table_flags(command, multiply.tables);
}

void add_solve(CLI::App& command, SolveArguments& solve) {
  command.add_option("A", solve.a, "A .npy, .mtx, .csv, .tsv, .txt or .dat file")->required()->type_name("FILE");
  command.add_option("B", solve.b, "A right-hand side, or one in each column")->required()->type_name("FILE");
  command.add_option("-o,--output", solve.output, "X, in the format of its extension")->required()->type_name("FILE");
  add_grid(command, solve.grid_rows, solve.grid_columns, "nearly square");
  add_count(command, "--block", solve.block, "The block size of the layout");
  add_table_flags(command, solve.tables);
}

void add_eig(CLI::App& command, EigArguments& eig) {
  command.add_option("A", eig.matrix, "A .npy, .mtx, .csv, .tsv, .txt or .dat file")->required()->type_name("FILE");
  command.add_option("-o,--output", eig.values, "The eigenvalues, lowest first")->required()->type_name("FILE");
  command
      .add_option_function<std::string>(
          "--vectors", [&](const std::string& path) { eig.vectors = path; },
          "Also find the eigenvectors, a column each")
      ->type_name("FILE");
  CLI::Option* first = add_count(command, "--first", eig.first, "Only this many, from the lowest");
  const auto take_interval = [&](const std::string& text) {
    for (const std::string& end : CLI::detail::split(text, ',')) {
      eig.between.push_back(number_in("--between", CLI::detail::trim_copy(end)));
    }
    if (eig.between.size() != 2 || !(eig.between[0] <= eig.between[1])) {
      throw CLI::ValidationError("--between", "'" + text + "' is not LOW,HIGH with the lower first, such as -0.5,2");
    }
  };
  command.add_option_function<std::string>("--between", take_interval, "Only those above LOW and up to HIGH")
      ->type_name("LOW,HIGH")
      ->excludes(first);
  CLI::Option* overlap =
      command.add_option("--overlap", eig.overlap, "A positive definite S, for A z = lambda S z")->type_name("FILE");
  add_number(command, "--overlap-threshold", eig.overlap_threshold,
             "Leave out the directions in which S's eigenvalues are at most this")
      ->needs(overlap);
  command.add_option("--reduction", eig.reduction, "Default: auto")
      ->transform(CLI::IsMember({"auto", "one-stage", "two-stage"}, CLI::ignore_case));
  command.add_option("--tridiagonal", eig.tridiagonal, "Default: auto")
      ->transform(CLI::IsMember({"auto", "divide", "mrrr", "bisection"}, CLI::ignore_case));
  add_grid(command, eig.grid_rows, eig.grid_columns, "nearly square");
  add_count(command, "--block", eig.block, "The block size of the layout");
  add_table_flags(command, eig.tables);
}

void add_kron(CLI::App& command, KronArguments& kron) {
  command.add_option("FACTORS", kron.factors, ".npy, .mtx, .csv, .tsv, .txt or .dat files")
      ->required()
      ->type_name("FILE");
  command.add_option("--vector", kron.vector, "A vector, or one in each column")->required()->type_name("FILE");
  command.add_option("-o,--output", kron.output, "The product, in the format of its extension")
      ->required()
      ->type_name("FILE");
  command.add_flag("--transpose", kron.transpose, "Multiply the vector from the left, as a row");
  command.add_option("--algorithm", kron.algorithm, "Default: auto")
      ->transform(CLI::IsMember({"auto", "ring", "all-to-all"}, CLI::ignore_case));
  add_counts(command, "--grid", kron.grid, "2x1x3", "The ring's ranks for each factor (default: what sends least)");
  add_table_flags(command, kron.tables);
}

void add_kron_grid(CLI::App& command, KronGridArguments& grid) {
  add_counts(command, "--sizes", grid.sizes, "20,36,32", "The factors' orders")->required();
  add_count(command, "--ranks", grid.ranks, "How many ranks to place")->required();
  command.add_option("--search", grid.search, "Default: best")
      ->transform(CLI::IsMember({"best", "heuristic"}, CLI::ignore_case));
}

void add_helmholtz(CLI::App& command, HelmholtzArguments& helmholtz) {
  const auto take_size = [&](const std::string& text) {
    helmholtz.size = positive_integers(text);
    if (helmholtz.size.empty() || helmholtz.size.size() > 3) {
      throw CLI::ValidationError(
          "--size", "'" + text + "' is not NXxNY or NXxNYxNZ, such as 500x500, with at least 3 points each");
    }
    if (helmholtz.size.size() == 1) helmholtz.size.push_back(helmholtz.size.front());
  };
  CLI::App& source = *command.add_option_group("Problem")->require_option(1);
  source
      .add_option_function<std::string>("--size", take_size, "The model problem on so many points, boundary included")
      ->type_name("NXxNY[xNZ]");
  source
      .add_option("--rhs", helmholtz.rhs,
                  "f at every point, with a row for each x, or a .npy array of three dimensions")
      ->type_name("FILE");
  add_number(command, "--alpha", helmholtz.alpha, "The equation is div(k grad u) - alpha u = f (default: 0)");
  command.add_option("--coefficient", helmholtz.coefficient, "k at every point, in the shape of f (default: 1)")
      ->type_name("FILE");
  const auto take_boundary = [](const std::string& text) {
    std::string kind = CLI::detail::to_lower(text);
    if (kind == "dirichlet" || kind == "neumann" || kind == "periodic") return kind;
    throw CLI::ValidationError("--boundary", "'" + text + "' is not dirichlet, neumann or periodic");
  };
  add_list(command, "--boundary", helmholtz.boundaries, take_boundary,
           "dirichlet (the default), neumann or periodic: for all sides, for each axis, or for each end of each axis")
      ->type_name("KIND,...");
  command
      .add_option("--method", helmholtz.method,
                  "Default: direct, or jacobi with --sweeps; multigrid for what those cannot solve")
      ->transform(CLI::IsMember({"jacobi", "cg", "direct", "multigrid"}, CLI::ignore_case));
  command
      .add_option("--acceleration", helmholtz.acceleration,
                  "Around multigrid's cycles (default: cg, or gmres for a negative alpha)")
      ->transform(CLI::IsMember({"none", "cg", "gmres"}, CLI::ignore_case));
  add_count(command, "--restart", helmholtz.restart, "The steps after which GMRES starts again (default: 30)");
  add_number(command, "--omega", helmholtz.omega, "Jacobi's relaxation (default: 1)");
  add_count(command, "--sweeps", helmholtz.sweeps, "The most sweeps of Jacobi, or iterations of CG or multigrid");
  add_number(command, "--tolerance", helmholtz.tolerance, "Stop at this residual");
  command.add_option("--threading", helmholtz.threading, "Who calls MPI during Jacobi (default: masteronly)")
      ->transform(CLI::IsMember({"masteronly", "funneled", "serialized", "multiple"}, CLI::ignore_case));
  add_counts(command, "--grid", helmholtz.grid, "2x3", "The ranks along each axis (default: with the shortest cuts)");
  command.add_option("-o,--output", helmholtz.output, "u, in the format of its extension")->type_name("FILE");
  add_table_flags(command, helmholtz.tables);
}

void add_fit(CLI::App& command, FitArguments& fit) {
  command.add_option("TABLE", fit.table, "A .csv, .tsv, .txt, .dat, .npy or .mtx file, with a row for each point")
      ->required()
      ->type_name("FILE");
  command.add_option("-o,--output", fit.model, "The model")->required()->type_name("FILE");
  command.add_option("--target", fit.target, "The column to predict, by its name or its number from 1")
      ->required()
      ->type_name("COLUMN");
  add_list(
      command, "--features", fit.features, [](const std::string& name) { return name; },
      "Default: every other column of numbers")
      ->type_name("A,B");
  command.add_flag("--standardize", fit.standardize, "Give each feature a mean of 0 and a deviation of 1");
  command.add_option("--kernel", fit.kernel, "Default: the one with the least held-out error")
      ->transform(CLI::IsMember({"gaussian", "matern12", "matern32", "matern52", "laplacian"}, CLI::ignore_case));
  add_list(
      command, "--length-scale", fit.length_scales,
      [](const std::string& text) { return number_in("--length-scale", text); },
      "One, or one for each feature (default: estimated)")
      ->type_name("L,...");
  add_number(command, "--ridge", fit.ridge, "The noise's variance over the signal's (default: estimated)");
  command
      .add_option("--anisotropy", fit.anisotropy,
                  "Estimate one length scale (the default), one for each axis, or a full metric")
      ->transform(CLI::IsMember({"none", "axes", "full"}, CLI::ignore_case));
  command.add_option("--trend", fit.trend, "Default: constant, or sample-mean if no parameter is left open")
      ->transform(CLI::IsMember({"constant", "linear", "sample-mean", "zero"}, CLI::ignore_case));
  const auto take_sphere = [&](const std::string& text) {
    for (const std::string& part : CLI::detail::split(text, ',')) fit.sphere.push_back(CLI::detail::trim_copy(part));
    if (fit.sphere.size() != 2) throw CLI::ValidationError("--sphere", "'" + text + "' is not two columns, LON,LAT");
  };
  command.add_option_function<std::string>("--sphere", take_sphere, "These features are angles in degrees")
      ->type_name("LON,LAT");
  add_where(command, fit.where);
  add_count(command, "--likelihood-neighbours", fit.likelihood_neighbours, "Of Vecchia's likelihood (default: 30)");
  command.add_option("--method", fit.method, "Default: auto")
      ->transform(
          CLI::IsMember({"auto", "stored", "fused", "low-rank", "hierarchical", "nested", "dense"}, CLI::ignore_case));
  command.add_option("--preconditioner", fit.preconditioner, "Default: auto")
      ->transform(CLI::IsMember({"auto", "none", "pivoted-cholesky", "sparse-inverse"}, CLI::ignore_case));
  add_count(command, "--rank", fit.rank, "The most columns of a pivoted Cholesky factor");
  add_count(command, "--neighbours", fit.neighbours, "For each row of a sparse inverse factor (default: 40)");
  add_number(command, "--tolerance", fit.tolerance,
             "The relative residual to reach (default: 1.5e-8, or 1e-6 after an estimation)");
  add_count(command, "--max-iterations", fit.max_iterations, "Default: 10000");
  add_table_flags(command, fit.tables);
}

void add_predict(CLI::App& command, PredictArguments& predict) {
  command.add_option("--method", predict.method, "Default: auto")
      ->transform(CLI::IsMember({"auto", "fused", "hierarchical", "nested"}, CLI::ignore_case));
  command.add_option("MODEL", predict.model, "From twill fit")->required()->type_name("FILE");
  command.add_option("TABLE", predict.table, "It has the model's features")->required()->type_name("FILE");
  command.add_option("-o,--output", predict.output, "A prediction for each row, in the format of its extension")
      ->required()
      ->type_name("FILE");
  command.add_option("--deviation", predict.deviation, "The standard deviation of a new observation at each row")
      ->type_name("FILE");
  add_where(command, predict.where);
  add_table_flags(command, predict.tables);
}

void add_study(CLI::App& command, StudyArguments& arguments) {
  perf::add_study_flags(command, arguments);
  CLI::Option* tune =
      command.add_flag("--tune", arguments.tunes, "Search for this machine's team shapes and tile sizes");
  CLI::Option* output =
      command.add_option("-o,--output", arguments.output, "Where --tune writes them, for TWILL_MACHINE")
          ->type_name("FILE");
  tune->needs(output);
  output->needs(tune);
  for (const char* other : {"--list", "--profile", "--precision", "--label", "--data", "--csv"}) tune->excludes(other);
}

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("Twill: distributed dense and structured solvers. Run it alone or under mpirun.", "twill");
  app.set_version_flag("--version", "twill " TWILL_VERSION);
  app.require_subcommand(0, 1);
  const char* json_help = "Print one JSON object to standard output";
  app.add_flag("--json", arguments.json, json_help);
  const auto add_command = [&](const char* name, const char* help, const auto& filled) -> CLI::App& {
    CLI::App* command = app.add_subcommand(name, help)->callback([&] { arguments.command = filled; });
    command->add_flag("--json", arguments.json, json_help);
    return *command;
  };
  MultiplyArguments multiply;
  SolveArguments solve;
  EigArguments eig;
  KronArguments kron;
  KronGridArguments kron_grid;
  HelmholtzArguments helmholtz;
  FitArguments fit;
  PredictArguments predict;
  StudyArguments study;
  InfoArguments info;
  add_multiply(add_command("multiply", "Multiply two matrices from files", multiply), multiply);
  add_solve(add_command("solve", "Solve A X = B for a positive definite A", solve), solve);
  add_eig(add_command("eig", "Find the eigenvalues and vectors of a symmetric or Hermitian matrix", eig), eig);
  add_kron(add_command("kron", "Multiply a vector by a Kronecker product of matrices", kron), kron);
  add_kron_grid(add_command("kron-grid", "Find the grid of ranks for a Kronecker product", kron_grid), kron_grid);
  add_helmholtz(add_command("helmholtz", "Solve the Helmholtz equation on a square or cube", helmholtz), helmholtz);
  add_fit(add_command("fit", "Fit a Gaussian process to a table, and estimate what is not given", fit), fit);
  add_predict(add_command("predict", "Apply a fitted model to a table", predict), predict);
  add_study(add_command("study", "Check and time Twill beside its peers", study), study);
  add_command("info", "Show the build and where each rank runs, or a model's parameters", info)
      .add_option("MODEL", info.model, "From twill fit")
      ->type_name("FILE");

  std::vector<std::string> reversed = perf::arguments_for_cli11(argc, argv);
  try {
    app.parse(reversed);
    if (app.get_subcommands().empty())
      throw CLI::RequiredError(
          "A command (multiply, solve, eig, kron, kron-grid, helmholtz, fit, predict, study or info)");
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    arguments.command = Reply{text.str(), done};
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + ' ';
    arguments.command =
        Reply{"twill: " + std::string(error.what()) + " (see 'twill " + command + "--help')\n", bad_input};
  }
  return arguments;
}

}  // namespace twill::cli
