#include <twill/algorithms/stencil/detail/methods.hpp>
#include <twill/algorithms/stencil/detail/point_checks.hpp>
#include <twill/algorithms/stencil/detail/sine_transform.hpp>
#include <twill/algorithms/stencil/detail/state.hpp>
#include <twill/algorithms/stencil/helmholtz_solver.hpp>
#include <twill/comm/detail/neighbour_messages.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill {
namespace detail::stencil {

template <class T>
struct HelmholtzSolverState {
  Helmholtz<T> problem;
  bool reads_guess;
  HelmholtzSteps<T> steps;
};

namespace {

constexpr const char* helmholtz_call = "HelmholtzSolver";

void check_helmholtz_options(const HelmholtzOptions& options) {
  const char* call = helmholtz_call;
  const Index fewest = options.method == HelmholtzMethod::jacobi ? 1 : 0;
  check_stopping(call, options.tolerance, options.max_iterations.value_or(fewest), fewest);
  if (!(options.omega > 0 && options.omega <= 1)) {
    throw Error(text(call, ": omega must be above 0 and at most 1, and is ", std::setprecision(15), options.omega));
  }
  if (options.sweeps_per_pass < 0 || options.sweeps_per_pass > most_sweeps_per_pass) {
    throw Error(
        text(call, ": sweeps_per_pass must be from 0 to ", most_sweeps_per_pass, ", and is ", options.sweeps_per_pass));
  }
  require_thread_level(text(call, ": the ", name(options.threading), " style"), thread_level_for(options.threading));
}

template <class T>
void require_solver_memory(const Helmholtz<T>& problem, HelmholtzMethod method, int grids_to_come) {
  const Rectangle& points = problem.rectangle();
  const Communicator& ranks = problem.domain().communicator();
  const auto grids = grids_to_come + std::array<int, 4>{0, 5, 1, 8}.at(static_cast<std::size_t>(method));
  double bytes = grids * static_cast<double>(problem.domain().local_size()) * sizeof(T);
  if (method == HelmholtzMethod::direct) {
    // It works on whole rows and whole columns, however few there are.
    const Index rows = divide_up(points.nx, ranks.size());
    const Index columns = divide_up(points.ny, ranks.size());
    const auto slab = static_cast<double>(larger(rows * points.ny, points.nx * columns));
    bytes += (problem.grid()[1] == 1 ? 2 : 4) * slab * sizeof(T) + SineTransform<T>::bytes(points.ny - 1, rows);
  }
  if (8.0 * static_cast<double>(points.nx * points.ny) * sizeof(T) <= unchecked_bytes) return;
  require_memory(ranks, text("the ", name(method), " method on ", points.nx, 'x', points.ny, " points"), bytes);
}

struct IsNotFiniteOnGrid {
  Rectangle rectangle;
  bool boundary_only;

  KOKKOS_INLINE_FUNCTION bool operator()(double value, Index row) const {
    return IsNotFinite()(value, row) &&
           (!boundary_only || rectangle.on_boundary(row / rectangle.ny, row % rectangle.ny));
  }
};

template <class T>
void require_finite_points(const char* name, const Vector<const T>& vector, const Rectangle& rectangle,
                           bool boundary_only) {
  refuse_bad_points(text(helmholtz_call, ": ", name, " is NaN or infinite"), vector, {rectangle.nx, rectangle.ny},
                    IsNotFiniteOnGrid{rectangle, boundary_only});
}

}  // namespace

template <class T>
void check_solver(const Helmholtz<T>& problem, const HelmholtzOptions& options, int grids_to_come) {
  const Communicator& communicator = problem.domain().communicator();
  agree_to_compute(communicator, helmholtz_call, {}, [&] { check_helmholtz_options(options); });
  agree(communicator, helmholtz_call,
        {{"the method", options.method},
         {"the tolerance (-1 for none)", options.tolerance.value_or(-1)},
         {"max_iterations (-1 for none)", options.max_iterations.value_or(-1)},
         {"omega", options.omega},
         {"the threading style", options.threading},
         {"sweeps_per_pass", options.sweeps_per_pass}});
  require_solver_memory(problem, options.method, grids_to_come);
  const FivePoints& stencil = HelmholtzState<T>::of(problem).stencil;
  if (options.method == HelmholtzMethod::direct || options.method == HelmholtzMethod::multigrid)
    return stencil.require_regular(helmholtz_call);
  stencil.require_definite(helmholtz_call, name(options.method));
}

}  // namespace detail::stencil

const char* name(HelmholtzMethod method) {
  return std::array{"direct", "cg", "jacobi", "multigrid"}.at(static_cast<std::size_t>(method));
}

const char* name(Threading threading) {
  return std::array{"masteronly", "funneled", "serialized", "multiple"}.at(static_cast<std::size_t>(threading));
}

ThreadLevel thread_level_for(Threading threading) {
  return std::array{ThreadLevel::single, ThreadLevel::funneled, ThreadLevel::serialized, ThreadLevel::multiple}.at(
      static_cast<std::size_t>(threading));
}

template <class T>
HelmholtzSolver<T>::HelmholtzSolver(const Helmholtz<T>& problem, const HelmholtzOptions& options) {
  detail::stencil::check_solver(problem, options, 0);
  const bool is_direct = options.method == HelmholtzMethod::direct;
  const std::array<decltype(&detail::stencil::cg_steps<T>), 4> methods{
      detail::stencil::direct_steps<T>, detail::stencil::cg_steps<T>, detail::stencil::jacobi_steps<T>,
      detail::stencil::multigrid_steps<T>};
  const auto make_steps = methods.at(static_cast<std::size_t>(options.method));
  state_ = std::make_shared<detail::stencil::HelmholtzSolverState<T>>(
      detail::stencil::HelmholtzSolverState<T>{problem, !is_direct, make_steps(problem, options)});
}

template <class T>
SolveReport HelmholtzSolver<T>::solve(const Vector<const T>& f, const Vector<T>& u) const {
  const detail::Region region("twill::stencil::solve");
  const char* call = detail::stencil::helmholtz_call;
  const Helmholtz<T>& problem = state_->problem;
  detail::stencil::agree_on_sides(call, problem.domain(), f, u);
  const detail::LargestParts largest(std::vector<Vector<const T>>{f, u});
  const auto require_finite = [&] {
    const std::vector<double> sizes = largest.values();
    if (!std::isfinite(sizes[0])) detail::stencil::require_finite_points<T>("f", f, problem.rectangle(), false);
    if (!std::isfinite(sizes[1]))
      detail::stencil::require_finite_points<T>("u", u, problem.rectangle(), !state_->reads_guess);
  };
  const ColumnReport result = state_->steps({f, u, largest, require_finite});
  return {result.reason, result.iterations, result.residual, {result}};
}

#define TWILL_INSTANTIATE(T)         \
  template class HelmholtzSolver<T>; \
  template void detail::stencil::check_solver<T>(const Helmholtz<T>&, const HelmholtzOptions&, int);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
