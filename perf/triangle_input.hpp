#pragma once

#include <functional>
#include <twill/algorithms/data/matrix.hpp>
#include <twill/algorithms/data/triangle.hpp>
#include <twill/perf/case.hpp>

namespace twill::perf {

enum class TriangleTask {
  /// Of a positive definite A, from either triangle.
  cholesky,
  /// L·X = B, for A's lower triangle and a square B.
  solve
};

/// One contender's matrices. It overwrites `result`, which must first get `start`: A for Cholesky, and otherwise B.
template <class T>
struct TriangleOperands {
  Matrix<T> a;
  Matrix<T> start;
  Matrix<T> result;
};

/// A problem that every contender can have in its own layout, and the check of its result.
template <class T>
class TriangleInput {
 public:
  /// Collective.
  TriangleInput(const Communicator& communicator, TriangleTask task, Index order);

  const Communicator& communicator() const { return communicator_; }
  TriangleTask task() const { return task_; }
  Index order() const { return order_; }

  /// With no contenders yet.
  Problem problem() const;

  /// Collective.
  TriangleOperands<T> operands(const Grid& grid, const MatrixLayout& layout = {}) const;

  /// Collective. The relative gap between the equation's two sides, each times a few random vectors.
  double error_of(const TriangleOperands<T>& operands, Triangle triangle) const;

 private:
  Communicator communicator_;
  TriangleTask task_;
  Index order_;
};

}  // namespace twill::perf
