#pragma once

#include <twill/perf/eigen_input.hpp>

// The contenders that the eigenproblem cases share.
namespace twill::perf {

/// A plan, since the peers get their workspace beforehand too. Its details are the phases of the median run.
template <class T>
Contender twill_eigh(const std::string& application, const EigenInput<T>& input, const Matrix<T>& a,
                     EighOptions options);

/// Twill's default, its other reduction and tridiagonal solvers, and the peers.
template <class T>
Problem every_solver_and_peer(const EigenInput<T>& input);

}  // namespace twill::perf
