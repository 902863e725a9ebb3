#pragma once

#include <twill/algorithms/kernel/kernel_matrix.hpp>

namespace twill {

namespace detail::kernel {
template <class T>
struct KernelSolverState;
}

/// Solves (K + ridge·I)·w = b. It is a handle, and keeps its factor or preconditioner for repeated use.
template <class T>
class KernelSolver {
 public:
  /// Collective. The matrix is that of one set of points.
  explicit KernelSolver(const KernelMatrix<T>& matrix, const KernelSolveOptions& options = {});

  /// Collective. b is finite, and lies on the matrix's range. w is not read.
  [[nodiscard]] KernelReport solve(const Vector<const T>& b, const Vector<T>& w) const;

  /// Its approximation of the inverse, for use with `cg`. For the low-rank and dense methods this is the direct solve,
  /// unchecked.
  Operator<T> preconditioner() const;

 private:
  std::shared_ptr<const detail::kernel::KernelSolverState<T>> state_;
};

/// Collective. One solve.
template <class T>
[[nodiscard]] KernelReport solve(const KernelMatrix<T>& matrix, const detail::NotDeduced<Vector<const T>>& b,
                                 const Vector<T>& w, const KernelSolveOptions& options = {}) {
  return KernelSolver<T>(matrix, options).solve(b, w);
}

}  // namespace twill
