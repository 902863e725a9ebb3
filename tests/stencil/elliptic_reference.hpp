#pragma once

#include <twill/algorithms/stencil/multigrid_solver.hpp>
#include <twill/tests/stencil/reference.hpp>

namespace twill::test {

/// ∇·(k∇u) − αu by the textbook's differences, with a mirrored point beyond a Neumann side. In double and on one rank.
struct SerialElliptic {
  std::vector<MeshAxis> axes;
  double alpha = 0;
  /// Empty for 1.
  PointValues k = {};

  Index size() const { return stride(0) * axes[0].points; }
  Index stride(std::size_t axis) const { return axis + 1 < axes.size() ? axes[axis + 1].points * stride(axis + 1) : 1; }
  Index index(Index row, std::size_t axis) const { return row / stride(axis) % axes[axis].points; }

  bool is_held(Index row) const {
    for (std::size_t a = 0; a < axes.size(); ++a) {
      const Index i = index(row, a);
      if ((i == 0 && axes[a].lower == Boundary::dirichlet) ||
          (i == axes[a].points - 1 && axes[a].upper == Boundary::dirichlet))
        return true;
    }
    return false;
  }

  PointValues times(const PointValues& u) const {
    PointValues product = u;
    for (Index row = 0; row < size(); ++row) {
      if (is_held(row)) continue;
      product[row] *= -alpha;
      for (std::size_t a = 0; a < axes.size(); ++a) {
        const Index n = axes[a].points;
        const bool wraps = axes[a].lower == Boundary::periodic;
        const double h = (axes[a].max - axes[a].min) / static_cast<double>(wraps ? n : n - 1);
        const Index i = index(row, a);
        for (const Index step : {-1, 1}) {
          const Index next = wraps ? (i + step + n) % n : i + step < 0 || i + step == n ? i - step : i + step;
          const Index other = row + (next - i) * stride(a);
          product[row] += (k.empty() ? 1 : 2 * k[row] * k[other] / (k[row] + k[other])) * (u[other] - u[row]) / (h * h);
        }
      }
    }
    return product;
  }

  /// Values that T holds exactly, from low to high.
  template <class T = double>
  PointValues random(std::uint64_t seed, T low = -1, T high = 1) const {
    PointValues values;
    for (Index row = 0; row < size(); ++row)
      values.push_back(low + (high - low) * (RandomEntries<T>(seed)(row, 0) + 1) / 2);
    return values;
  }
};

template <class T = double>
Vector<T> on_mesh(const Mesh& mesh, const PointValues& values) {
  return vector_of<T>(mesh.distribution(), 1, entries_of(values));
}

template <class T = double>
Elliptic<T> operator_of(const SerialElliptic& serial, const Communicator& ranks = world(),
                        const std::vector<int>& grid = {}) {
  const Mesh mesh(ranks, serial.axes, grid);
  return serial.k.empty() ? Elliptic<T>(mesh, serial.alpha)
                          : Elliptic<T>(mesh, on_mesh<T>(mesh, serial.k), serial.alpha);
}

inline constexpr Boundary dirichlet = Boundary::dirichlet;
inline constexpr Boundary neumann = Boundary::neumann;
inline constexpr Boundary periodic = Boundary::periodic;

}  // namespace twill::test
