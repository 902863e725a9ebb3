#pragma once

#include <twill/algorithms/data/vector.hpp>
#include <twill/algorithms/kronecker/factor.hpp>
#include <twill/algorithms/kronecker/kronecker_options.hpp>

namespace twill {

namespace detail::kronecker {
template <class T>
struct KroneckerState;
}

/// The operator A₁ ⊗ A₂ ⊗ …, or a weighted sum of such products, which is never formed. Its vectors are tensors in C
/// order, as for numpy.kron. It is a handle: copies share the factors and the workspace.
template <class T>
class Kronecker {
 public:
  using value_type = T;

  /// Collective. Every rank passes the same factors.
  Kronecker(const Communicator& communicator, const std::vector<KroneckerFactor<T>>& factors,
            const KroneckerOptions& options = {});

  /// Collective. Factors at the same place in different terms have the same size.
  Kronecker(const Communicator& communicator, const std::vector<KroneckerTerm<T>>& terms,
            const KroneckerOptions& options = {});

  const Distribution& domain() const;
  const Distribution& range() const;

  /// What was chosen. Another operator with these options and sizes has the same domain and range.
  const KroneckerOptions& options() const;

  /// Collective, but it checks only locally. y ← alpha·A·x + beta·y, where x and y share no entry. With beta = 0, y is
  /// not read.
  void apply(T alpha, const Vector<const T>& x, T beta, const Vector<T>& y) const;

  /// The backend's memory that this rank keeps for apply, beside the factors.
  std::size_t workspace_bytes() const;

 private:
  friend struct detail::kronecker::KroneckerState<T>;
  std::shared_ptr<detail::kronecker::KroneckerState<T>> state_;
};

/// Collective. Their domain is a's range, and their range is a's domain.
template <class T>
[[nodiscard]] Kronecker<T> transposed(const Kronecker<T>& a);

template <class T>
[[nodiscard]] Kronecker<T> adjoint(const Kronecker<T>& a);

/// Local. The terms of A₁ ⊕ A₂ ⊕ … = A₁ ⊗ I ⊗ … + I ⊗ A₂ ⊗ … + …, for square factors.
template <class T>
[[nodiscard]] std::vector<KroneckerTerm<T>> kronecker_sum(const std::vector<KroneckerFactor<T>>& factors);

}  // namespace twill
