#pragma once

#include <twill/algorithms/stencil/mesh.hpp>

namespace twill {

namespace detail::stencil {
template <class T>
struct EllipticState;
}

/// The operator ∇·(k∇u) − αu on a mesh, to second order. Between two points, k is their harmonic mean. Its vectors hold
/// every point, and on a Dirichlet side it is the identity. It is a handle: copies share its buffers.
template <class T>
class Elliptic {
  static_assert(std::is_floating_point_v<T>, "an Elliptic operator works on float or double");

 public:
  using value_type = T;

  /// Collective. With k = 1.
  explicit Elliptic(const Mesh& mesh, double alpha = 0);

  /// Collective. k is one column on the mesh, and is not kept. Throws an Error on every rank, which names the point, if
  /// it is not positive and finite.
  Elliptic(const Mesh& mesh, const Vector<const T>& k, double alpha = 0);

  const Mesh& mesh() const;
  double alpha() const;

  /// Whether α is 0 and no side is Dirichlet, so that it takes constants to zero.
  bool is_singular() const;

  const Distribution& domain() const { return mesh().distribution(); }
  const Distribution& range() const { return domain(); }

  /// Collective, but it checks only locally. y ← scale·A·x + beta·y, where x and y share no entry. With beta = 0, y is
  /// not read.
  void apply(T scale, const Vector<const T>& x, T beta, const Vector<T>& y) const;

 private:
  friend struct detail::stencil::EllipticState<T>;
  std::shared_ptr<const detail::stencil::EllipticState<T>> state_;
};

}  // namespace twill
