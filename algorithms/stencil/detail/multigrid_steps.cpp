#include <twill/algorithms/stencil/detail/methods.hpp>
#include <twill/algorithms/stencil/multigrid_solver.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::stencil {

template <class T>
HelmholtzSteps<T> multigrid_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options) {
  const Rectangle& points = problem.rectangle();
  const Mesh mesh(problem.decomposition(),
                  {{points.nx, points.x_min, points.x_max}, {points.ny, points.y_min, points.y_max}});
  MultigridOptions limits{options.tolerance};
  limits.max_iterations = options.max_iterations.value_or(limits.max_iterations);
  limits.progress = options.progress;
  return [solver = MultigridSolver<T>(Elliptic<T>(mesh, problem.alpha()), limits)](const HelmholtzData<T>& data) {
    data.require_finite();
    return solver.solve(data.f, data.u).columns.front();
  };
}

#define TWILL_INSTANTIATE(T) \
  template HelmholtzSteps<T> multigrid_steps<T>(const Helmholtz<T>&, const HelmholtzOptions&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
