#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/comm/traffic.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/allocation_meter.hpp>
#include <twill/tests/stencil/reference.hpp>

namespace twill::test {
namespace {

template <class T>
void expect_plain_sweeps(const Helmholtz<T>& problem, const HelmholtzOptions& options) {
  const SerialHelmholtz serial{problem.rectangle(), problem.alpha()};
  const PointValues f = random_points<T>(serial.points, 1, 64);
  PointValues u = random_points<T>(serial.points, 2);
  const Vector<T> iterate = vector_of<T>(problem.domain(), 1, entries_of(u));
  const SolveReport report = solve(problem, vector_of<T>(problem.domain(), 1, entries_of(f)), iterate, options);
  double residual = 0;
  for (Index sweep = 0; sweep < options.max_iterations; ++sweep) residual = serial.sweep(f, options.omega, u);
  const double size = 1 + 64 * static_cast<double>(report.iterations) / std::abs(serial.b);
  EXPECT_EQ(report.iterations, options.max_iterations);
  EXPECT_EQ(report.reason, StopReason::max_iterations);
  EXPECT_NEAR(report.residual, residual,
              8 * size * epsilon_of<T> / std::sqrt(u.size()) + 30 * epsilon_of<T> * residual);
  EXPECT_TRUE(holds(iterate, entries_of(u), 30 * size * epsilon_of<T>));
}

TEST(Jacobi, HasTheIterateAndResidualOfPlainSweeps) {
  const Communicator ranks = world();
  const std::vector<Grid> grids = all_grids(ranks);
  for (int seed = 0; seed < (detail::imitates_gpu ? 12 : 48); ++seed) {
    Dice dice(seed);
    const Index longest = detail::imitates_gpu ? 70 : 700;
    Rectangle points{dice.between(3, 24), dice.between(3, 24), 0, 1.5, -1, 2};
    if (seed % 3 != 0) (seed % 3 == 1 ? points.nx : points.ny) = dice.between(3, longest);
    const Grid grid = dice.one_of(grids);
    HelmholtzOptions options = jacobi_sweeps(dice.between(1, 35), dice.one_of<double>({1, 0.8}), all_styles[seed % 4]);
    options.sweeps_per_pass = dice.one_of<int>({0, 0, 1, 2, 3, 7, 16});
    const double alpha = dice.one_of<double>({0, 0.0543, 40, -2});
    SCOPED_TRACE(
        detail::text("seed ", seed, ": ", points.nx, 'x', points.ny, " on ", grid.rows(), 'x', grid.columns()));
    if (dice.coin()) {
      expect_plain_sweeps(Helmholtz<double>(ranks, points, alpha, {grid.rows(), grid.columns()}), options);
    } else {
      expect_plain_sweeps(Helmholtz<float>(ranks, points, alpha, {grid.rows(), grid.columns()}), options);
    }
  }
}

TEST(Jacobi, SweepsALargeBlockInPiecesWhileItPolls) {
  const Rectangle points = detail::imitates_gpu ? Rectangle{450, 9} : Rectangle{4200, 300};
  expect_plain_sweeps(Helmholtz<double>(world(), points, 1), jacobi_sweeps(11, 0.9, Threading::funneled));
}

TEST(Jacobi, ItsResidualScalesWithTinyAndHugeData) {
  const Helmholtz<float> problem(world(), {7, 11}, 1);
  const auto residual_for = [&](float size) {
    const PointValues f = random_points<float>(problem.rectangle(), 1, size);
    const Vector<float> source = vector_of<float>(problem.domain(), 1, entries_of(f));
    return solve(problem, source, Vector<float>(problem.domain()), jacobi_sweeps(5)).residual / size;
  };
  EXPECT_DOUBLE_EQ(residual_for(0x1p-90F), residual_for(1));
  EXPECT_DOUBLE_EQ(residual_for(0x1p100F), residual_for(1));
}

struct Bubble {
  KOKKOS_INLINE_FUNCTION double operator()(double x, double y) const { return (1 - x * x) * (1 - y * y); }
};

struct BubbleSource {
  KOKKOS_INLINE_FUNCTION double operator()(double x, double y) const {
    return -0.0543 * Bubble()(x, y) - 2 * (1 - x * x) - 2 * (1 - y * y);
  }
};

TEST(Jacobi, GivesTheClassicBenchmarksFiguresInEveryStyle) {
  if (detail::imitates_gpu) GTEST_SKIP() << "too slow under the sanitizers";
  const Helmholtz<double> problem(world(), {500, 500}, 0.0543);
  for (const Threading style : all_styles) {
    const Vector<double> f(problem.domain());
    const Vector<double> u(problem.domain());
    problem.fill(f, BubbleSource());
    EXPECT_NEAR(solve(problem, f, u, jacobi_sweeps(5000, 1, style)).residual, 1.958016864e-08, 1e-17) << name(style);
    problem.fill(f, Bubble());
    axpby(-1, f, 1, u);
    EXPECT_NEAR(norm(u) / (500 * 500), 9.622645318e-04, 1e-13) << name(style);
  }
}

TEST(Jacobi, OvershootsAToleranceByLessThanOnePassAndReportsTheSweepsDone) {
  const Helmholtz<double> problem(world(), {12, 9}, 2);
  const SerialHelmholtz serial{problem.rectangle(), 2};
  const PointValues f = random_points<double>(serial.points, 1);
  PointValues u(f.size(), 0);
  const Vector<double> iterate(problem.domain());
  HelmholtzOptions options{HelmholtzMethod::jacobi, 1e-6};
  options.sweeps_per_pass = 5;
  std::vector<Index> announced;
  options.progress = [&](const SolveProgress& progress) { announced.push_back(progress.iteration); };
  const SolveReport report = solve(problem, vector_of<double>(problem.domain(), 1, entries_of(f)), iterate, options);

  Index needed = 1;
  for (Index sweep = 0; sweep < report.iterations; ++sweep) needed += serial.sweep(f, 1, u) > 1e-6 ? 1 : 0;
  EXPECT_TRUE(report.converged());
  EXPECT_THAT(report.iterations - needed, testing::AllOf(testing::Ge(0), testing::Lt(5)));
  EXPECT_TRUE(holds(iterate, entries_of(u), 1e-14));
  EXPECT_EQ(announced.size(), report.iterations / 5);
}

TEST(Jacobi, StopsAtAToleranceThatRoundingForbids) {
  const Helmholtz<float> problem(world(), {7, 6}, 1);
  HelmholtzOptions options{HelmholtzMethod::jacobi, 1e-30, std::nullopt, 0.7};
  options.sweeps_per_pass = 16;
  const SolveReport report =
      solve(problem, random_vector<float>(problem.domain(), 1, 1), Vector<float>(problem.domain()), options);
  EXPECT_EQ(report.reason, StopReason::stagnation);
  EXPECT_LT(report.residual, 1e-8);
}

TEST(Jacobi, NeedsThreeGridsAndOneExchangeForEachPass) {
  const Communicator ranks = world();
  const Index rows = detail::imitates_gpu ? 60 : 600;
  const perf::AllocationMeter meter("twill");
  const Helmholtz<double> problem(ranks, {rows * ranks.size(), 200}, 1, {ranks.size(), 1});
  const Vector<double> f = random_vector<double>(problem.domain(), 1, 1);
  const Vector<double> u(problem.domain());
  const auto messages_for = [&](Index passes) {
    HelmholtzOptions options = jacobi_sweeps(2 * passes);
    options.sweeps_per_pass = 2;
    const HelmholtzSolver<double> solver(problem, options);
    const Traffic before = traffic();
    static_cast<void>(solver.solve(f, u));
    return (traffic() - before).messages;
  };
  const int neighbours = (ranks.rank() > 0 ? 1 : 0) + (ranks.rank() + 1 < ranks.size() ? 1 : 0);
  const bool sums_each_residual = ranks.size() > 1 && !Machine::is_asynchronous;
  EXPECT_EQ(messages_for(3) - messages_for(2), neighbours + (sums_each_residual ? 1 : 0));
  const Index halo_rows = 64;
  EXPECT_LE(meter.peak_bytes(), (3 * rows + halo_rows) * 200 * 8);
}

}  // namespace
}  // namespace twill::test
