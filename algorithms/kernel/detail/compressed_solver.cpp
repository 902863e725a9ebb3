#include <algorithm>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/algorithms/kernel/detail/compressed_solver.hpp>
#include <twill/algorithms/kernel/detail/compression.hpp>
#include <twill/algorithms/kernel/detail/products.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/random.hpp>

namespace twill::detail::kernel {
namespace {

/// Up to this size an exact product costs less than the build.
Index exactly_checked() {
  return lowered_for_tests(16384, 400);
}

Index checked_rows() {
  return lowered_for_tests(1024, 128);
}

/// CG gets this share of the tolerance, and the compression the rest.
constexpr double share_for_cg = 0.6;

void sum_up_columns(KernelReport& report, double tolerance) {
  report.reason = StopReason::converged;
  report.iterations = 0;
  report.residual = 0;
  for (ColumnReport& column : report.columns) {
    if (column.residual <= tolerance) {
      column.reason = StopReason::converged;
    } else if (column.reason == StopReason::converged) {
      column.reason = StopReason::stagnation;
    }
    if (report.converged()) report.reason = column.reason;
    report.iterations = std::max(report.iterations, column.iterations);
    if (!std::isnan(report.residual) && !(column.residual <= report.residual)) report.residual = column.residual;
  }
}

}  // namespace

template <class T>
CompressedSolver<T>::CompressedSolver(KernelSystem<T> system, std::optional<SortedSystem<T>> sorted,
                                      const KernelMatrixOptions& matrix, Operator<T> preconditioner,
                                      bool is_preconditioned, KernelSolveOptions options)
    : system_(std::move(system)),
      sorted_(std::move(sorted)),
      matrix_(matrix),
      preconditioner_(std::move(preconditioner)),
      is_preconditioned_(is_preconditioned),
      options_(std::move(options)),
      row_norm_(typical_row_norm(system_)) {}

/// About the largest ‖A⁻¹·v‖ / ‖v‖ of any column.
template <class T>
double CompressedSolver<T>::growth_of(const Vector<const T>& v) const {
  if (!is_preconditioned_) return 1 / system_.ridge;
  const Vector<T> solved(v.distribution(), v.columns());
  preconditioner_.apply(1, v, 0, solved);
  double growth = 0;
  for (Index j = 0; j < v.columns(); ++j)
    growth = std::max<double>(growth, norm(solved.column_window(j)) / norm(v.column_window(j)));
  return growth;
}

/// The true residual gains about tolerance·row_norm·‖w‖, and H stays definite while tolerance·row_norm is well below
/// the least eigenvalue.
template <class T>
double CompressedSolver<T>::first_tolerance(const Vector<const T>& b) const {
  const Vector<T> rough(b.distribution());
  rough.fill(RandomEntries<T>(4));
  return std::min({matrix_.hierarchical.tolerance.value_or(1e-3),
                   0.5 * *options_.tolerance / (growth_of(b) * row_norm_), 0.05 / (growth_of(rough) * row_norm_)});
}

template <class T>
void CompressedSolver<T>::compress_to(double tolerance) {
  tolerance = std::max(least_compression_tolerance<T>, tolerance);
  if (product_ && compression_.tolerance <= 2 * tolerance) return;
  if (options_.set_up_progress) options_.set_up_progress({"compressing the matrix"});
  product_ = nullptr;
  is_nested_ =
      sorted_ && (matrix_.method == KernelMethod::nested || tolerance >= least_nested_tolerance(system_.axes()));
  if (sorted_ && is_nested_) {
    const NestedProduct<T> nested = nested_product(*sorted_, matrix_.hierarchical, tolerance, row_norm_);
    product_ = nested.map;
    compression_ = nested.compression;
    return;
  }
  HierarchicalOptions options = matrix_.hierarchical;
  options.rank = 0;
  const auto flat = std::make_shared<HierarchicalMatrix<T>>(entry_source(system_, row_norm_), options, tolerance);
  product_ = [flat](const LocalMatrix<const T>& x, const LocalMatrix<T>& y) { (*flat)(x, y); };
  compression_ = measure(system_, *flat);
}

template <class T>
Operator<T> CompressedSolver<T>::compressed() const {
  return is_nested_ ? operator_in_place(product_, system_.ridge, rows(), rows())
                    : operator_of(product_, system_.ridge, rows(), rows());
}

template <class T>
Operator<T> CompressedSolver<T>::exact() const {
  return operator_of(fused_product(system_), system_.ridge, rows(), rows());
}

/// An estimate adds the norms of H's residual and of (K − H)·w, so it errs upwards.
template <class T>
void CompressedSolver<T>::take_true_residuals(const Vector<const T>& b, const Vector<const T>& w,
                                              KernelReport& report) const {
  report.residual_is_estimated = system_.size() > exactly_checked();
  for (Index j = 0; j < b.columns(); ++j) {
    const double b_norm = norm(b.column_window(j));
    if (b_norm == 0) continue;
    if (!report.residual_is_estimated) {
      const Vector<T> r = b.column_window(j).clone();
      exact().apply(-1, w.column_window(j), 1, r);
      report.columns[j].residual = norm(r) / b_norm;
      continue;
    }
    // The checks are shared evenly, as a stretch's points are already.
    const Vector<T> shared(is_nested_ ? rows() : Distribution(system_.communicator, system_.size()), 2);
    const LocalMatrix<T> weights = column_range(shared.local(), 0, 1);
    const LocalMatrix<T> product = column_range(shared.local(), 1, 1);
    redistribute(w.column_window(j), shared.column_window(0));
    product_(weights, product);
    const SampledRows<T> sample(system_, checked_rows(), is_nested_ ? RowsOf::points : RowsOf::even_shares);
    const double gap = root_mean_square_gap(sample.of(product), sample.product(weights));
    report.columns[j].residual += gap * std::sqrt(static_cast<double>(system_.size())) / b_norm;
  }
}

template <class T>
void CompressedSolver<T>::solve(const Vector<const T>& b, const Vector<T>& w, KernelReport& report) {
  const double goal = *options_.tolerance;
  report.columns.resize(b.columns());
  const auto iterate = [&](const Operator<T>& a, double tolerance) {
    const SolveReport stage =
        cg(a, preconditioner_, b, w, {tolerance, options_.max_iterations - report.iterations, options_.progress});
    for (Index j = 0; j < b.columns(); ++j) {
      report.columns[j] = {stage.columns[j].reason, report.columns[j].iterations + stage.columns[j].iterations,
                           stage.columns[j].residual};
    }
    return stage.reason;
  };

  for (double tolerance = first_tolerance(b);;) {
    compress_to(tolerance);
    const StopReason reason = iterate(compressed(), share_for_cg * goal);
    take_true_residuals(b, w, report);
    sum_up_columns(report, goal);
    report.method = is_nested_ ? KernelMethod::nested : KernelMethod::hierarchical;
    report.compression = compression_;
    const bool is_too_loose =
        reason == StopReason::converged || reason == StopReason::breakdown || reason == StopReason::divergence;
    if (report.converged() || !is_too_loose) return;
    const bool is_tightest = compression_.tolerance <= 2 * least_compression_tolerance<T>;
    if (is_tightest && matrix_.method != KernelMethod::automatic) return;
    if (!(report.residual < 1)) scale(w.local(), 0);
    if (is_tightest) break;
    tolerance = compression_.tolerance * std::min(0.1, std::max(1e-4, 0.1 * goal / report.residual));
  }

  // The method was left open, so the exact product may finish what no compression can.
  iterate(exact(), goal);
  report.residual_is_estimated = false;
  sum_up_columns(report, goal);
}

template class CompressedSolver<float>;
template class CompressedSolver<double>;

}  // namespace twill::detail::kernel
