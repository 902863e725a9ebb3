#pragma once

#include <twill/algorithms/stencil/detail/partition.hpp>

// A level's operator is a network of conductances: (A·x)ᵢ = mᵢxᵢ + Σ cᵢⱼ(xᵢ − xⱼ), over the neighbours j along each
// axis. It is symmetric and semidefinite, and in this form takes a constant to zero even in float.
//
// The smoother is two Jacobi sweeps, x ← x + ω·D⁻¹(b − A·x). The eigenvalues of D⁻¹A are at most 2, and those of errors
// that the next level cannot hold are above about 0.4. With 1/ω at the roots of Chebyshev's quadratic on that interval,
// such errors shrink 3.5-fold.
namespace twill::detail::stencil {

inline constexpr double first_relaxation = 1 / (1.2 + 0.8 * M_SQRT1_2);
inline constexpr double second_relaxation = 1 / (1.2 - 0.8 * M_SQRT1_2);

/// Padded arrays. A face joins a point to the next one along its axis. Absent ones are null, and so is a mass of 0.
template <class P>
struct Network {
  PaddedBlock block;
  P* face[3];
  P* mass;
};

/// An array's values around a pack.
template <class P>
struct Around {
  const P* values;
  PaddedBlock block;

  KOKKOS_FORCEINLINE_FUNCTION Pack<P> operator()(int axis, int step) const {
    return Pack<P>::load(values + step * block.stride(axis));
  }
};

template <class P>
struct Level : Network<P> {
  using Values = Pack<P>;

  /// 0 on a Dirichlet side and beyond the mesh, where x therefore stays 0.
  const P* inverse_diagonal;
  P* b;
  /// Takes the smoothed iterate, and then the correction.
  P* iterate;
  /// Takes the residual.
  P* spare;

  /// x(axis, step) gives the pack at `place`, or one beside it.
  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION Values product(Index place, const X& x) const {
    const Values centre = x(2, 0);
    const auto outflow = [&](int axis) TWILL_INLINED {
      const P* const faces = this->face[axis] + place;
      return Values::load(faces) * (centre - x(axis, 1)) +
             Values::load(faces - this->block.stride(axis)) * (centre - x(axis, -1));
    };
    Values sum = outflow(0) + outflow(2);
    if (this->face[1] != nullptr) sum += outflow(1);
    if (this->mass != nullptr) sum += Values::load(this->mass + place) * centre;
    return sum;
  }

  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION Values residual(Index place, const X& x) const {
    return Values::load(b + place) - product(place, x);
  }

  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION Values relaxed(Index place, const X& x, double omega) const {
    return x(2, 0) + Values::load(inverse_diagonal + place) * static_cast<P>(omega) * residual(place, x);
  }

  /// Both sweeps from x = 0. The first needs no neighbour, so the second does it on the way.
  KOKKOS_FORCEINLINE_FUNCTION Values smoothed_from_zero(Index place) const {
    const auto scaled = [&](int axis, int step) TWILL_INLINED {
      return around(inverse_diagonal, place)(axis, step) * around(b, place)(axis, step);
    };
    constexpr auto sum = static_cast<P>(first_relaxation + second_relaxation);
    constexpr auto both = static_cast<P>(first_relaxation * second_relaxation);
    return scaled(2, 0) * sum - Values::load(inverse_diagonal + place) * both * product(place, scaled);
  }

  KOKKOS_FORCEINLINE_FUNCTION Around<P> around(const P* array, Index place) const {
    return {array + place, this->block};
  }
};

/// Each is one pass over memory, and needs both layers of ghosts of what it starts from.
/// From b: two sweeps from zero into `iterate`, and their residual into `spare`.
template <class P>
void smooth_on_way_down(const Level<P>& level);

/// From `iterate`: two sweeps into `spare`.
template <class P>
void smooth_on_way_up(const Level<P>& level);

}  // namespace twill::detail::stencil
