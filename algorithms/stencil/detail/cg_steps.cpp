#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/algorithms/stencil/detail/interior_system.hpp>
#include <twill/algorithms/stencil/detail/methods.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::stencil {

template <class T>
HelmholtzSteps<T> cg_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options) {
  const SolveOptions limits{options.tolerance, options.max_iterations.value_or(largest_size), options.progress};
  return [system = InteriorSystem<T>{problem}, limits](const HelmholtzData<T>& data) {
    data.require_finite();
    system.take(data.f, data.u);
    const SolveReport report = cg(system.a, system.b, system.x, limits);
    system.give_solution(data.u);
    return report.columns.front();
  };
}

#define TWILL_INSTANTIATE(T) template HelmholtzSteps<T> cg_steps<T>(const Helmholtz<T>&, const HelmholtzOptions&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
