#include <nlohmann/json.hpp>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/algorithms/stencil/multigrid_solver.hpp>
#include <twill/cli/helmholtz.hpp>
#include <twill/comm/detail/blocks.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/timing.hpp>

namespace twill::cli {
namespace {

using detail::text;

/// A product of one function for each axis, which meets that axis's boundary conditions, or the f that it has for k
/// = 1.
struct ModelOnMesh {
  MeshAxis axes[3];
  int count;
  double alpha;
  bool is_source;

  KOKKOS_INLINE_FUNCTION double operator()(double x, double y, double z) const {
    const double point[] = {x, y, z};
    double product = 1;
    double laplacian = 0;
    for (int a = 0; a < count; ++a) {
      const double t = point[a];
      const bool is_held = axes[a].lower == Boundary::dirichlet;
      const bool is_even = axes[a].lower == axes[a].upper;
      const double frequency = is_even ? M_PI : M_PI / 4;
      const double wave = std::cos(frequency * (is_even ? t : is_held ? t - 1 : t + 1));
      const double value = is_even && is_held ? 1 - t * t : wave;
      laplacian = laplacian * value + product * (is_even && is_held ? -2 : -frequency * frequency * wave);
      product *= value;
    }
    return is_source ? laplacian - alpha * product : product;
  }
};

void fill_model(const Mesh& mesh, const Vector<double>& vector, double alpha, bool is_source) {
  ModelOnMesh model{{}, static_cast<int>(mesh.axes().size()), alpha, is_source};
  std::copy(mesh.axes().begin(), mesh.axes().end(), model.axes);
  mesh.fill(vector, model);
}

std::vector<MeshAxis> axes_of(const HelmholtzArguments& arguments, const std::vector<Index>& shape) {
  const std::vector<std::string>& kinds = arguments.boundaries;
  const auto at_side = [&](std::size_t side) {
    for (const Boundary kind : {Boundary::neumann, Boundary::periodic}) {
      if (!kinds.empty() && kinds[side * kinds.size() / (2 * shape.size())] == name(kind)) return kind;
    }
    return Boundary::dirichlet;
  };
  std::vector<MeshAxis> axes;
  for (std::size_t a = 0; a < shape.size(); ++a) axes.push_back({shape[a], -1, 1, at_side(2 * a), at_side(2 * a + 1)});
  return axes;
}

MultigridOptions multigrid_options(const Console& console, const HelmholtzArguments& arguments) {
  MultigridOptions options{arguments.tolerance};
  options.max_iterations = arguments.sweeps.value_or(options.max_iterations);
  options.restart = arguments.restart.value_or(options.restart);
  options.acceleration = arguments.alpha < 0 ? Acceleration::gmres : Acceleration::cg;
  for (const Acceleration kind : {Acceleration::none, Acceleration::cg, Acceleration::gmres}) {
    if (arguments.acceleration == name(kind)) options.acceleration = kind;
  }
  options.progress = console.iteration_progress();
  return options;
}

/// Adds the time that it takes, apart from reading, to `seconds`.
Elliptic<double> operator_of(const Console& console, const HelmholtzArguments& arguments, const Mesh& mesh,
                             const std::vector<int>& grid, double& seconds) {
  std::optional<Vector<double>> k;
  if (arguments.coefficient) {
    formats::PointsReader file(console.world(), *arguments.coefficient, arguments.tables);
    console.warn(file.warnings());
    if (file.shape() != mesh.decomposition().shape()) {
      throw Error(text(*arguments.coefficient, ": is ", detail::shape_text(file.shape()), ", but f is ",
                       detail::shape_text(mesh.decomposition().shape())));
    }
    k = file.read(grid);
  }
  std::optional<Elliptic<double>> problem;
  seconds += perf::time_together(console.world(), [&] {
    k ? problem.emplace(mesh, *k, arguments.alpha) : problem.emplace(mesh, arguments.alpha);
  });
  return *problem;
}

}  // namespace

ExitStatus solve_by_multigrid(const Console& console, const HelmholtzArguments& arguments,
                              const std::vector<Index>& shape, std::optional<formats::PointsReader>& rhs) {
  const Communicator& world = console.world();
  const std::vector<int> grid = detail::agree_on_grid("helmholtz", world, shape, arguments.grid);
  const Mesh mesh(detail::blocks_of_tensor(world, shape, grid), axes_of(arguments, shape));
  check_before_solve(console, arguments, shape, "multigrid");
  double seconds = 0;
  const Elliptic<double> problem = operator_of(console, arguments, mesh, grid, seconds);
  const Vector<double> f = rhs ? rhs->read(grid) : Vector<double>(mesh.distribution());
  if (!rhs) fill_model(mesh, f, arguments.alpha, true);

  console.progress("solving");
  const MultigridOptions options = multigrid_options(console, arguments);
  const Vector<double> u(mesh.distribution());
  MultigridReport report;
  seconds += perf::time_together(world, [&] { report = solve(problem, f, u, options); });
  save_solution(console, arguments, report, u, shape, grid);

  console.say(text(detail::shape_text(shape), " points on a ", detail::shape_text(grid), " grid, by multigrid in ",
                   std::setprecision(3), seconds, " s\niterations ", report.iterations, "\nresidual  ", std::scientific,
                   std::setprecision(9), report.residual, '\n'));
  nlohmann::ordered_json answer{{"seconds", seconds},
                                {"method", "multigrid"},
                                {"iterations", report.iterations},
                                {"residual", report.residual},
                                {"converged", report.converged()},
                                {"grid", grid},
                                {"shape", shape},
                                {"relative_residual", report.residual},
                                {"acceleration", name(options.acceleration)},
                                {"projected", report.was_projected},
                                {"removed_mean", report.removed_mean}};
  if (!rhs && !arguments.coefficient) {
    fill_model(mesh, f, arguments.alpha, false);
    axpby(-1, u, 1, f);
    const double error = norm(f) / static_cast<double>(f.rows());
    answer["error"] = error;
    console.say(text("error     ", std::scientific, std::setprecision(9), error, '\n'));
  }
  console.answer(answer);
  if (report.was_projected) {
    console.warn({text("with alpha = 0 and no Dirichlet side, f must have a mean of 0, so it was projected: ",
                       report.removed_mean, " was taken off every point")});
  }
  return status_after(console, report, "multigrid");
}

}  // namespace twill::cli
