#include <filesystem>
#include <nlohmann/json.hpp>
#include <twill/algorithms/eigen/generalized.hpp>
#include <twill/cli/commands.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/formats/matrix_writer.hpp>
#include <twill/formats/symmetric_reader.hpp>
#include <twill/perf/timing.hpp>

namespace twill::cli {
namespace {

using detail::text;

struct EigFiles {
  formats::MatrixReader a;
  std::optional<formats::MatrixReader> overlap;

  bool is_complex() const { return a.is_complex() || (overlap && overlap->is_complex()); }
};

EighOptions options_of(const EigArguments& arguments) {
  EighOptions options;
  if (arguments.first > 0) options.count = arguments.first;
  if (!arguments.between.empty()) options.between = Interval{arguments.between[0], arguments.between[1]};
  options.tridiagonal = choice_named<TridiagonalSolver>(arguments.tridiagonal);
  options.stages = choice_named<ReductionStages>(arguments.reduction);
  options.overlap_threshold = arguments.overlap_threshold;
  return options;
}

/// Everything that can be refused before the matrix is read.
void check_request(const Communicator& world, const EigArguments& arguments, const EigFiles& files) {
  const formats::MatrixReader& file = files.a;
  const Index n = file.rows();
  formats::require_square(file);
  if (files.overlap && (files.overlap->rows() != n || files.overlap->columns() != n)) {
    throw Error(text(file.path(), " is ", n, 'x', n, ", but ", files.overlap->path(), " is ", files.overlap->rows(),
                     'x', files.overlap->columns()));
  }
  if (arguments.first > n) {
    throw Error(text("--first is ", arguments.first, ", but ", file.path(), " has only ", n, " eigenvalues"));
  }
  formats::check_output(world, arguments.values, false);
  if (arguments.vectors) {
    formats::check_output(world, *arguments.vectors, files.is_complex());
    formats::check_outputs_differ(world, arguments.values, *arguments.vectors, "the values and the vectors");
  }
  // The matrix, and then either its transpose or the vectors with the solver's workspace. S adds itself and its factor.
  const double share =
      std::pow(static_cast<double>(n), 2) * sizeof(double) * (files.is_complex() ? 2 : 1) / world.size();
  detail::require_memory(world, text(file.path(), " is ", n, 'x', n, ": its eigenproblem"),
                         ((arguments.vectors ? 4 : 2) + (files.overlap ? 3 : 0)) * share);
}

/// Neither file changes unless both could be written.
template <class T>
void write_results(const Console& console, const EigArguments& arguments, const Eigenvalues<double>& values,
                   const Matrix<T>& vectors) {
  const Communicator& world = console.world();
  detail::OutputFile values_file(world, arguments.values);
  console.warn(formats::write_list(world, values_file, HostMatrix<const double>(values.data(), values.size(), 1)));
  if (arguments.vectors) console.warn(formats::write_matrix(*arguments.vectors, vectors));
  values_file.commit();
}

nlohmann::ordered_json phase_seconds(const Communicator& world, const EighReport& report) {
  const auto slowest = [&](const PhaseCost& phase) {
    return detail::all_reduce_value(world, phase.seconds, Reduction::max);
  };
  return {{"redistribution", slowest(report.redistribution)},
          {"reduction", slowest(report.reduction)},
          {"tridiagonal_solve", slowest(report.tridiagonal_solve)},
          {"back_transformation", slowest(report.back_transformation)},
          {"change_of_basis", slowest(report.change_of_basis)}};
}

template <class T>
void solve_eig_files(const Console& console, const EigArguments& arguments, EigFiles& files, const Grid& grid) {
  const Communicator& world = console.world();
  const MatrixLayout layout{arguments.block, arguments.block};
  const Matrix<T> a = formats::read_symmetric<T>(files.a, grid, layout);
  std::optional<Matrix<T>> s;
  if (files.overlap) s = formats::read_symmetric<T>(*files.overlap, grid, layout);

  console.progress("solving");
  const EighOptions options = options_of(arguments);
  const Index room = options.count.value_or(a.rows());
  const Eigenvalues<T> values("twill::cli::values", room);
  const Matrix<T> vectors(grid, a.rows(), arguments.vectors ? room : 0, layout);
  EighReport report;
  const double seconds = perf::time_together(world, [&] {
    if (s) {
      auto plan = naming_file(files.overlap->path(), [&] { return GeneralizedEighPlan(*s, options); });
      report = arguments.vectors ? plan.apply(a, values, vectors) : plan.apply(a, values);
    } else {
      report = arguments.vectors ? eigh(a, values, vectors, options) : eigvalsh(a, values, options);
    }
  });

  console.progress("writing");
  const Index count = report.count;
  write_results(console, arguments, Eigenvalues<T>(values.data(), count),
                vectors.window(0, 0, a.rows(), arguments.vectors ? count : 0));
  console.say(text(arguments.values, ": ", count, " of ", a.rows(), " eigenvalues",
                   report.dropped > 0 ? text(" (the overlap threshold left out ", report.dropped, ")") : "",
                   arguments.vectors ? ", with their vectors in " + *arguments.vectors : "", ", by ",
                   name(report.tridiagonal), report.fell_back ? " (the first solver's vectors failed their check)" : "",
                   " on a ", grid.rows(), 'x', grid.columns(), " grid in ", std::setprecision(3), seconds, " s\n"));
  console.answer({{"seconds", seconds},
                  {"method", name(report.tridiagonal)},
                  {"reduction", name(report.stages)},
                  {"fell_back", report.fell_back},
                  {"grid", {grid.rows(), grid.columns()}},
                  {"order", a.rows()},
                  {"first_index", report.first_index},
                  {"count", count},
                  {"dropped", report.dropped},
                  {"phase_seconds", phase_seconds(world, report)}});
}

}  // namespace

ExitStatus run(const Console& console, const EigArguments& arguments) {
  const Communicator& world = console.world();
  const Grid grid = arguments.grid_rows > 0 ? Grid(world, arguments.grid_rows, arguments.grid_columns) : Grid(world);
  console.progress("reading");
  EigFiles files{{world, arguments.matrix, arguments.tables}, std::nullopt};
  console.warn(files.a.warnings());
  std::vector<std::string> inputs{arguments.matrix};
  if (arguments.overlap) {
    console.warn(files.overlap.emplace(world, *arguments.overlap, arguments.tables).warnings());
    inputs.push_back(*arguments.overlap);
  }
  check_request(world, arguments, files);
  for (const std::string& output : {arguments.values, arguments.vectors.value_or("")})
    console.warn(formats::replaced_inputs(world, output, inputs));
  if (files.is_complex()) {
    solve_eig_files<Kokkos::complex<double>>(console, arguments, files, grid);
  } else {
    solve_eig_files<double>(console, arguments, files, grid);
  }
  return done;
}

}  // namespace twill::cli
