#pragma once

#include <twill/algorithms/data/operator.hpp>
#include <twill/algorithms/stencil/elliptic.hpp>
#include <twill/algorithms/stencil/multigrid_options.hpp>

namespace twill {

namespace detail::stencil {
template <class T>
struct MultigridState;
}

/// Solves ∇·(k∇u) − αu = f by geometric multigrid. It is a handle, and keeps its levels and vectors for the next f.
template <class T>
class MultigridSolver {
 public:
  /// Collective. Throws an Error on every rank if the options do not suit the operator's α, or if there is no room.
  explicit MultigridSolver(const Elliptic<T>& problem, const MultigridOptions& options = {});

  /// Collective. f and u have one column on the mesh, and are finite. u holds the values on the Dirichlet sides, which
  /// it keeps, and elsewhere the initial guess. A singular problem gets the u whose mean over the domain is 0.
  ///
  /// The residual is ‖f − A·u‖ over the unknown points, relative to its value for u = 0 there.
  [[nodiscard]] MultigridReport solve(const Vector<const T>& f, const Vector<T>& u) const;

  /// Local. One V-cycle, which approximates the inverse of the operator, or for α < 0 of that with |α|. It shares the
  /// solver's levels, and is linear only to about three digits.
  Operator<T> preconditioner() const;

 private:
  std::shared_ptr<detail::stencil::MultigridState<T>> state_;
};

/// Collective. One solve.
template <class T>
[[nodiscard]] MultigridReport solve(const Elliptic<T>& problem, const detail::NotDeduced<Vector<const T>>& f,
                                    const Vector<T>& u, const MultigridOptions& options = {}) {
  return MultigridSolver<T>(problem, options).solve(f, u);
}

}  // namespace twill
