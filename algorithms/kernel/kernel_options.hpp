#pragma once

#include <twill/algorithms/hierarchical/hierarchical_options.hpp>
#include <twill/algorithms/krylov/solve_options.hpp>

namespace twill {

enum class KernelMethod {
  /// Products are stored if entries are costly and fit in memory, and else fused. A solve or a prediction probes the
  /// matrix, and may take any method.
  automatic,
  /// All entries are made once, at the first product, and BLAS multiplies by them.
  stored,
  /// Entries are made anew in every product.
  fused,
  /// A solve factors the matrix to its numerical rank. Products are fused.
  low_rank,
  /// Blocks between far clusters of points are approximated at low rank. It suits few dimensions.
  hierarchical,
  /// Far clusters meet through nested bases (H²), in memory that grows as the points do. It takes 1 to 3 dimensions.
  /// The Laplacian kernel has none, and takes the hierarchical method instead.
  nested,
  /// A solve makes all entries, and factors them by Cholesky. Products are fused.
  dense
};

/// "auto", "stored", "fused", "low-rank", "hierarchical", "nested" or "dense".
const char* name(KernelMethod method);

struct KernelMatrixOptions {
  KernelMethod method = KernelMethod::automatic;
  HierarchicalOptions hierarchical = {};
};

enum class KernelPreconditioner {
  automatic,
  none,
  /// A factor of low rank, from randomly pivoted Cholesky. It suits smooth kernels and long length scales.
  pivoted_cholesky,
  /// A sparse factor of the inverse, from each point's nearest neighbours. It suits rough kernels and short scales.
  sparse_inverse
};

/// "auto", "none", "pivoted-cholesky" or "sparse-inverse".
const char* name(KernelPreconditioner preconditioner);

struct SetUpProgress {
  /// Such as "building the preconditioner".
  const char* activity = "";
  /// The share of it that this rank has done, where that is known.
  std::optional<double> share = std::nullopt;
};

struct KernelSolveOptions {
  /// As in SolveOptions.
  std::optional<double> tolerance = std::nullopt;
  Index max_iterations = 10000;
  /// The low-rank and dense methods have no other than their own factors.
  KernelPreconditioner preconditioner = KernelPreconditioner::automatic;
  /// The most columns of a pivoted Cholesky factor; 0 chooses them.
  Index rank = 0;
  /// For each row of a sparse inverse factor.
  int neighbours = 40;
  std::function<void(const SolveProgress&)> progress = {};
  /// Called during the work that precedes the iterations, on the ranks that set it.
  std::function<void(const SetUpProgress&)> set_up_progress = {};
};

/// Its residuals are those of the exact matrix. A direct solve that needed no refinement has 0 iterations.
struct KernelReport : SolveReport {
  /// What was used, and so never `automatic`.
  KernelMethod method = KernelMethod::fused;
  KernelPreconditioner preconditioner = KernelPreconditioner::none;
  /// The columns of the pivoted Cholesky factor, if there is one.
  Index rank = 0;
  /// Of the hierarchical and nested methods. On many points they estimate the residual from a sample of exact rows.
  std::optional<Compression> compression = std::nullopt;
  bool residual_is_estimated = false;
  /// log det(K + ridge·I), if the dense method has factored just that matrix.
  std::optional<double> log_determinant = std::nullopt;
};

}  // namespace twill
