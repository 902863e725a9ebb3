#pragma once

#include <memory>
#include <twill/algorithms/data/matrix.hpp>
#include <twill/algorithms/eigen/eigh_options.hpp>

// Eigenvalues and eigenvectors of a real symmetric or complex Hermitian matrix, in any layout and on any grid. The
// diagonal's imaginary parts count as 0. Every call is collective, and throws an Error on every rank if the matrix is
// not square, if the triangle that is read holds NaN or infinity, or if an eigenvalue overflows.
namespace twill {

/// In rising order, in host memory, and the same on every rank.
template <class T>
using Eigenvalues = Kokkos::View<Real<T>*, Kokkos::HostSpace>;

template <class T>
struct Eigenpairs {
  Eigenvalues<T> values;
  /// Orthonormal columns, or for a generalized problem with Zᴴ·S·Z = I, in the order of the values.
  Matrix<T> vectors;
  EighReport report;
};

namespace detail::eigen {

struct EighState;

template <class T>
Eigenpairs<T> new_eigenpairs(const Matrix<const T>& a, const EighOptions& options);

template <class T>
Eigenvalues<T> new_eigenvalues(const Matrix<const T>& a, const EighOptions& options);

template <class T>
EighReport eigh_into(const Matrix<const T>& a, const Eigenvalues<T>& values, const Matrix<T>* vectors,
                     const EighOptions& options);

}  // namespace detail::eigen

/// Returns new outputs. The vectors lie on a's grid, with a's block sizes. If only some are asked for, their column
/// block is chosen so that the grid's columns get equal shares.
template <class T>
[[nodiscard]] Eigenpairs<std::remove_const_t<T>> eigh(const Matrix<T>& a, const EighOptions& options = {}) {
  return detail::eigen::new_eigenpairs<std::remove_const_t<T>>(a, options);
}

/// Into the caller's outputs, which have room for just the pairs that are asked for. For an interval they have room for
/// any number: the first `count` of the report are written, and too little room is an Error. `vectors` may have any
/// layout, on any grid of a's processes, and may overwrite a.
template <class T>
EighReport eigh(const detail::NotDeduced<Matrix<const T>>& a, const Eigenvalues<T>& values, const Matrix<T>& vectors,
                const EighOptions& options = {}) {
  return detail::eigen::eigh_into<T>(a, values, &vectors, options);
}

/// The values alone.
template <class T>
[[nodiscard]] Eigenvalues<T> eigvalsh(const Matrix<T>& a, const EighOptions& options = {}) {
  return detail::eigen::new_eigenvalues<std::remove_const_t<T>>(a, options);
}

template <class T>
EighReport eigvalsh(const Matrix<T>& a, const Eigenvalues<T>& values, const EighOptions& options = {}) {
  return detail::eigen::eigh_into<std::remove_const_t<T>>(a, values, nullptr, options);
}

/// An eigensolver that keeps its workspace, for many matrices of one order on one grid.
template <class T>
class EighPlan {
 public:
  /// For pairs, and for values alone. Neither reads an entry.
  EighPlan(const Matrix<const T>& a, const Matrix<T>& vectors, const EighOptions& options = {});
  explicit EighPlan(const Matrix<const T>& a, const EighOptions& options = {});
  ~EighPlan();

  EighPlan(EighPlan&&) noexcept;
  EighPlan& operator=(EighPlan&&) noexcept;

  /// Like eigh and eigvalsh, but the sizes are checked only locally. A repeated call takes no more of the backend's
  /// memory, unless it is the first to fall back.
  EighReport apply(const Matrix<const T>& a, const Eigenvalues<T>& values, const Matrix<T>& vectors);
  EighReport apply(const Matrix<const T>& a, const Eigenvalues<T>& values);

  /// The backend's memory that this rank holds, once apply has run.
  std::size_t workspace_bytes() const;

 private:
  std::unique_ptr<detail::eigen::EighState> state_;
};

template <class T>
EighPlan(const Matrix<T>&, const EighOptions& = {}) -> EighPlan<std::remove_const_t<T>>;

template <class A, class T>
EighPlan(const Matrix<A>&, const Matrix<T>&, const EighOptions& = {}) -> EighPlan<std::remove_const_t<T>>;

}  // namespace twill
