#pragma once

#include <twill/algorithms/data/vector.hpp>
#include <twill/comm/decomposition.hpp>

namespace twill {

enum class Boundary {
  /// u is given there.
  dirichlet,
  /// The flux through it is zero, or what Mesh::add_flux adds.
  neumann,
  /// The axis closes on itself. Both of its ends must say so.
  periodic
};

/// "dirichlet", "neumann" or "periodic".
const char* name(Boundary boundary);

enum class AxisEnd { lower, upper };

/// Evenly spaced points from `min` to `max`, both included. A periodic axis leaves out `max`, which is `min` again.
struct MeshAxis {
  Index points = 0;
  double min = -1;
  double max = 1;
  Boundary lower = Boundary::dirichlet;
  Boundary upper = lower;

  KOKKOS_INLINE_FUNCTION bool is_periodic() const { return lower == Boundary::periodic; }
  KOKKOS_INLINE_FUNCTION Index intervals() const { return is_periodic() ? points : points - 1; }
  KOKKOS_INLINE_FUNCTION double spacing() const { return (max - min) / static_cast<double>(intervals()); }
  KOKKOS_INLINE_FUNCTION double coordinate(Index i) const {
    return i == intervals() ? max : min + static_cast<double>(i) * spacing();
  }
  KOKKOS_INLINE_FUNCTION bool is_dirichlet(Index i) const {
    return (i == 0 && lower == Boundary::dirichlet) || (i == points - 1 && upper == Boundary::dirichlet);
  }
};

namespace detail::stencil {

struct MeshState;

/// A mesh of two axes has a third of one point, at 0.
struct MeshPoints {
  MeshAxis axes[3];

  KOKKOS_INLINE_FUNCTION Index index(Index row, int axis) const {
    return axis == 2 ? row % axes[2].points
                     : (axis == 1 ? row / axes[2].points % axes[1].points : row / axes[2].points / axes[1].points);
  }

  KOKKOS_INLINE_FUNCTION bool is_dirichlet(Index row) const {
    return axes[0].is_dirichlet(index(row, 0)) || axes[1].is_dirichlet(index(row, 1)) ||
           axes[2].is_dirichlet(index(row, 2));
  }

  template <class Function>
  KOKKOS_INLINE_FUNCTION double value(const Function& function, Index row) const {
    return function(axes[0].coordinate(index(row, 0)), axes[1].coordinate(index(row, 1)),
                    axes[2].coordinate(index(row, 2)));
  }
};

template <class Inside, class OnDirichlet>
struct ValueOnMesh {
  MeshPoints points;
  Inside inside;
  OnDirichlet boundary;

  KOKKOS_INLINE_FUNCTION double operator()(Index row, Index /*column*/) const {
    return points.is_dirichlet(row) ? points.value(boundary, row) : points.value(inside, row);
  }
};

template <class T, class Flux>
struct AddFlux {
  MeshPoints points;
  IndexMap rows;
  int axis;
  Index side;
  double factor;
  Flux flux;
  T* f;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index row = rows.to_global(i);
    if (points.index(row, axis) == side) f[i] += static_cast<T>(factor * points.value(flux, row));
  }
};

}  // namespace detail::stencil

/// A rectangle or box of points, cut into one block for each rank. Point (i, j, k) is row (i·n₁ + j)·n₂ + k of a
/// Vector, where axis a has nₐ points. It cannot change, and copies share it.
class Mesh {
 public:
  /// Collective. Two or three axes, of at least 3 points each. `grid` is as for a DomainDecomposition.
  Mesh(const Communicator& communicator, const std::vector<MeshAxis>& axes, const std::vector<int>& grid = {});

  /// Collective. On the caller's blocks, which form a grid that the ranks fill in C order.
  Mesh(const DomainDecomposition& blocks, const std::vector<MeshAxis>& axes);

  const std::vector<MeshAxis>& axes() const;
  const DomainDecomposition& decomposition() const;
  const Distribution& distribution() const;

  /// Local. Sets each point on a Dirichlet side to boundary(x, y, z), and the others to inside(x, y, z). These run on
  /// the device, and z is 0 in two dimensions.
  template <class T, class Inside, class OnDirichlet>
  void fill(const Vector<T>& vector, const Inside& inside, const OnDirichlet& boundary) const {
    vector.fill(detail::stencil::ValueOnMesh<Inside, OnDirichlet>{points_of("Mesh::fill", vector.distribution()),
                                                                  inside, boundary});
  }

  template <class T, class Everywhere>
  void fill(const Vector<T>& vector, const Everywhere& everywhere) const {
    fill(vector, everywhere, everywhere);
  }

  /// Local. Changes a right-hand side so that k·∂u/∂n, with n pointing out, is flux(x, y, z) on one Neumann side.
  template <class T, class Flux>
  void add_flux(const Vector<T>& f, int axis, AxisEnd end, const Flux& flux) const {
    const MeshAxis& across = neumann_axis(axis, end, f.columns());
    for_each_index("twill::stencil::add_flux", distribution().local_size(),
                   detail::stencil::AddFlux<T, Flux>{
                       points_of("Mesh::add_flux", f.distribution()), distribution().index_map(), axis,
                       end == AxisEnd::lower ? 0 : across.points - 1, -2 / across.spacing(), flux, f.local().data()});
  }

 private:
  friend struct detail::stencil::MeshState;

  /// These throw an Error if their arguments do not suit the mesh.
  detail::stencil::MeshPoints points_of(const char* call, const Distribution& given) const;
  const MeshAxis& neumann_axis(int axis, AxisEnd end, Index columns) const;

  std::shared_ptr<const detail::stencil::MeshState> state_;
};

}  // namespace twill
