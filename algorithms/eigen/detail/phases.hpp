#pragma once

#include <functional>
#include <optional>
#include <twill/algorithms/eigen/detail/bulge_chase.hpp>
#include <twill/algorithms/eigen/detail/cyclic_triangle.hpp>
#include <twill/algorithms/eigen/eigh.hpp>

namespace twill::detail::eigen {

/// Adds what the work takes to `cost`.
void measure_phase(const char* label, PhaseCost& cost, const std::function<void()>& work);

/// The view of a Hermitian matrix that has the given triangle as its upper one.
template <class T>
DistributedView<const T> as_upper(const Matrix<const T>& a, Triangle triangle, const Communicator& ranks) {
  return triangle == Triangle::upper ? view_of(a, ranks) : view_of(a, ranks).adjoint();
}

/// Collective. Throws an Error that names the first entry of the triangle that is NaN or infinite, if there is one.
template <class T>
void require_finite(const char* call, const char* name, const Matrix<const T>& a, Triangle triangle, Workspace& pool);

/// One solve, for arguments that have been checked. Its steps are collective, and errors start with `call`. They are
/// apart because the outputs' size may be known only after the reduction.
template <class T>
class EighPhases {
 public:
  /// `vectors` is how many are expected, and is 0 only for values alone.
  EighPhases(const char* call, const Grid& grid, const EighOptions& options, Index vectors,
             const WorkspacePair& workspace);

  /// Copies the sum of the terms' upper triangles. Returns whether all of it is finite.
  bool load(const std::vector<DistributedView<const T>>& terms);

  /// Returns how many eigenvalues are wanted.
  Index reduce();

  /// `values` are on the host.
  void solve(Real<T>* values, const std::optional<Matrix<T>>& vectors);

  EighReport& report() { return report_; }

 private:
  void reduce_in_two_stages();

  const char* call_;
  Grid grid_;
  EighOptions options_;
  Index expected_vectors_;
  WorkspacePair workspace_;
  EighReport report_;
  std::optional<CyclicTriangle<T>> triangle_;
  /// The triangle has been divided by two to this power.
  int exponent_ = 0;
  BorrowedMatrix<T> taus_;
  std::optional<Tridiagonal> tridiagonal_;
  SweepReflectors<T> sweeps_{};
  Lease sweeps_lease_;
};

}  // namespace twill::detail::eigen
