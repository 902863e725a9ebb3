#pragma once

#include <twill/algorithms/kernel/detail/nested_product.hpp>
#include <twill/algorithms/kernel/detail/sampled_rows.hpp>
#include <twill/algorithms/kernel/kernel_options.hpp>

namespace twill::detail::kernel {

/// CG on a hierarchical or nested matrix, to a residual of the true one. It compresses at the first solve, when it can
/// tell how large the weights will be, and again if the true residual shows that to be too loose.
template <class T>
class CompressedSolver {
 public:
  /// With `sorted` the bases are nested, and the system is that one's. The options have a tolerance. Without a
  /// preconditioner, pass the identity.
  CompressedSolver(KernelSystem<T> system, std::optional<SortedSystem<T>> sorted, const KernelMatrixOptions& matrix,
                   Operator<T> preconditioner, bool is_preconditioned, KernelSolveOptions options);

  /// Collective. The vectors lie as the system's points do, and w holds zeros.
  void solve(const Vector<const T>& b, const Vector<T>& w, KernelReport& report);

 private:
  const Distribution& rows() const { return system_.sources.rows(); }
  double growth_of(const Vector<const T>& v) const;
  double first_tolerance(const Vector<const T>& b) const;
  void compress_to(double tolerance);
  Operator<T> compressed() const;
  Operator<T> exact() const;
  void take_true_residuals(const Vector<const T>& b, const Vector<const T>& w, KernelReport& report) const;

  KernelSystem<T> system_;
  std::optional<SortedSystem<T>> sorted_;
  KernelMatrixOptions matrix_;
  Operator<T> preconditioner_;
  bool is_preconditioned_;
  KernelSolveOptions options_;
  double row_norm_;
  /// An automatic method turns to the flat form at a tolerance that nested bases cannot reach.
  bool is_nested_ = false;
  RowMap<T> product_;
  Compression compression_;
};

}  // namespace twill::detail::kernel
