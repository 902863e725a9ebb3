#pragma once

#include <twill/algorithms/stencil/multigrid_solver.hpp>
#include <twill/perf/case.hpp>

namespace twill::perf {

enum class Medium {
  constant,
  /// exp(2·sin 2πx·sin 3πy·cos πz).
  smooth,
  /// 10⁴ inside twenty random balls of radius 0.08, and 1 outside.
  jumps
};

/// k on the unit square or cube.
struct Conductivity {
  static constexpr int balls = 20;
  Medium medium;
  double centres[balls][3] = {};

  Conductivity(Medium kind, int dimensions);

  KOKKOS_INLINE_FUNCTION double operator()(double x, double y, double z) const {
    if (medium == Medium::smooth)
      return std::exp(2 * std::sin(2 * M_PI * x) * std::sin(3 * M_PI * y) * std::cos(M_PI * z));
    for (int ball = 0; medium == Medium::jumps && ball < balls; ++ball) {
      const double* const c = centres[ball];
      if ((x - c[0]) * (x - c[0]) + (y - c[1]) * (y - c[1]) + (z - c[2]) * (z - c[2]) < 0.08 * 0.08) return 1e4;
    }
    return 1;
  }
};

/// ∇·(k∇u) = f on the unit square or cube, with a random f and u = 0 on the boundary.
template <class T>
class EllipticInput {
 public:
  static constexpr double tolerance = std::is_same_v<T, float> ? 1e-2 : 1e-8;

  /// Collective. n points along each axis, in the blocks of Distribution::tensor.
  EllipticInput(const Communicator& ranks, int dimensions, Index n, Medium medium);

  const Communicator& communicator() const { return mesh_.distribution().communicator(); }
  int dimensions() const { return static_cast<int>(mesh_.axes().size()); }
  Index size() const { return mesh_.axes().front().points; }
  const Mesh& mesh() const { return mesh_; }
  const Conductivity& k() const { return k_; }
  /// It is 0 on the boundary.
  const Vector<T>& f() const { return f_; }

  /// Collective. ‖f − A·u‖ / ‖f‖ by a plain loop, with k from its formula.
  double residual(const Vector<T>& u) const;

  /// Twill's one-shot solve, from k's values to u. Its memory counts all that it allocates, and f and u.
  Contender by_multigrid(Acceleration acceleration) const;

 private:
  Mesh mesh_;
  Conductivity k_;
  Vector<T> f_{mesh_.distribution()};
};

}  // namespace twill::perf
