#pragma once

#include <twill/algorithms/stencil/detail/elliptic_state.hpp>

namespace twill::detail::stencil {

/// Multigrid for an Elliptic operator, in whichever precision its hierarchy has. Everything is collective, and the
/// arrays are those of Vectors on the mesh. For α < 0 the hierarchy is that of |α|.
template <class T>
class Correction {
 public:
  virtual ~Correction() = default;

  /// Starts from r, which is `scale` times the residual of u, is 0 on the Dirichlet sides, and has this norm.
  virtual void start(T* u, T* r, double scale, double norm) = 0;

  /// One cycle, or if it is accelerated one step of CG, which updates u and r. It waits once, for the norm of r. There
  /// is none if CG breaks down, and then u is as it was.
  virtual std::optional<double> step() = 0;

  /// y ← alpha·M·x + beta·y, where M is one cycle, and the identity on the Dirichlet sides. `largest` lies on the
  /// device, and is the size of x's largest entry.
  virtual void precondition(double alpha, const T* x, const double* largest, double beta, T* y) = 0;
};

/// Throws an Error on every rank if there is no room for it and for `vectors` more.
template <class T>
std::unique_ptr<Correction<T>> multigrid_correction(const Elliptic<T>& problem, bool is_accelerated, Index vectors);

}  // namespace twill::detail::stencil
