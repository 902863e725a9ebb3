#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/kernel/detail/compressed_solver.hpp>
#include <twill/algorithms/kernel/detail/matrix_state.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/dense_inverse.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/low_rank_inverse.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/sparse_inverse.hpp>
#include <twill/algorithms/kernel/detail/repeated_points.hpp>
#include <twill/algorithms/kernel/detail/solve_plan.hpp>
#include <twill/algorithms/kernel/kernel_solver.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>

namespace twill {
namespace detail::kernel {

template <class T>
struct KernelSolverState {
  KernelMatrix<T> matrix;
  SolveOptions options;
  /// What was chosen, with no solve in it.
  KernelReport blank;
  Operator<T> preconditioner;
  /// For the hierarchical and nested methods.
  std::shared_ptr<CompressedSolver<T>> compressed = nullptr;
  /// The nested method iterates in this order, so that only boundaries travel.
  std::optional<Stretch<T>> order = std::nullopt;
};

namespace {

constexpr int most_neighbours = 1000;

template <class T>
void agree_on_solver(const KernelSystem<T>& system, const KernelSolveOptions& options) {
  const char* call = "KernelSolver";
  agree_to_compute(
      system.communicator, call,
      {{"the tolerance (-1 for none)", options.tolerance.value_or(-1)},
       {"max_iterations", options.max_iterations},
       {"the preconditioner", static_cast<int>(options.preconditioner)},
       {"the rank", options.rank},
       {"the neighbours", options.neighbours}},
      [&] {
        if (!system.is_symmetric) throw Error(text(call, ": needs the matrix of one set of points, not of two"));
        check_stopping(call, options.tolerance, options.max_iterations);
        if (options.rank < 0) throw Error(text(call, ": the rank must be 0 or more, and is ", options.rank));
        if (options.neighbours < 1 || options.neighbours > most_neighbours) {
          throw Error(text(call, ": the neighbours must number 1 to ", most_neighbours, ", not ", options.neighbours));
        }
      });
}

template <class T>
void require_room_for(const KernelSystem<T>& system, const SolvePlan& plan, int neighbours) {
  if (plan.preconditioner == KernelPreconditioner::none) return;
  const bool is_sparse = plan.preconditioner == KernelPreconditioner::sparse_inverse;
  const double bytes =
      is_sparse ? sparse_inverse_bytes(system, neighbours) : low_rank_bytes(system, plan.limits.most_columns);
  if (bytes <= unchecked_bytes) return;
  require_memory(system.communicator,
                 is_sparse ? text("a sparse inverse factor with ", neighbours, " neighbours")
                           : text("a factor of rank ", plan.limits.most_columns),
                 bytes);
}

/// For vectors that lie as the system's points do. `sorted` is its stretch, if they are in that order already.
template <class T>
Operator<T> preconditioner_for(const KernelSystem<T>& system, const Stretch<T>* sorted, const SolvePlan& plan,
                               const KernelSolveOptions& options, KernelReport& blank) {
  const Distribution& rows = system.sources.rows();
  if (plan.preconditioner == KernelPreconditioner::none) {
    const auto copy = [](const LocalMatrix<const T>& r, const LocalMatrix<T>& z) { copy_block(whole(z), whole(r)); };
    return operator_in_place<T>(copy, 0, rows, rows);
  }
  const auto tell = [&](std::optional<double> share) {
    if (options.set_up_progress) options.set_up_progress({"building the preconditioner", share});
  };
  tell(std::nullopt);
  if (plan.preconditioner == KernelPreconditioner::pivoted_cholesky) {
    const PartialCholesky<T> cholesky = pivoted_cholesky(system, plan.limits);
    blank.rank = cholesky.rank();
    return operator_of(low_rank_inverse(system, cholesky), 0, rows, rows);
  }
  const Stretch<T> stretch = sorted != nullptr ? *sorted : stretch_of(system.sources, system.entries.length_scales());
  const RowMap<T> inverse = sparse_inverse(system, stretch, options.neighbours, tell);
  return operator_in_place(sorted != nullptr ? inverse : in_given_order(inverse, stretch, stretch), 0, rows, rows);
}

/// The same operator for vectors in the order in which the stretch's points were given.
template <class T>
Operator<T> unsorted(const Operator<T>& sorted, const Stretch<T>& stretch, const Distribution& rows) {
  const RowMap<T> map = [sorted](const LocalMatrix<const T>& x, const LocalMatrix<T>& y) {
    sorted.apply(1, Vector<const T>::wrap(sorted.domain(), x), 0, Vector<T>::wrap(sorted.range(), y));
  };
  return operator_in_place(in_given_order(map, stretch, stretch), 0, rows, rows);
}

template <class T>
KernelSolverState<T> solver_for(const KernelMatrix<T>& matrix, const KernelSolveOptions& options) {
  const Region region("twill::kernel::set_up");
  const KernelMatrixState<T>& state = KernelMatrixState<T>::of(matrix);
  const KernelSystem<T>& system = state.system;
  agree_on_solver(system, options);
  const double tolerance = options.tolerance.value_or(std::sqrt(std::numeric_limits<T>::epsilon()));
  if (options.set_up_progress) options.set_up_progress({"choosing a method"});
  SolvePlan plan{};
  abort_on_error(system.communicator, [&] { plan = plan_solve(state, options, tolerance); });
  require_room_for(system, plan, options.neighbours);

  KernelReport blank;
  blank.method = plan.method;
  blank.preconditioner = plan.preconditioner;
  const SolveOptions iteration{tolerance, options.max_iterations, options.progress};
  if (plan.method == KernelMethod::dense) {
    if (options.set_up_progress) options.set_up_progress({"factoring the matrix"});
    const DenseFactor<T> factor = dense_factor(system);
    blank.log_determinant = factor.log_determinant;
    return {matrix, iteration, blank, operator_of(dense_inverse(system, factor), 0, matrix.domain(), matrix.domain())};
  }
  std::optional<SortedSystem<T>> sorted;
  std::optional<Operator<T>> inverse;
  abort_on_error(system.communicator, [&] {
    if (plan.method == KernelMethod::nested) sorted = sorted_along_curve(system);
    inverse =
        preconditioner_for(sorted ? sorted->system : system, sorted ? &sorted->sources : nullptr, plan, options, blank);
  });
  KernelSolverState<T> solver{matrix, iteration, blank,
                              sorted ? unsorted(inverse.value(), sorted->sources, matrix.domain()) : inverse.value()};
  if (sorted) solver.order = sorted->sources;
  if (sorted || plan.method == KernelMethod::hierarchical) {
    KernelSolveOptions settled = options;
    settled.tolerance = tolerance;
    solver.compressed =
        std::make_shared<CompressedSolver<T>>(sorted ? sorted->system : system, sorted, state.options, inverse.value(),
                                              plan.preconditioner != KernelPreconditioner::none, settled);
  }
  return solver;
}

}  // namespace
}  // namespace detail::kernel

const char* name(KernelPreconditioner preconditioner) {
  switch (preconditioner) {
    case KernelPreconditioner::none:
      return "none";
    case KernelPreconditioner::pivoted_cholesky:
      return "pivoted-cholesky";
    case KernelPreconditioner::sparse_inverse:
      return "sparse-inverse";
    case KernelPreconditioner::automatic:
      break;
  }
  return "auto";
}

template <class T>
KernelSolver<T>::KernelSolver(const KernelMatrix<T>& matrix, const KernelSolveOptions& options)
    : state_(std::make_shared<detail::kernel::KernelSolverState<T>>(detail::kernel::solver_for(matrix, options))) {}

template <class T>
KernelReport KernelSolver<T>::solve(const Vector<const T>& b, const Vector<T>& w) const {
  const char* call = "solve";
  const detail::Region region("twill::kernel::solve");
  const KernelMatrix<T>& matrix = state_->matrix;
  const detail::kernel::KernelSystem<T>& system = detail::kernel::KernelMatrixState<T>::of(matrix).system;
  detail::agree_to_compute(system.communicator, call, {{"the column count", b.columns()}}, [&] {
    detail::check_distribution(call, "b", b.distribution(), "the matrix's range", matrix.range());
    detail::check_distribution(call, "w", w.distribution(), "the matrix's domain", matrix.domain());
    detail::check_columns(call, "w", w.columns(), "b", b.columns());
    detail::check_apart(call, "b", b, "w", w);
  });
  detail::require_finite(call, "b", system.communicator, b.local());
  detail::kernel::check_repeated_points(call, system, b, *state_->options.tolerance);

  KernelReport report = state_->blank;
  // CG checks a direct solution with one product, and refines it if it must.
  const bool is_direct = report.method == KernelMethod::low_rank || report.method == KernelMethod::dense;
  state_->preconditioner.apply(is_direct ? 1 : 0, b, 0, w);
  if (state_->order) {
    const detail::Stretch<T>& order = *state_->order;
    const Vector<T> sorted_b(order.points.rows(), b.columns());
    const Vector<T> sorted_w(order.points.rows(), b.columns());
    order.sort(b.local(), sorted_b.local());
    state_->compressed->solve(sorted_b, sorted_w, report);
    order.unsort(sorted_w.local(), w.local());
  } else if (state_->compressed) {
    state_->compressed->solve(b, w, report);
  } else {
    static_cast<SolveReport&>(report) = cg(matrix, state_->preconditioner, b, w, state_->options);
  }
  return report;
}

template <class T>
Operator<T> KernelSolver<T>::preconditioner() const {
  return state_->preconditioner;
}

template class KernelSolver<float>;
template class KernelSolver<double>;

}  // namespace twill
