#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/algorithms/stencil/detail/methods.hpp>
#include <twill/tests/stencil/reference.hpp>

namespace twill::test {
namespace {

TEST(Helmholtz, AppliesTheStencilInsideAndKeepsTheBoundary) {
  for (const Grid& grid : all_grids(world())) {
    for (const Rectangle& points : {Rectangle{3, 3}, Rectangle{4, 19, 0, 1, 2, 5}, Rectangle{23, 10}}) {
      const Helmholtz<double> a(grid.communicator(), points, 0.7, {grid.rows(), grid.columns()});
      const DomainDecomposition& blocks = a.decomposition();
      EXPECT_EQ(blocks.count(0) * blocks.count(1), a.domain().local_size());
      EXPECT_TRUE(a.domain().local_size() == 0 ||
                  a.domain().index_map().to_global(0) == blocks.first(0) * points.ny + blocks.first(1));
      const PointValues x = random_points<double>(points, 1);
      const PointValues product = SerialHelmholtz{points, 0.7}.times(x);
      const Vector<double> xs =
          vector_of<double>(a.domain(), 2, [&](Index i, Index j) { return x[i] * (j == 0 ? 1 : 2); });
      const Vector<double> ys = vector_of<double>(a.domain(), 2, [](Index, Index) { return not_a_number; });
      a.apply(2, xs, 0, ys);
      a.apply(-1, xs, 3, ys);
      EXPECT_TRUE(holds(
          ys, [&](Index i, Index j) { return 5 * product[i] * (j == 0 ? 1 : 2); }, 1e-11));
    }
  }
}

template <class T>
void expect_discrete_solution(const Helmholtz<T>& problem, const HelmholtzOptions& options, double error) {
  const PointValues u = random_points<T>(problem.rectangle(), 3);
  const PointValues f = SerialHelmholtz{problem.rectangle(), problem.alpha()}.times(u);
  const Index m = problem.rectangle().ny;
  const double guess = options.method == HelmholtzMethod::direct ? not_a_number : 0.25;
  const Vector<T> source = vector_of<T>(problem.domain(), 1, entries_of(f));
  const HelmholtzSolver<T> solver(problem, options);
  for (int use = 0; use < 2; ++use) {
    const Vector<T> found = vector_of<T>(problem.domain(), 1, [&](Index i, Index /*column*/) {
      return problem.rectangle().on_boundary(i / m, i % m) ? u[i] : guess;
    });
    const SolveReport report = solver.solve(source, found);
    EXPECT_TRUE(report.converged()) << name(options.method) << ": " << name(report.reason);
    EXPECT_LT(report.residual, error);
    EXPECT_TRUE(holds(found, entries_of(u), error)) << name(options.method);
  }
}

TEST(Helmholtz, EachMethodRecoversAKnownSolutionWithItsBoundaryValues) {
  for (const Grid& grid : all_grids(world())) {
    const std::vector<int> ranks{grid.rows(), grid.columns()};
    expect_discrete_solution(Helmholtz<double>(grid.communicator(), {3, 3}, 0, ranks), {}, 1e-14);
    expect_discrete_solution(Helmholtz<double>(grid.communicator(), {14, 101, 0, 1, 0, 3}, -30, ranks), {}, 1e-11);
    expect_discrete_solution(Helmholtz<float>(grid.communicator(), {12, 12}, 5, ranks), {}, 1e-5);
    expect_discrete_solution(Helmholtz<double>(grid.communicator(), {9, 14}, 2, ranks),
                             {HelmholtzMethod::multigrid, 1e-13}, 1e-10);
  }
  const Helmholtz<double> small(world(), {7, 6}, 9);
  expect_discrete_solution(small, {HelmholtzMethod::cg, 1e-12}, 1e-10);
  expect_discrete_solution(small, {HelmholtzMethod::jacobi, 1e-12}, 1e-9);
  const Helmholtz<float> beyond_the_spectrum(world(), {7, 6}, -200);
  expect_discrete_solution(beyond_the_spectrum, {HelmholtzMethod::cg, 1e-6}, 1e-5);
  expect_discrete_solution(beyond_the_spectrum, {HelmholtzMethod::jacobi, 1e-7}, 1e-5);
}

// Lengths on both sides of each power of two, with and without the convolution and the second transform.
TEST(Helmholtz, TheDirectMethodTakesAnySize) {
  for (const Index n : {4, 5, 6, 7, 8, 9, 10, 12, 13, 17, 23, 24, 33, 513, 700}) {
    expect_discrete_solution(Helmholtz<double>(world(), {11, n, 0, 1, 0, static_cast<double>(n) / 10}, 0), {}, 1e-13);
    expect_discrete_solution(Helmholtz<double>(world(), {n, 5, 0, static_cast<double>(n) / 4, 0, 1}, -500), {}, 1e-13);
  }
}

TEST(Helmholtz, IsAnOperatorForTheKrylovSolvers) {
  const Helmholtz<double> a(world(), {6, 7}, 1);
  const PointValues u = random_points<double>(a.rectangle(), 3);
  const PointValues b = SerialHelmholtz{a.rectangle(), 1}.times(u);
  const Vector<double> x = vector_of<double>(
      a.domain(), 1, [&](Index i, Index) { return a.rectangle().on_boundary(i / 7, i % 7) ? u[i] : 0; });
  EXPECT_TRUE(cg(a, vector_of<double>(a.domain(), 1, entries_of(b)), x, {1e-12}).converged());
  EXPECT_TRUE(holds(x, entries_of(u), 1e-10));
}

/// Δ of it is −3 times it.
struct SmoothWave {
  double factor = 1;

  KOKKOS_INLINE_FUNCTION double operator()(double x, double y) const {
    return factor * std::exp(x) * std::sin(2 * y + 1);
  }
};

TEST(Helmholtz, CgAndDirectConvergeAtSecondOrder) {
  const Communicator ranks = world();
  for (const HelmholtzOptions& options : {HelmholtzOptions{}, HelmholtzOptions{HelmholtzMethod::cg, 1e-9}}) {
    const auto error_with = [&](Index intervals) {
      const Helmholtz<double> problem(ranks, {intervals + 1, 2 * intervals + 1, 0, 1, -1, 1.5}, 2);
      const Vector<double> f(problem.domain());
      const Vector<double> u(problem.domain());
      problem.fill(f, SmoothWave{-3 - 2});
      problem.fill(u, SmoothWave{0}, SmoothWave{});
      EXPECT_TRUE(solve(problem, f, u, options).converged());
      problem.fill(f, SmoothWave{});
      axpby(-1, f, 1, u);
      return norm(u) / static_cast<double>(intervals);
    };
    const Index coarse = detail::imitates_gpu ? 8 : 20;
    EXPECT_NEAR(std::log2(error_with(coarse) / error_with(2 * coarse)), 2, 0.02) << name(options.method);
  }
}

TEST(Helmholtz, AToleranceThatIsNotMetIsReported) {
  const Helmholtz<double> problem(world(), {20, 20}, 1);
  const Vector<double> f = random_vector<double>(problem.domain(), 1, 1);
  const auto reason_for = [&](const HelmholtzOptions& options) {
    return solve(problem, f, Vector<double>(problem.domain()), options).reason;
  };
  EXPECT_EQ(reason_for({HelmholtzMethod::direct, 1e-30}), StopReason::stagnation);
  EXPECT_EQ(reason_for({HelmholtzMethod::cg, 1e-10, 3}), StopReason::max_iterations);
  EXPECT_EQ(reason_for({HelmholtzMethod::jacobi, 1e-10, 3}), StopReason::max_iterations);
}

TEST(Helmholtz, BadInputIsAnErrorOnEveryRank) {
  const Communicator ranks = world();
  EXPECT_ERROR(Helmholtz<double>(ranks, {2, 9}, 1), "at least 3 points");
  EXPECT_ERROR(Helmholtz<double>(ranks, {9, 9, 1, 1}, 1), "positive, finite size");
  EXPECT_ERROR(Helmholtz<double>(ranks, {9, 9}, not_a_number), "alpha must be finite");
  EXPECT_ERROR(Helmholtz<float>(ranks, {9, 9}, 1e39), "overflows this precision");
  EXPECT_ERROR(Helmholtz<double>(ranks, {9, 9}, 1, {ranks.size(), 2}), "ranks, and there");
  EXPECT_ERROR(Helmholtz<double>(ranks, {3'000'000, 3'000'000}, 1), "each grid of 3000000x3000000 points");
  EXPECT_ERROR(Helmholtz<double>(ranks, {Index{1} << 40U, Index{1} << 40U}, 1), "overflow");
  EXPECT_ERROR(detail::stencil::check_solver(Helmholtz<float>(ranks, {1'000'000, 3}, 1), {}, 1'000'000'000),
               "the direct method on 1000000x3 points");
  if (ranks.size() > 1) {
    EXPECT_ERROR(Helmholtz<double>(ranks, {9, 9}, ranks.rank()), "disagree on alpha");
  }

  const Helmholtz<double> problem(ranks, {9, 8}, 1);
  for (const double omega : {0.0, 1.01, not_a_number}) {
    EXPECT_ERROR(HelmholtzSolver<double>(problem, jacobi_sweeps(5, omega)), "omega must be above 0 and at most 1");
  }
  EXPECT_ERROR(HelmholtzSolver<double>(problem, jacobi_sweeps(0)), "max_iterations must be 1 or more");
  EXPECT_ERROR(HelmholtzSolver<double>(problem, {HelmholtzMethod::cg, -1}), "the tolerance must be");
  const Vector<double> u(problem.domain());
  const Vector<double> spoiled =
      vector_of<double>(problem.domain(), 1, [](Index i, Index) { return i == 7 * 8 + 7 ? not_a_number : 1; });
  for (const auto method : {HelmholtzMethod::direct, HelmholtzMethod::cg, HelmholtzMethod::jacobi}) {
    EXPECT_ERROR(static_cast<void>(solve(problem, spoiled, u, {method})), "f is NaN or infinite at point (7, 7)");
    EXPECT_ERROR(static_cast<void>(solve(problem, u, spoiled, {method})), "u is NaN or infinite at point (7, 7)");
  }
  const Vector<double> guess = vector_of<double>(problem.domain(), 1, all_equal(3));
  EXPECT_ERROR(static_cast<void>(solve(problem, spoiled, guess, jacobi_sweeps(35))), "f is NaN");
  EXPECT_TRUE(holds(guess, all_equal(3)));
  EXPECT_ERROR(static_cast<void>(solve(problem, u, u)), "shares entries");
  EXPECT_ERROR(static_cast<void>(solve(problem, Vector<double>(Distribution(ranks, 5)), u)), "f has 5 rows");
}

TEST(Helmholtz, AnAlphaThatAMethodCannotTakeIsRefused) {
  // On 5×5 points of [−1, 1]², −Δ has the eigenvalues 16 − 4√2·k for k from −2 to 2.
  const double lowest = 16 - 8 * std::sqrt(2.0);
  const auto make = [](double alpha, HelmholtzMethod method) {
    HelmholtzSolver<double>(Helmholtz<double>(world(), {5, 5}, alpha), {method});
  };
  for (const auto method : {HelmholtzMethod::cg, HelmholtzMethod::jacobi}) {
    make(-lowest + 1e-6, method);
    EXPECT_ERROR(make(-lowest, method), "not definite");
    EXPECT_ERROR(make(-20, method), "for alpha from -27.3137085 to -4.686291501; use the direct method");
  }
  make(-20, HelmholtzMethod::direct);
  for (int k = -2; k <= 2; ++k) EXPECT_ERROR(make(4 * std::sqrt(2.0) * k - 16, HelmholtzMethod::direct), "singular");
}

}  // namespace
}  // namespace twill::test
