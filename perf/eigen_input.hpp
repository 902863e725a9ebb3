#pragma once

#include <functional>
#include <twill/algorithms/eigen/eigh.hpp>
#include <twill/perf/case.hpp>

namespace twill::perf {

enum class SymmetricKind { random, frank };

/// The lowest `count` values or pairs. The peers take a complex or a generalized problem only for all pairs, and not
/// both.
struct EigenTask {
  SymmetricKind kind;
  Index order;
  Index count;
  bool has_vectors = true;
  /// A generalized problem, for which S is factored beforehand.
  bool has_overlap = false;

  Index vectors() const { return has_vectors ? count : 0; }
};

/// A Hermitian matrix that every contender can have in its own layout, and the check of its result.
template <class T>
class EigenInput {
 public:
  /// Collective.
  EigenInput(const Communicator& communicator, const EigenTask& task);

  const Communicator& communicator() const { return communicator_; }
  const EigenTask& task() const { return task_; }
  Index order() const { return task_.order; }
  Index count() const { return task_.count; }

  /// With no contenders yet.
  Problem problem() const;

  /// Collective. Both triangles. S is empty for a standard problem.
  Matrix<T> matrix(const Grid& grid, const MatrixLayout& layout = {}) const;
  Matrix<T> overlap(const Grid& grid, const MatrixLayout& layout = {}) const;

  /// Collective. Spoils the outputs, calls `solve`, and returns the larger of ‖AZ - SZΛ‖/‖A‖ and ‖ZᴴSZ - I‖ in
  /// Frobenius norms. That proves a whole spectrum. Anything less must also match the values that one stage gives for
  /// the whole.
  double error_after(const Eigenvalues<T>& values, const Matrix<T>& vectors, const std::function<void()>& solve) const;

 private:
  Communicator communicator_;
  EigenTask task_;
  Eigenvalues<T> whole_spectrum_;
};

}  // namespace twill::perf
