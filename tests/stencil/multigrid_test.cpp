#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/algorithms/stencil/detail/multigrid/stages.hpp>
#include <twill/perf/allocation_meter.hpp>
#include <twill/tests/stencil/elliptic_reference.hpp>

namespace twill::test {
namespace {

/// Solves for a known u, which is random on the Dirichlet sides too, from zeros elsewhere.
template <class T = double>
MultigridReport expect_recovers(const SerialElliptic& serial, const MultigridOptions& options, double error,
                                const Communicator& ranks = world(), const std::vector<int>& grid = {}) {
  const Elliptic<T> a = operator_of<T>(serial, ranks, grid);
  const PointValues exact = serial.random<T>(4);
  const Vector<T> u = vector_of<T>(a.domain(), 1, [&](Index i, Index) { return serial.is_held(i) ? exact[i] : 0; });
  MultigridReport report = solve(a, on_mesh<T>(a.mesh(), serial.times(exact)), u, options);
  EXPECT_TRUE(report.converged()) << name(report.reason) << " at " << report.residual;
  EXPECT_LE(report.residual, options.tolerance.value_or(1e-3));
  EXPECT_TRUE(holds(u, entries_of(exact), error));
  return report;
}

/// `inside` in twenty balls of radius 0.08, and 1 elsewhere.
SerialElliptic with_balls(SerialElliptic serial, double inside) {
  serial.k.assign(serial.size(), 1);
  for (Index row = 0; row < serial.size(); ++row) {
    double point[3] = {};
    for (std::size_t a = 0; a < serial.axes.size(); ++a) point[a] = serial.axes[a].coordinate(serial.index(row, a));
    for (int ball = 0; ball < 20; ++ball) {
      double square = 0;
      for (int a = 0; a < static_cast<int>(serial.axes.size()); ++a) {
        const double distance = point[a] - (RandomEntries<double>(9)(ball, a) + 1) / 2;
        square += distance * distance;
      }
      if (square < 0.08 * 0.08) serial.k[row] = inside;
    }
  }
  return serial;
}

TEST(Multigrid, TakesFewIterationsOnOddSizesAndUnequalSpacings) {
  for (const SerialElliptic& serial :
       std::vector<SerialElliptic>{{{{3}, {3}}},
                                   {{{4}, {3, 0, 1, periodic}, {3, 0, 1, neumann}}},
                                   {{{50}, {37, 0, 1, periodic}}, 3},
                                   {{{66, 0, 100, neumann, dirichlet}, {34, 0, 1, neumann}}},
                                   {{{3, 0, 1e-3, neumann}, {700}}},
                                   {{{17, 0, 1, periodic}, {33, 0, 1, periodic}}, 1e-3},
                                   {{{13}, {18, 0, 0.05, periodic}, {11, 0, 20, dirichlet, neumann}}, 1}}) {
    EXPECT_LE(expect_recovers(serial, {1e-12}, 1e-5).iterations, 14) << serial.size();
  }
}

TEST(Multigrid, WorksAloneInGmresAndInFloat) {
  SerialElliptic serial{{{21, 0, 1, periodic}, {12, 0, 1, dirichlet, neumann}, {14, 0, 1}}, 2};
  serial.k = serial.random<float>(1, 1, 3);
  EXPECT_LE(expect_recovers(serial, {1e-10, 99, Acceleration::none}, 1e-7).iterations, 18);
  EXPECT_LE(expect_recovers(serial, {1e-10, 99, Acceleration::gmres}, 1e-7).iterations, 11);
  EXPECT_LE(expect_recovers<float>(serial, {1e-6}, 1e-3).iterations, 8);
  // Several eigenvalues lie on each side of 0.
  serial.alpha = -150;
  const Index restarted = expect_recovers(serial, {1e-11}, 1e-6).iterations;
  EXPECT_LT(expect_recovers(serial, {1e-11, 999, Acceleration::gmres, {}, 100}, 1e-6).iterations,
            smaller(restarted, 100));
  EXPECT_ERROR(MultigridSolver<double>(operator_of(serial), {1e-8, 9, Acceleration::cg}),
               "needs the acceleration gmres, not cg");
}

// These have levels above the tail, and on 5 ranks or more, levels that are gathered on some of them.
TEST(Multigrid, TakesTheSameIterationsOnAnyRanksAndFewForJumps) {
  const int ranks = world().size();
  const std::vector<std::pair<SerialElliptic, std::vector<int>>> cases{
      {with_balls({{{36, 0, 1}, {33, 0, 1, periodic}, {34, 0, 1, neumann}}}, 1e4), {}},
      {with_balls({{{410, 0, 1, periodic}, {331, 0, 1, neumann, dirichlet}}}, 1e4), {}},
      {{{{6, 0, 0.01, periodic}, {80}, {80}}, 1}, {ranks, 1, 1}}};
  for (const auto& [serial, grid] : cases) {
    const MultigridReport shared = expect_recovers(serial, {1e-10}, 1e-2, world(), grid);
    EXPECT_LE(shared.iterations, 16);
    if (ranks == 1 || world().rank() > 0) continue;
    const MultigridReport alone = expect_recovers(serial, {1e-10}, 1e-2, Communicator(MPI_COMM_SELF));
    EXPECT_EQ(shared.iterations, alone.iterations);
    EXPECT_NEAR(shared.residual / alone.residual, 1, 0.05);
  }
}

TEST(Multigrid, GathersCoarseLevelsOnFewerRanks) {
  const Mesh mesh(world(), std::vector<MeshAxis>(3, {65}));
  std::vector<std::pair<Index, Index>> levels;
  for (const auto& stage : detail::stencil::multigrid_stages(detail::stencil::MeshState::of(mesh))) {
    if (stage.is_level) levels.emplace_back(stage.partition.size(0), stage.partition.busy_ranks());
  }
  using testing::Pair;
  const int ranks = world().size();
  EXPECT_THAT(levels, testing::ElementsAre(Pair(65, ranks),
                                           Pair(33, testing::AllOf(testing::Le(4), testing::Ge(std::min(ranks, 2)))),
                                           Pair(17, 1), Pair(9, 1), Pair(5, 1), Pair(3, 1)));
}

TEST(Multigrid, ExtremeContrastsAndScalesDoNotUpsetIt) {
  const SerialElliptic plain{{{40, 0, 1}, {45, 0, 1}}};
  SerialElliptic serial = with_balls(plain, 1e-12);
  EXPECT_LE(expect_recovers(serial, {1e-13}, HUGE_VAL).iterations, 25);
  const Elliptic<double> a = operator_of(plain);
  const PointValues exact = plain.random(1);
  for (const double size : {1e-250, 1e250}) {
    const PointValues f = plain.times(exact);
    const Vector<double> u =
        vector_of<double>(a.domain(), 1, [&](Index i, Index) { return plain.is_held(i) ? size * exact[i] : 0; });
    EXPECT_LE(
        solve(a, vector_of<double>(a.domain(), 1, [&](Index i, Index) { return size * f[i]; }), u, {1e-12}).iterations,
        12);
    EXPECT_TRUE(holds(
        u, [&](Index i, Index) { return size * exact[i]; }, size * 1e-8));
  }
}

TEST(Multigrid, ASingularProblemGetsTheSolutionOfZeroMean) {
  SerialElliptic serial{{{30, 0, 1, neumann}, {25, 0, 2, periodic}}};
  serial.k = serial.random(1, 1.0, 5.0);
  PointValues exact = serial.random(2);
  double mean = 0;
  for (Index i = 0; i < serial.size(); ++i) mean += exact[i] * (serial.index(i, 0) % 29 == 0 ? 0.5 : 1) / (29 * 25);
  for (double& value : exact) value -= mean;
  const PointValues f = serial.times(exact);
  const Elliptic<double> a = operator_of(serial);
  EXPECT_TRUE(a.is_singular());
  for (const Acceleration acceleration : {Acceleration::cg, Acceleration::none, Acceleration::gmres}) {
    const MultigridSolver<double> solver(a, {1e-11, 99, acceleration});
    for (const double shift : {0.0, 3.0}) {
      const Vector<double> u = vector_of<double>(a.domain(), 1, all_equal(shift));
      const MultigridReport report =
          solver.solve(vector_of<double>(a.domain(), 1, [&](Index i, Index) { return f[i] + shift; }), u);
      EXPECT_TRUE(report.converged());
      EXPECT_EQ(report.was_projected, shift != 0);
      EXPECT_NEAR(report.removed_mean, shift, 1e-10);
      EXPECT_TRUE(holds(u, entries_of(exact), 1e-8));
    }
  }
  const Vector<double> u = random_vector<double>(a.domain(), 1, 1);
  const MultigridReport report = solve(a, vector_of<double>(a.domain(), 1, all_equal(0.3)), u);
  EXPECT_TRUE(report.converged() && report.was_projected);
  EXPECT_TRUE(holds(u, all_equal(0)));
}

TEST(Multigrid, ASolverKeepsItsMemoryAndStartsFromTheGuess) {
  const Elliptic<double> a = operator_of({{{40}, {30}}, 1});
  const MultigridSolver<double> solver(a);
  const Vector<double> f = random_vector<double>(a.domain(), 1, 1);
  const Vector<double> u(a.domain());
  const Index first = solver.solve(f, u).iterations;
  EXPECT_EQ(solver.solve(f, u).iterations, 0);
  axpby(1e-3, random_vector<double>(a.domain(), 1, 2), 1, f);
  const perf::AllocationMeter meter("twill::", "twill::comm");
  EXPECT_THAT(solver.solve(f, u).iterations, testing::AllOf(testing::Gt(0), testing::Lt(first)));
  EXPECT_EQ(meter.peak_bytes(), 0);
}

TEST(Multigrid, ItsCycleServesAsAPreconditioner) {
  const SerialElliptic serial{{{35}, {42, 0, 1, periodic}}, 1};
  const Elliptic<double> a = operator_of(serial);
  const PointValues exact = serial.random(1);
  const Vector<double> u(a.domain());
  const SolveReport report =
      fgmres(a, MultigridSolver<double>(a).preconditioner(), on_mesh(a.mesh(), serial.times(exact)), u, {1e-11});
  EXPECT_LE(report.iterations, 14);
  EXPECT_TRUE(holds(u, entries_of(exact), 1e-7));
}

TEST(Multigrid, SaysWhyItStopsAndRefusesBadInput) {
  const SerialElliptic serial{{{20}, {9}, {8}}};
  const Elliptic<double> a = operator_of(serial);
  const Vector<double> f = random_vector<double>(a.domain(), 1, 1);
  const Vector<double> u(a.domain());
  std::vector<Index> seen;
  const auto watch = [&](const SolveProgress& now) { seen.push_back(now.iteration); };
  EXPECT_EQ(solve(a, f, u, {1e-9, 2, Acceleration::cg, watch}).reason, StopReason::max_iterations);
  EXPECT_THAT(seen, testing::ElementsAre(1, 2));
  const MultigridReport rounded = solve(a, f, u, {0.0});
  EXPECT_EQ(rounded.reason, StopReason::stagnation);
  EXPECT_LT(rounded.residual, 1e-14);

  PointValues bad = serial.random(1);
  bad[(3 * 9 + 2) * 8 + 1] = not_a_number;
  EXPECT_ERROR((void)solve(a, on_mesh(a.mesh(), bad), u), "f is NaN or infinite at point (3, 2, 1)");
  EXPECT_ERROR((void)solve(a, f, on_mesh(a.mesh(), bad)), "u is NaN or infinite at point (3, 2, 1)");
  EXPECT_ERROR((void)solve(a, f, f), "u shares entries with f");
  EXPECT_ERROR((void)solve(a, f, u, {-1}), "the tolerance must be finite");
}

}  // namespace
}  // namespace twill::test
