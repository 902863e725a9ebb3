#pragma once

#include <twill/algorithms/data/detail/largest_parts.hpp>
#include <twill/algorithms/stencil/helmholtz.hpp>
#include <twill/algorithms/stencil/helmholtz_options.hpp>

// Everything here is collective. The methods check no arguments of their own.
namespace twill::detail::stencil {

inline constexpr int most_sweeps_per_pass = 16;

template <class T>
struct HelmholtzData {
  Vector<const T> f;
  Vector<T> u;
  /// Of f and then of u.
  const LargestParts& largest;
  /// Waits for those, and throws an Error if an entry that counts is not finite. Every method calls it, and leaves u as
  /// it is if that throws.
  std::function<void()> require_finite;
};

/// Improves u, as HelmholtzSolver::solve does.
template <class T>
using HelmholtzSteps = std::function<ColumnReport(const HelmholtzData<T>&)>;

template <class T>
HelmholtzSteps<T> jacobi_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options);

template <class T>
HelmholtzSteps<T> cg_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options);

template <class T>
HelmholtzSteps<T> direct_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options);

template <class T>
HelmholtzSteps<T> multigrid_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options);

/// Throws what a HelmholtzSolver would, if the caller first allocated `grids_to_come` vectors.
template <class T>
void check_solver(const Helmholtz<T>& problem, const HelmholtzOptions& options, int grids_to_come);

}  // namespace twill::detail::stencil
