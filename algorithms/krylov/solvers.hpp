#pragma once

#include <twill/algorithms/data/operator.hpp>
#include <twill/algorithms/krylov/solve_options.hpp>

// Krylov solvers of A·x = b. Every call is collective. x holds the initial guess, and each column is solved on its own,
// though all share the products and the reductions. A preconditioner approximates the inverse of A. Its domain and
// range, A's, and the vectors all have one Distribution.
namespace twill {

/// Conjugate gradients, for a Hermitian operator and preconditioner that are positive or negative definite.
template <class T>
[[nodiscard]] SolveReport cg(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Vector<const T>>& b,
                             const Vector<T>& x, const SolveOptions& options = {});

template <class T>
[[nodiscard]] SolveReport cg(const detail::NotDeduced<Operator<T>>& a,
                             const detail::NotDeduced<Operator<T>>& preconditioner,
                             const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x,
                             const SolveOptions& options = {});

/// BiCGSTAB, for any square operator. It preconditions from the right.
template <class T>
[[nodiscard]] SolveReport bicgstab(const detail::NotDeduced<Operator<T>>& a,
                                   const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x,
                                   const SolveOptions& options = {});

template <class T>
[[nodiscard]] SolveReport bicgstab(const detail::NotDeduced<Operator<T>>& a,
                                   const detail::NotDeduced<Operator<T>>& preconditioner,
                                   const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x,
                                   const SolveOptions& options = {});

/// Restarted GMRES, for any square operator. Its residual never grows. It preconditions from the right.
template <class T>
[[nodiscard]] SolveReport gmres(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Vector<const T>>& b,
                                const Vector<T>& x, const SolveOptions& options = {});

template <class T>
[[nodiscard]] SolveReport gmres(const detail::NotDeduced<Operator<T>>& a,
                                const detail::NotDeduced<Operator<T>>& preconditioner,
                                const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x,
                                const SolveOptions& options = {});

/// Flexible GMRES, for a preconditioner that differs from one use to the next, as an inner iteration does.
template <class T>
[[nodiscard]] SolveReport fgmres(const detail::NotDeduced<Operator<T>>& a,
                                 const detail::NotDeduced<Operator<T>>& preconditioner,
                                 const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x,
                                 const SolveOptions& options = {});

}  // namespace twill
