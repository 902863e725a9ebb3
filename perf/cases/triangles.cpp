#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/triangular.hpp>
#include <twill/core/local_algebra.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/timing.hpp>

namespace twill::perf {
namespace {

template <class T>
Problem triangle_problem(const TriangleInput<T>& input) {
  const Grid grid(input.communicator());
  const TriangleOperands<T> operands = input.operands(grid);
  const auto run = [=] {
    local_copy(operands.start.local(), op_none, operands.result.local());
    return time_together(grid.communicator(), [&] {
      if (input.task() == TriangleTask::cholesky) return potrf(Triangle::lower, operands.result);
      trsm(Side::left, Triangle::lower, 1, operands.a, operands.result);
    });
  };
  Problem problem = input.problem();
  problem.contenders.push_back(checked_after_run("twill", detail::text(grid.rows(), 'x', grid.columns()), run,
                                                 [=] { return input.error_of(operands, Triangle::lower); }));
  add_cuda_triangles(problem, input);
  add_lapack_triangles(problem, input);
  add_scalapack_triangles(problem, input);
  return problem;
}

}  // namespace

/// Cholesky's factorization, and a triangular solve with as many right-hand sides as unknowns.
std::vector<Case> triangle_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const TriangleTask task : {TriangleTask::cholesky, TriangleTask::solve}) {
    add_at_sizes(cases, options, task == TriangleTask::cholesky ? "cholesky-" : "triangular-solve-", 384, {1024, 4096},
                 [task](auto zero, const Communicator& ranks, Index n) {
                   return triangle_problem(TriangleInput<decltype(zero)>(ranks, task, n));
                 });
  }
  return cases;
}

}  // namespace twill::perf
