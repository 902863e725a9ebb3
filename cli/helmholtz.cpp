#include <nlohmann/json.hpp>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/stencil/detail/methods.hpp>
#include <twill/algorithms/stencil/helmholtz_solver.hpp>
#include <twill/cli/helmholtz.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/formats/matrix_writer.hpp>
#include <twill/perf/model_problem.hpp>
#include <twill/perf/timing.hpp>

namespace twill::cli {
namespace {

using detail::text;

Threading threading_of(const HelmholtzArguments& arguments) {
  for (const auto style : {Threading::funneled, Threading::serialized, Threading::multiple}) {
    if (arguments.threading == name(style)) return style;
  }
  return Threading::masteronly;
}

HelmholtzOptions solver_options(const Console& console, const HelmholtzArguments& arguments) {
  HelmholtzOptions options{arguments.sweeps ? HelmholtzMethod::jacobi : HelmholtzMethod::direct, arguments.tolerance,
                           arguments.sweeps, arguments.omega.value_or(1), threading_of(arguments)};
  for (const auto method : {HelmholtzMethod::direct, HelmholtzMethod::cg, HelmholtzMethod::jacobi}) {
    if (arguments.method == name(method)) options.method = method;
  }
  options.progress = console.iteration_progress();
  return options;
}

/// The first thing asked for that only multigrid can do, or null.
const char* need_for_multigrid(const HelmholtzArguments& arguments, const std::vector<Index>& shape) {
  if (shape.size() == 3) return "three dimensions";
  if (arguments.coefficient) return "--coefficient";
  const auto is_dirichlet = [](const std::string& kind) { return kind == "dirichlet"; };
  return std::all_of(arguments.boundaries.begin(), arguments.boundaries.end(), is_dirichlet) ? nullptr
                                                                                             : "this --boundary";
}

struct HelmholtzOutcome {
  SolveReport report;
  double seconds = 0;
  std::optional<double> error = std::nullopt;
  /// Over that of u = 0. Only Jacobi's own residual is not.
  double relative_residual = 0;
};

/// f and the solver's memory are gone when it returns.
HelmholtzOutcome solve_into(const Vector<double>& u, const Helmholtz<double>& problem, const HelmholtzOptions& options,
                            std::optional<formats::PointsReader>& file) {
  const Vector<double> f = file ? file->read(problem.grid()) : Vector<double>(problem.domain());
  if (!file) problem.fill(f, perf::ModelSource{problem.alpha()});
  double unit = 1;
  if (options.method == HelmholtzMethod::jacobi) {
    // A sweep reports the residual that it started from.
    unit = solve(problem, f, u, {HelmholtzMethod::jacobi, std::nullopt, 1}).residual;
    detail::scale(u.local(), 0);
  }
  HelmholtzOutcome outcome;
  outcome.seconds =
      perf::time_together(problem.domain().communicator(), [&] { outcome.report = solve(problem, f, u, options); });
  outcome.relative_residual = unit > 0 ? outcome.report.residual / unit : 0;
  if (file) return outcome;
  problem.fill(f, perf::ModelSolution());
  axpby(-1, u, 1, f);
  outcome.error = norm(f) / static_cast<double>(f.rows());
  return outcome;
}

/// What the exit status does not tell.
std::vector<std::string> doubts_about(const HelmholtzOutcome& outcome, const HelmholtzOptions& options) {
  const SolveReport& report = outcome.report;
  if (options.method == HelmholtzMethod::direct && report.residual > 1e-6) {
    return {text("the operator is nearly singular for this alpha, and the residual is ", report.residual)};
  }
  if (options.method == HelmholtzMethod::cg && !report.converged() && !options.tolerance) {
    return {
        text("cg did not converge: it ended by ", name(report.reason), " at a relative residual of ", report.residual)};
  }
  if (options.method == HelmholtzMethod::jacobi && report.converged() &&
      outcome.relative_residual > std::max(1e-4, *options.tolerance)) {
    return {text("Jacobi's scaled residual meets the tolerance, but the relative residual is ",
                 outcome.relative_residual,
                 ", so u may be far from the solution; lower --tolerance, or use --method direct")};
  }
  return {};
}

void present(const Console& console, const Helmholtz<double>& problem, const HelmholtzOptions& options,
             const HelmholtzOutcome& outcome) {
  const Rectangle& points = problem.rectangle();
  const SolveReport& report = outcome.report;
  const bool is_jacobi = options.method == HelmholtzMethod::jacobi;
  const double gflops = perf::jacobi_flops(points, report.iterations) / outcome.seconds / 1e9;
  console.say(text(points.nx, 'x', points.ny, " points on a ", detail::shape_text(problem.grid()), " grid, by ",
                   name(options.method), " in ", std::setprecision(3), outcome.seconds, " s\n"));
  if (is_jacobi) {
    console.say(text("sweeps    ", report.iterations, "\nrate      ", std::setprecision(3), gflops, " GFLOP/s, ",
                     name(options.threading), '\n'));
  }
  if (options.method == HelmholtzMethod::cg) console.say(text("iterations ", report.iterations, '\n'));
  console.say(text("residual  ", std::scientific, std::setprecision(9), report.residual, '\n'));
  if (is_jacobi)
    console.say(text("relative  ", std::scientific, std::setprecision(9), outcome.relative_residual, '\n'));
  if (outcome.error) console.say(text("error     ", std::scientific, std::setprecision(9), *outcome.error, '\n'));

  nlohmann::ordered_json answer{{"seconds", outcome.seconds},      {"method", name(options.method)},
                                {"iterations", report.iterations}, {"residual", report.residual},
                                {"converged", report.converged()}, {"grid", problem.grid()},
                                {"shape", {points.nx, points.ny}}};
  answer["relative_residual"] = outcome.relative_residual;
  if (outcome.error) answer["error"] = *outcome.error;
  if (is_jacobi) answer.update({{"gflops", gflops}, {"threading", name(options.threading)}});
  console.answer(answer);
}

}  // namespace

ThreadLevel thread_level_for(const HelmholtzArguments& arguments) {
  return std::max(ThreadLevel::funneled, twill::thread_level_for(threading_of(arguments)));
}

void check_before_solve(const Console& console, const HelmholtzArguments& arguments, const std::vector<Index>& shape,
                        const std::string& method) {
  const Communicator& world = console.world();
  if (arguments.output) formats::check_points_output(world, *arguments.output, shape);
  console.warn(formats::replaced_inputs(world, arguments.output.value_or(""),
                                        {arguments.rhs.value_or(""), arguments.coefficient.value_or("")}));
  for (const auto& [option, is_unused, user] :
       {std::tuple("--omega", arguments.omega && method != "jacobi", "jacobi"),
        std::tuple("--threading", !arguments.threading.empty() && method != "jacobi", "jacobi"),
        std::tuple("--sweeps", arguments.sweeps && method == "direct", "jacobi"),
        std::tuple("--restart", arguments.restart && method != "multigrid", "multigrid"),
        std::tuple("--acceleration", !arguments.acceleration.empty() && method != "multigrid", "multigrid")}) {
    if (is_unused) console.warn({text(option, " has no effect on the ", method, " method; see --method ", user)});
  }
}

void save_solution(const Console& console, const HelmholtzArguments& arguments, const SolveReport& report,
                   const Vector<double>& u, const std::vector<Index>& shape, const std::vector<int>& grid) {
  if (report.reason == StopReason::not_finite) throw Error("the solve overflows double precision; scale f down");
  if (!arguments.output) return;
  console.progress("writing " + *arguments.output);
  console.warn(formats::write_points(*arguments.output, u, shape, grid));
}

ExitStatus status_after(const Console& console, const SolveReport& report, const std::string& method) {
  if (report.converged()) return done;
  console.error(text("the tolerance was not met: ", method, " ended by ", name(report.reason), " at a residual of ",
                     report.residual));
  return tolerance_not_met;
}

ExitStatus run(const Console& console, const HelmholtzArguments& arguments) {
  const Communicator& world = console.world();
  std::optional<formats::PointsReader> file;
  if (arguments.rhs) file.emplace(world, *arguments.rhs, arguments.tables);
  if (file) console.warn(file->warnings());
  const std::vector<Index> shape =
      file ? file->shape() : std::vector<Index>(arguments.size.begin(), arguments.size.end());
  if (const std::size_t kinds = arguments.boundaries.size();
      kinds > 1 && kinds != shape.size() && kinds != 2 * shape.size()) {
    throw Error(text("--boundary has ", kinds, " kinds, but ", shape.size(), " axes take 1, ", shape.size(), " or ",
                     2 * shape.size()));
  }
  const char* need = need_for_multigrid(arguments, shape);
  if (arguments.method == "multigrid" || (arguments.method.empty() && need != nullptr)) {
    return solve_by_multigrid(console, arguments, shape, file);
  }
  if (need != nullptr)
    throw Error(text("the ", arguments.method, " method cannot take ", need, "; use --method multigrid"));
  const HelmholtzOptions options = solver_options(console, arguments);

  std::optional<Helmholtz<double>> problem;
  const double set_up = perf::time_together(world, [&] {
    problem.emplace(world, Rectangle{shape[0], shape[1]}, arguments.alpha, arguments.grid);
  });
  detail::stencil::check_solver(*problem, options, 2);
  check_before_solve(console, arguments, shape, name(options.method));

  console.progress("solving");
  const Vector<double> u(problem->domain());
  HelmholtzOutcome outcome = solve_into(u, *problem, options, file);
  outcome.seconds += set_up;
  save_solution(console, arguments, outcome.report, u, shape, problem->grid());
  present(console, *problem, options, outcome);
  console.warn(doubts_about(outcome, options));
  return options.tolerance ? status_after(console, outcome.report, name(options.method)) : done;
}

}  // namespace twill::cli
