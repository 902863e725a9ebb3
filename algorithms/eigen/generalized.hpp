#pragma once

#include <twill/algorithms/eigen/eigh.hpp>

// A·z = λ·S·z, for a Hermitian A and a positive definite S of one order, such as a Hamiltonian and its overlap matrix.
// Both are given by the triangle that the options name, in any layouts on grids of the same processes, and are only
// read. Beyond eigh's errors, every rank gets one that gives S's condition if that exceeds 1/(100·ε), unless
// `overlap_threshold` leaves out the directions that cause it.
namespace twill {
namespace detail::eigen {

template <class T>
struct GeneralizedState;

template <class T>
Eigenpairs<T> new_eigenpairs(const Matrix<const T>& a, const Matrix<const T>& s, const EighOptions& options);

template <class T>
Eigenvalues<T> new_eigenvalues(const Matrix<const T>& a, const Matrix<const T>& s, const EighOptions& options);

}  // namespace detail::eigen

/// Collective. The vectors have Zᴴ·S·Z = I, and lie as those of eigh(a) do.
template <class T, class S>
[[nodiscard]] Eigenpairs<std::remove_const_t<T>> eigh(const Matrix<T>& a, const Matrix<S>& s,
                                                      const EighOptions& options = {}) {
  return detail::eigen::new_eigenpairs<std::remove_const_t<T>>(a, s, options);
}

/// Collective. The values alone.
template <class T, class S>
[[nodiscard]] Eigenvalues<T> eigvalsh(const Matrix<T>& a, const Matrix<S>& s, const EighOptions& options = {}) {
  return detail::eigen::new_eigenvalues<std::remove_const_t<T>>(a, s, options);
}

/// Keeps S's factor and the workspace, for many A with one S, as in a self-consistent loop.
template <class T>
class GeneralizedEighPlan {
 public:
  /// Collective. Factors S, which it needs no longer.
  explicit GeneralizedEighPlan(const Matrix<const T>& s, const EighOptions& options = {});
  ~GeneralizedEighPlan();

  GeneralizedEighPlan(GeneralizedEighPlan&&) noexcept;
  GeneralizedEighPlan& operator=(GeneralizedEighPlan&&) noexcept;

  /// How many pairs there are: the order, less the directions that were left out.
  Index dimension() const;

  /// As EighPlan's, for an A on S's grid. With an overlap_threshold and no count, the outputs may have room to spare.
  EighReport apply(const Matrix<const T>& a, const Eigenvalues<T>& values, const Matrix<T>& vectors);
  EighReport apply(const Matrix<const T>& a, const Eigenvalues<T>& values);

  /// The backend's memory that this rank holds, once apply has run. The multiplies' panels are the shared workspace's.
  std::size_t workspace_bytes() const;

 private:
  std::unique_ptr<detail::eigen::GeneralizedState<T>> state_;
};

template <class T>
GeneralizedEighPlan(const Matrix<T>&, const EighOptions& = {}) -> GeneralizedEighPlan<std::remove_const_t<T>>;

}  // namespace twill
