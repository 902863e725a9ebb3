#pragma once

#include <twill/algorithms/stencil/helmholtz_solver.hpp>
#include <twill/perf/case.hpp>

namespace twill::perf {

/// A problem whose solution is one sine wave. A sweep only scales its error, so the iterate and the residual after any
/// number of sweeps have a closed form.
template <class T>
class JacobiInput {
 public:
  static constexpr double alpha = 0.0543;
  static constexpr double omega = 0.9;

  JacobiInput(Communicator communicator, Index n, const StudyOptions& options);

  const Communicator& communicator() const { return communicator_; }
  const Rectangle& rectangle() const { return rectangle_; }
  Index sweeps() const { return sweeps_; }

  /// With no contenders yet.
  Problem problem() const;

  /// Collective. f, on any layout of the points.
  Vector<T> source(const Distribution& layout) const;

  /// Collective. Clears u, calls `sweep_all`, which returns the residual, and compares both with the closed form.
  double error_after(const Vector<T>& u, const std::function<double()>& sweep_all) const;

  /// Collective, as its functions are.
  Contender twill_jacobi(const std::string& application, Threading threading) const;

 private:
  Communicator communicator_;
  Rectangle rectangle_;
  Index sweeps_;
  /// The wave along x, and then along y.
  Kokkos::View<const double*, MemorySpace> waves_;
  /// Of α − Δ, and the same over the stencil's centre.
  double eigenvalue_;
  double relative_eigenvalue_;
};

}  // namespace twill::perf
