#include <twill/perf/allocation_meter.hpp>
#include <twill/tests/eigen/accuracy.hpp>

namespace twill::test {
namespace {

// In float, MRRR's vectors have digits to spare, so no fallback comes between.
TEST(EighResources, APlanAllocatesOnlyOnceWhateverTheEntries) {
  const Grid grid(world());
  const Index n = 70;
  const Symmetric first = with_spectrum(list_of(n, [](double k) { return k; }));
  const Symmetric second = with_spectrum(list_of(n, [](double k) { return k * (k + 50); }));
  const Matrix<float> a = lower_triangle<float>(first, grid);
  const Matrix<float> b = lower_triangle<float>(second, grid);
  for (const auto& [solver, stages] : {std::pair(TridiagonalSolver::divide, ReductionStages::one),
                                       std::pair(TridiagonalSolver::mrrr, ReductionStages::one),
                                       std::pair(TridiagonalSolver::bisection, ReductionStages::one),
                                       std::pair(TridiagonalSolver::divide, ReductionStages::two)}) {
    Eigenpairs<float> pairs{Eigenvalues<float>("values", n), Matrix<float>(grid, n, n), {}};
    EighOptions options = by(solver);
    options.stages = stages;
    EighPlan made(a, pairs.vectors, options);
    made.apply(a, pairs.values, pairs.vectors);
    EighPlan plan = std::move(made);
    EXPECT_GT(plan.workspace_bytes(), 0);
    {
      // How many messages are staged at once depends on when the other ranks come.
      const perf::AllocationMeter meter("twill", "twill::comm::");
      pairs.report = plan.apply(b, pairs.values, pairs.vectors);
      EXPECT_EQ(meter.peak_bytes(), 0) << name(solver);
    }
    expect_pairs(second, pairs);
  }
}

TEST(EighResources, EveryPhaseIsTimedAndAColumnTakesAtMostThreeCollectives) {
  const Index n = 96;
  const Symmetric a = random_symmetric(n, 2);
  for (const Grid& grid : all_grids(world())) {
    for (const Index width : {1, 16}) {
      EighOptions options;
      options.panel_width = width;
      const EighReport report = expect_solved<double>(a, grid, options).report;
      // One more for each panel, and three for the set-up and the result.
      EXPECT_LE(report.reduction.traffic.collectives, 3 * n + (width > 1 ? n / width : 0) + 3);
      for (const PhaseCost& phase :
           {report.redistribution, report.reduction, report.tridiagonal_solve, report.back_transformation}) {
        EXPECT_GT(phase.seconds, 0);
      }
    }
  }
}

TEST(EighResources, TwoStagesTakeTwoCollectivesForEachPanel) {
  const Index n = 96;
  EighOptions options;
  options.stages = ReductionStages::two;
  for (const Grid& grid : all_grids(world())) {
    const EighReport report = expect_solved<double>(random_symmetric(n, 2), grid, options).report;
    EXPECT_LE(report.reduction.traffic.collectives, 2 * n / 32 + 2);
  }
}

}  // namespace
}  // namespace twill::test
