#include <twill/algorithms/stencil/helmholtz_solver.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/timing.hpp>

namespace twill::perf {
namespace {

/// Its rate counts the least that any solver moves: f, u and, unless it is constant, k.
template <class T>
Problem elliptic_problem(const EllipticInput<T>& input, const Contender& own) {
  Problem problem;
  const int arrays = input.k().medium == Medium::constant ? 2 : 3;
  problem.memory_bytes = static_cast<double>(arrays * input.f().rows()) * sizeof(T);
  // The check rounds in its own way.
  problem.tolerance = 1.05 * input.tolerance;
  problem.prints_details = true;
  problem.contenders = {own};
  return problem;
}

template <class T>
Problem multigrid_beside_hypre(const Communicator& ranks, int dimensions, Index n, Medium medium, bool has_peers) {
  const EllipticInput<T> input(ranks, dimensions, n, medium);
  Problem problem = elliptic_problem(input, input.by_multigrid(Acceleration::automatic));
  if (!has_peers) return problem;
  problem.contenders.push_back(input.by_multigrid(Acceleration::none));
  add_hypre(problem, input);
  return problem;
}

template <class T>
Problem direct_beside_fftw(const Communicator& ranks, Index n) {
  const EllipticInput<T> input(ranks, 2, n, Medium::constant);
  const Helmholtz<T> helmholtz(ranks, {n, n, 0, 1, 0, 1}, 0);
  const Vector<T> u(helmholtz.domain());
  const auto run = [=] {
    detail::scale(u.local(), 0);
    return time_together(ranks, [&] { (void)solve(helmholtz, input.f(), u); });
  };
  Problem problem =
      elliptic_problem(input, checked_after_run("twill", "direct", run, [=] { return input.residual(u); }));
  add_fftw(problem, input);
  return problem;
}

}  // namespace

/// The time to a relative residual of 10⁻⁸, set-up included.
std::vector<Case> helmholtz_peer_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  add_at_sizes(cases, options, "helmholtz-direct-", 129, {1025, 4097},
               [](auto zero, const Communicator& ranks, Index n) {
                 return direct_beside_fftw<decltype(zero)>(ranks, larger(n, 3));
               });
  const auto add = [&](const char* name, int dimensions, Medium medium, std::vector<Index> sizes) {
    // A size of N means about N² points.
    if (options.size > 0) sizes = {larger(3, std::llround(std::pow(options.size, 2.0 / dimensions)))};
    if (options.size == 0 && options.quick) sizes = {dimensions == 2 ? 129 : 25};
    for (const Index n : sizes) {
      const bool has_peers = medium == Medium::smooth && n == sizes.back();
      cases.push_back(in_precision(options, detail::text("helmholtz-", name, '-', dimensions, "d-", n),
                                   [=](auto zero, const Communicator& ranks) {
                                     return multigrid_beside_hypre<decltype(zero)>(ranks, dimensions, n, medium,
                                                                                   has_peers);
                                   }));
    }
  };
  add("smooth", 2, Medium::smooth, {4097});
  add("smooth", 3, Medium::smooth, {33, 65, 129, 257});
  add("jumps", 3, Medium::jumps, {33, 65, 129, 257});
  return cases;
}

}  // namespace twill::perf
