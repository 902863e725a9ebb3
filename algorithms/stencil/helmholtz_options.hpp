#pragma once

#include <twill/algorithms/krylov/solve_options.hpp>
#include <twill/comm/session.hpp>

namespace twill {

enum class HelmholtzMethod {
  /// Fast sine transforms, for any α that leaves the operator regular.
  direct,
  /// These two need a definite operator, which α ≥ 0 gives.
  cg,
  jacobi,
  /// A MultigridSolver with its default acceleration.
  multigrid
};

/// "direct", "cg", "jacobi" or "multigrid".
const char* name(HelmholtzMethod method);

/// How Jacobi's halo exchange and its threads share the time.
enum class Threading {
  /// The exchange runs between the kernels.
  masteronly,
  /// The calling thread begins it, sweeps the interior, polling now and then, and finishes it.
  funneled,
  /// A second thread drives MPI while the interior is swept.
  serialized,
  /// Each neighbour has such a thread.
  multiple
};

/// "masteronly", "funneled", "serialized" or "multiple".
const char* name(Threading threading);

/// What a style needs of MPI.
ThreadLevel thread_level_for(Threading threading);

struct HelmholtzOptions {
  HelmholtzMethod method = HelmholtzMethod::direct;
  /// For the residual that the method reports. Without one, CG and multigrid take the root of the precision's epsilon,
  /// and Jacobi does all of its sweeps.
  std::optional<double> tolerance = std::nullopt;
  /// Iterations or sweeps. By default it is 1000 for multigrid and for Jacobi without a tolerance, and else unlimited.
  std::optional<Index> max_iterations = std::nullopt;
  /// Jacobi's relaxation, above 0 and at most 1.
  double omega = 1;
  Threading threading = Threading::masteronly;
  /// Jacobi's sweeps for each exchange and pass over memory, up to 16. 0 chooses.
  int sweeps_per_pass = 0;
  /// Called after each iteration and each of Jacobi's passes, on the ranks that set it.
  std::function<void(const SolveProgress&)> progress = {};
};

}  // namespace twill
