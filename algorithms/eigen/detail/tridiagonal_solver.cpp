#include <optional>
#include <twill/algorithms/eigen/detail/bisection.hpp>
#include <twill/algorithms/eigen/detail/deliver.hpp>
#include <twill/algorithms/eigen/detail/divide_and_conquer.hpp>
#include <twill/algorithms/eigen/detail/inverse_iteration.hpp>
#include <twill/algorithms/eigen/detail/tridiagonal_solver.hpp>
#include <twill/algorithms/eigen/detail/vector_check.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/lapack.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::eigen {
namespace {

/// Nothing if LAPACK gives up on any rank.
std::optional<DistributedView<double>> mrrr_slices(const TridiagonalProblem& problem) {
  const Tridiagonal& matrix = problem.matrix;
  const Index share = problem.my_share(problem.count);
  const Mirrored<double> slice(problem.workspace, matrix.n * share);
  const bool solved = lapack_mrrr(matrix.n, matrix.diagonal.host(), matrix.off_diagonal.host() + 1,
                                  problem.first + problem.my_start(problem.count), share, slice.host());
  if (all_reduce_value(problem.ranks, solved ? 1 : 0, Reduction::min) == 0) return std::nullopt;
  slice.upload();
  return DistributedView<double>{problem.in_slices(problem.count),
                                 {LocalMatrix<double>(slice.device(), matrix.n, share), {}, slice.device_lease()}};
}

/// The values come from bisection with MRRR too, since dstemr's may be out of order where two slices meet.
template <class T>
bool solve_in_slices(const TridiagonalProblem& problem, TridiagonalSolver solver, double* values,
                     const DistributedView<T>* vectors) {
  const Mirrored<double> found = bisect(problem);
  std::copy_n(found.host(), problem.count, values);
  if (vectors == nullptr) return true;
  const std::optional<DistributedView<double>> candidates =
      solver == TridiagonalSolver::mrrr ? mrrr_slices(problem) : inverse_iteration(problem, found);
  if (!candidates || !vectors_are_accurate(problem, values, *candidates)) return false;
  deliver(problem, *candidates, *vectors);
  return true;
}

}  // namespace

TridiagonalSolver resolve(TridiagonalSolver asked, Index n, Index count, bool wants_vectors) {
  if (asked != TridiagonalSolver::automatic) return asked;
  return !wants_vectors || (n >= 200 && count <= n / 8) ? TridiagonalSolver::bisection : TridiagonalSolver::divide;
}

template <class T>
TridiagonalSolver solve_tridiagonal(const TridiagonalProblem& problem, TridiagonalSolver solver, double* values,
                                    const DistributedView<T>* vectors) {
  if (solver != TridiagonalSolver::divide && solve_in_slices(problem, solver, values, vectors)) return solver;
  divide_and_conquer(problem, values, vectors);
  return TridiagonalSolver::divide;
}

#define TWILL_INSTANTIATE(T)                                                                             \
  template TridiagonalSolver solve_tridiagonal<T>(const TridiagonalProblem&, TridiagonalSolver, double*, \
                                                  const DistributedView<T>*);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
