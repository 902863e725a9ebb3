#include <map>
#include <twill/algorithms/eigen/detail/stage_choice.hpp>
#include <twill/algorithms/eigen/detail/tridiagonal_solver.hpp>
#include <twill/algorithms/eigen/generalized.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/cases/eigen_contenders.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/timing.hpp>

namespace twill::perf {
namespace {

/// Collective. Each figure is the largest of any rank.
std::vector<Detail> details_of(const Communicator& ranks, const EighReport& report) {
  const auto most = [&](auto value) {
    return detail::all_reduce_value(ranks, static_cast<double>(value), Reduction::max);
  };
  return {{"redistribution_seconds", most(report.redistribution.seconds)},
          {"reduction_seconds", most(report.reduction.seconds)},
          {"tridiagonal_seconds", most(report.tridiagonal_solve.seconds)},
          {"back_transformation_seconds", most(report.back_transformation.seconds)},
          {"change_of_basis_seconds", most(report.change_of_basis.seconds)},
          {"reduction_collectives", most(report.reduction.traffic.collectives)},
          {"reduction_bytes", most(report.reduction.traffic.bytes)},
          {"back_transformation_bytes", most(report.back_transformation.traffic.bytes)},
          {"reflector_bytes", most(report.reflector_bytes)},
          {"fell_back", most(report.fell_back)}};
}

/// A new plan's apply.
template <class T>
std::function<EighReport()> planned_solve(const EigenInput<T>& input, const Matrix<T>& a, const Eigenvalues<T>& values,
                                          const Matrix<T>& vectors, const EighOptions& options) {
  const auto apply = [=, has_vectors = input.task().has_vectors](const auto& plan) -> std::function<EighReport()> {
    return [=] { return has_vectors ? plan->apply(a, values, vectors) : plan->apply(a, values); };
  };
  if (input.task().has_overlap)
    return apply(std::make_shared<GeneralizedEighPlan<T>>(input.overlap(a.grid()), options));
  return apply(input.task().has_vectors ? std::make_shared<EighPlan<T>>(a, vectors, options)
                                        : std::make_shared<EighPlan<T>>(a, options));
}

/// What `automatic` stands for.
template <class T>
EighOptions resolved(const EigenInput<T>& input, const Grid& grid, EighOptions options) {
  const EigenTask& task = input.task();
  options.tridiagonal = detail::eigen::resolve(options.tridiagonal, task.order, task.count, task.has_vectors);
  options.stages = detail::eigen::resolve(options, grid, {task.order, task.vectors(), sizeof(T), is_complex<T>});
  return options;
}

}  // namespace

template <class T>
Contender twill_eigh(const std::string& application, const EigenInput<T>& input, const Matrix<T>& a,
                     EighOptions options) {
  const Communicator& ranks = input.communicator();
  const Grid& grid = a.grid();
  options.count = input.count();
  const Eigenvalues<T> values("twill::perf::values", input.count());
  const Matrix<T> vectors(grid, input.order(), input.task().vectors());
  const std::function<EighReport()> solve = planned_solve(input, a, values, vectors, options);
  const auto runs = std::make_shared<std::multimap<double, EighReport>>();
  const auto run = [=] {
    EighReport report;
    const double seconds = time_together(ranks, [&] { report = solve(); });
    runs->emplace(seconds, report);
    return seconds;
  };
  const EighOptions chosen = resolved(input, grid, options);
  Contender contender{application,
                      detail::text(name(chosen.tridiagonal), ' ', grid.rows(), 'x', grid.columns(),
                                   chosen.stages == ReductionStages::two ? ", two stages" : "",
                                   options.panel_width == 1 ? ", unblocked" : ""),
                      run, [=] { return input.error_after(values, vectors, solve); }};
  if (chosen.tridiagonal == TridiagonalSolver::divide) contender.tolerance = input.problem().tolerance / 10;
  contender.details = [=] {
    return details_of(ranks, std::next(runs->begin(), static_cast<Index>(runs->size() / 2))->second);
  };
  return contender;
}

template <class T>
Problem every_solver_and_peer(const EigenInput<T>& input) {
  const EigenTask& task = input.task();
  Problem problem = input.problem();
  const Matrix<T> a = input.matrix(Grid(input.communicator()));
  const EighOptions usual = resolved(input, a.grid(), {});
  problem.contenders.push_back(twill_eigh("twill", input, a, {}));
  EighOptions other_stages;
  other_stages.stages = usual.stages == ReductionStages::one ? ReductionStages::two : ReductionStages::one;
  problem.contenders.push_back(twill_eigh(detail::text("twill-", name(other_stages.stages)), input, a, other_stages));
  for (const auto solver : {TridiagonalSolver::divide, TridiagonalSolver::mrrr, TridiagonalSolver::bisection}) {
    // The other tasks would only repeat this comparison.
    if (solver == usual.tridiagonal || is_complex<T> || task.has_overlap || !task.has_vectors) continue;
    EighOptions options;
    options.tridiagonal = solver;
    problem.contenders.push_back(twill_eigh(detail::text("twill-", name(solver)), input, a, options));
  }
  add_cusolver(problem, input);
  add_lapack_eigensolvers(problem, input);
  if (task.vectors() == task.order) add_scalapack_eigensolver(problem, input);
  add_elpa(problem, input);
  return problem;
}

#define TWILL_INSTANTIATE(T)                                                                              \
  template Contender twill_eigh(const std::string&, const EigenInput<T>&, const Matrix<T>&, EighOptions); \
  template Problem every_solver_and_peer(const EigenInput<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::perf
