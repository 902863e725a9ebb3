#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/stencil/helmholtz_solver.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/case.hpp>
#include <twill/perf/model_problem.hpp>
#include <twill/perf/timing.hpp>

namespace twill::perf {
namespace {

/// The tolerance at which a method's relative error is about `accuracy`.
std::optional<double> tolerance_for(HelmholtzMethod method, const Rectangle& points, double accuracy) {
  if (method == HelmholtzMethod::direct) return std::nullopt;
  if (method != HelmholtzMethod::jacobi) return accuracy;
  // Jacobi's error is the lowest mode, whose eigenvalue is about π²/2, and u's mean square is (8/15)².
  const double relative_eigenvalue = M_PI * M_PI / 2 * points.dx() * points.dx() / 4;
  return accuracy * relative_eigenvalue * 8 / 15 / static_cast<double>(points.nx);
}

template <class T>
Contender solving_by(HelmholtzMethod method, const Helmholtz<T>& helmholtz, const Vector<T>& f, double accuracy) {
  const Vector<T> u(helmholtz.domain());
  const HelmholtzOptions options{method, tolerance_for(method, helmholtz.rectangle(), accuracy)};
  const auto iterations = std::make_shared<Index>();
  const auto run = [=] {
    detail::scale(u.local(), 0);
    return time_together(helmholtz.domain().communicator(),
                         [&] { *iterations = solve(helmholtz, f, u, options).iterations; });
  };
  Contender contender{detail::text("twill-", name(method)), name(method), run, [=] {
                        run();
                        const Vector<T> exact(helmholtz.domain());
                        helmholtz.fill(exact, ModelSolution());
                        axpby(-1, exact, 1, u);
                        return static_cast<double>(norm(u) / norm(exact));
                      }};
  contender.details = [=] { return std::vector<Detail>{{"iterations", static_cast<double>(*iterations)}}; };
  return contender;
}

template <class T>
Problem model_problem_by_each_method(const Communicator& ranks, Index n) {
  const double accuracy = std::is_same_v<T, float> ? 1e-2 : 1e-6;
  const Helmholtz<T> helmholtz(ranks, {n, n}, 0.0543);
  const Vector<T> f(helmholtz.domain());
  helmholtz.fill(f, ModelSource{helmholtz.alpha()});
  Problem problem;
  problem.flops = 8 * std::pow(static_cast<double>(n), 3);
  problem.memory_bytes = 2.0 * sizeof(T) * static_cast<double>(n * n);
  problem.has_nominal_flops = true;
  problem.tolerance = 2 * accuracy;
  problem.prints_details = true;
  problem.contenders.push_back(solving_by(HelmholtzMethod::direct, helmholtz, f, accuracy));
  problem.contenders.push_back(solving_by(HelmholtzMethod::multigrid, helmholtz, f, accuracy));
  // CG's work grows as n³ and Jacobi's as n⁴.
  for (const auto& [method, largest] :
       {std::pair(HelmholtzMethod::cg, 1000), std::pair(HelmholtzMethod::jacobi, 300)}) {
    if (n <= largest) problem.contenders.push_back(solving_by(method, helmholtz, f, accuracy));
    if (n > largest) problem.notes.push_back(detail::text(name(method), " takes too long beyond ", largest, " points"));
  }
  return problem;
}

}  // namespace

/// The time to a solution of the model problem, set-up included.
std::vector<Case> helmholtz_solve_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  for (const Index size : case_sizes(options, 64, {250, 1000})) {
    const Index n = std::max<Index>(size, 3);
    cases.push_back(in_precision(
        options, detail::text("helmholtz-solve-", n),
        [n](auto zero, const Communicator& ranks) { return model_problem_by_each_method<decltype(zero)>(ranks, n); }));
  }
  return cases;
}

}  // namespace twill::perf
