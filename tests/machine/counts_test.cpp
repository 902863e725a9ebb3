#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/eigen/generalized.hpp>
#include <twill/algorithms/regression/gaussian_process.hpp>
#include <twill/algorithms/stencil/multigrid_solver.hpp>
#include <twill/perf/counts.hpp>
#include <twill/perf/hermitian_entries.hpp>
#include <twill/perf/tuning/trials.hpp>
#include <twill/tests/kernel/clouds.hpp>
#include <twill/tests/kronecker/reference.hpp>
#include <twill/tests/support/machines.hpp>

// The launches and waits that the solvers would make on one H100.
namespace twill::test {
namespace {

/// CI's stage `counts` sets it, and prints the figures of docs/gpus.md.
const bool is_full = std::getenv("TWILL_FULL_COUNTS") != nullptr;

class CountedAsH100 : public testing::Test {
 protected:
  void SetUp() override {
    if (Machine::team_width == 1 || world().size() > 1) GTEST_SKIP() << "needs one rank of a device-shaped build";
    scope_.emplace(shipped_machine("h100"));
  }

  static perf::Counts counts_of_trial(const perf::Trial& trial) {
    const perf::Contender contender = trial.contender();
    EXPECT_LE(contender.check(), trial.problem.tolerance);
    return perf::count_one_run(world(), contender).value_or(perf::Counts());
  }

  /// At the study's largest size, or else with the problem and the card both made smaller.
  static void expect_filled(perf::Trial (*make)(const Communicator&, Index), Index largest, Index small,
                            bool warms_up = false) {
    detail::MachineDescription card = detail::machine_description();
    if (!is_full) {
      card[detail::MachineKey::multiprocessors] = 2;
      card[detail::MachineKey::concurrent_teams] = 16;
    }
    const detail::ScopedMachine scope(card);
    const perf::Contender contender = make(world(), is_full ? largest : small).contender();
    if (warms_up) contender.run();
    const perf::Counts counts = perf::count_one_run(world(), contender).value_or(perf::Counts());
    if (is_full) std::cout << perf::counts_text(counts);
    EXPECT_GE(counts.filled, 0.9) << perf::counts_text(counts);
  }

 private:
  std::optional<detail::ScopedMachine> scope_;
};

TEST_F(CountedAsH100, TheMultiplyFillsIt) {
  expect_filled(perf::multiply_trial, 4096, 256);
}

TEST_F(CountedAsH100, TheEigensolverFillsIt) {
  expect_filled(perf::eigen_trial, 4000, 480);
}

TEST_F(CountedAsH100, AKroneckerProductFillsIt) {
  expect_filled(perf::kronecker_trial, 12000, 300);
}

TEST_F(CountedAsH100, JacobiFillsIt) {
  expect_filled(perf::jacobi_trial, 8000, 300);
}

TEST_F(CountedAsH100, TheFusedProductFillsIt) {
  expect_filled(perf::fused_trial, 16000, 1500);
}

TEST_F(CountedAsH100, AHierarchicalMatrixFillsIt) {
  expect_filled(perf::hierarchical_build_trial, 100000, 1500);
  expect_filled(perf::hierarchical_product_trial, 100000, 1500, true);
}

TEST_F(CountedAsH100, NestedBasesFillIt) {
  expect_filled(perf::nested_build_trial, 1000000, 6000);
  expect_filled(perf::nested_product_trial, 1000000, 6000, true);
}

TEST_F(CountedAsH100, AnEigenproblemTakesFewLaunchesAndWaits) {
  const Index n = 1000;
  const perf::Counts counts =
      perf::count_one_run(world(), perf::eigen_trial(world(), n).contender()).value_or(perf::Counts());
  if (is_full) std::cout << perf::counts_text(counts);
  EXPECT_THAT(counts.launches, testing::AllOf(testing::Ge(2 * n), testing::Le(2.5 * n))) << perf::counts_text(counts);
  // About 25, and more where this first call makes the scratch memory of Twill's own gemm grow.
  EXPECT_LE(counts.host_waits, 50);
  // One for each level below the root.
  EXPECT_EQ(counts.own.kernels.at("twill::eigen::small_merges").launches, 5);
}

TEST_F(CountedAsH100, SoDoTwoStagesAGeneralizedProblemAndCholesky) {
  const Index n = is_full ? 1000 : 320;
  // The phases that do not grow with the order weigh more in a small problem.
  const double most_launches = (is_full ? 2.5 : 3) * static_cast<double>(n);
  const Matrix<double> s = perf::positive_definite_matrix<double>(Grid(world()), n, {});
  const Matrix<double> a = s.clone();
  a.fill(RandomEntries<double>(1));
  const auto expect_few = [&](const char* what, Index waits, const std::function<void()>& work) {
    const detail::ProfileCounts counts = counts_of(work);
    if (is_full) std::cout << what << ": " << counts.all.launches << " launches, " << counts.host_waits << " waits\n";
    EXPECT_LE(counts.all.launches, most_launches) << what;
    EXPECT_LE(counts.host_waits, waits) << what;
  };
  for (const ReductionStages stages : {ReductionStages::one, ReductionStages::two}) {
    EighOptions options;
    options.stages = stages;
    GeneralizedEighPlan plan(s, options);
    const Matrix<double> vectors = s.clone();
    expect_few(name(stages), 60, [&] { plan.apply(a, Eigenvalues<double>("values", n), vectors); });
  }
  expect_few("Cholesky", 5, [&] { potrf(Triangle::lower, s); });
}

TEST_F(CountedAsH100, AKrylovIterationTakesFewLaunchesAndRarelyWaits) {
  const Distribution rows(world(), 600);
  const auto spread = [](Index i, Index /*column*/) { return Exact(1 + static_cast<double>(i * i)); };
  // Each of these is one launch.
  const Operator<double> a = diagonal_operator(vector_of<double>(rows, 1, spread));
  const Operator<double> identity = diagonal_operator(vector_of<double>(rows, 1, all_equal(1)));
  const Vector<double> b = random_vector<double>(rows, 2, 1);
  a.apply(1, b.clone(), 0, b);
  const auto expect_each = [&](Index launches, const std::function<void(const SolveProgress&)>& progress,
                               const auto& solve) {
    const auto counts_after = [&](Index iterations) {
      const Vector<double> x(rows, 2);
      return counts_of([&] { EXPECT_EQ(solve(x, SolveOptions{1e-14, iterations, progress}).iterations, iterations); });
    };
    const detail::ProfileCounts few = counts_after(40);
    const detail::ProfileCounts more = counts_after(80);
    EXPECT_EQ(more.all.launches - few.all.launches, 40 * launches);
    EXPECT_LE(more.host_waits - few.host_waits, progress ? 40 : 10);
  };
  const auto plain = [&](const auto& x, const auto& options) { return cg(a, b, x, options); };
  expect_each(3 + 1, {}, plain);
  expect_each(
      3 + 1, [](const SolveProgress& /*now*/) {}, plain);
  expect_each(3 + 2, {}, [&](const auto& x, const auto& options) { return cg(a, identity, b, x, options); });
  expect_each(
      5 + 2, [](const SolveProgress& /*now*/) {},
      [&](const auto& x, const auto& options) { return bicgstab(a, b, x, options); });
}

TEST_F(CountedAsH100, JacobiWaitsOnlyAtItsEnd) {
  const perf::Counts counts = counts_of_trial(perf::jacobi_trial(world(), 40));
  EXPECT_EQ(counts.own.kernels.at("twill::stencil::jacobi").launches, 200 / 4);
  EXPECT_EQ(counts.host_waits, 1);
}

TEST_F(CountedAsH100, MultigridWaitsOnceAnIterationAndLaunchesItsCoarseLevelsTogether) {
  const Mesh mesh(world(), std::vector<MeshAxis>(3, {is_full ? 257 : 33}));
  const Elliptic<double> a(mesh);
  const Vector<double> f = random_vector<double>(a.domain(), 1, 1);
  const auto counts_after = [&](Index iterations) {
    const MultigridSolver<double> solver(a, {0.0, iterations});
    const Vector<double> u(a.domain());
    (void)solver.solve(f, u.clone());
    return counts_of([&] { EXPECT_EQ(solver.solve(f, u).iterations, iterations); });
  };
  const detail::ProfileCounts few = counts_after(1);
  const detail::ProfileCounts more = counts_after(3);
  EXPECT_EQ(more.host_waits - few.host_waits, 2);
  EXPECT_EQ(more.kernels.at("twill::stencil::coarse_levels").launches, 3);
  // Seven for CG, one for the coarse levels, and for each finer one two passes and two transfers along each axis.
  EXPECT_EQ(more.all.launches - few.all.launches, 2 * (7 + 1 + 8 * (is_full ? 4 : 1)));
  if (is_full) {
    EXPECT_GE(more.all.filled(), 0.9);
  }
}

TEST_F(CountedAsH100, AKroneckerProductNeverWaitsAndSharesPasses) {
  const PlainProduct product = random_squares<double>({22, 22, 16, 24});
  const Kronecker<double> a(world(), as_factors<double>(product));
  const Vector<double> x = random_vector<double>(a.domain(), 1, 1);
  const Vector<double> y(a.range());
  const detail::ProfileCounts counts = counts_of([&] { a.apply(1, x, 0, y); });
  EXPECT_EQ(counts.all.launches, 2);
  EXPECT_EQ(counts.host_waits, 0);
  EXPECT_TRUE(holds(y, listed(product_by_axes(product, random_entries<double>(1), x.rows())), 1e-12));
}

TEST_F(CountedAsH100, AHierarchicalMatrixWaitsOnlyForTheLevelsOfItsBuild) {
  const auto waits_of_build = [](Index n, double tolerance) {
    const KernelMatrix<double> k = matrix_of(random_cloud(n, 1, 1), Gaussian{0.3}, 0, compressing(tolerance, 32));
    const Vector<double> x = random_vector<double>(k.domain(), 1, 1);
    const Vector<double> y(k.range());
    const Index waits = counts_of([&] { k.apply(1, x, 0, y); }).host_waits;
    EXPECT_EQ(counts_of([&] { k.apply(1, x, 0, y); }).host_waits, 0);
    return waits;
  };
  const Index few = waits_of_build(256, 1e-3);
  // A block of high rank may fail, and go down one more level.
  EXPECT_LE(waits_of_build(256, 1e-11), few + 30);
  // Eight times the blocks, on three or four more levels.
  EXPECT_LE(waits_of_build(2048, 1e-3), few + Index{4} * 20);
}

TEST_F(CountedAsH100, NestedBasesLaunchAndWaitOnlyLevelByLevel) {
  const auto build_and_product = [](Index n) {
    const KernelMatrix<double> k = matrix_of(random_cloud(n, 1, 1), Matern32{0.3}, 0, nesting(1e-6, 48));
    const Vector<double> x = random_vector<double>(k.domain(), 1, 1);
    const Vector<double> y(k.range());
    const detail::ProfileCounts build = counts_of([&] { k.apply(1, x, 0, y); });
    return std::pair(build, counts_of([&] { k.apply(1, x, 0, y); }));
  };
  const auto [small_build, small_product] = build_and_product(512);
  // Eight times the cells, on three more levels.
  const auto [build, product] = build_and_product(4096);
  EXPECT_EQ(product.host_waits, 0);
  EXPECT_LE(product.all.launches, small_product.all.launches + Index{3} * 7);
  EXPECT_LE(build.host_waits, small_build.host_waits + Index{3} * 60);
}

TEST_F(CountedAsH100, AStepOfAnEstimationTakesFewLaunchesAndWaits) {
  const Vector<double> points = points_of(random_cloud(100, 2, 1));
  const Vector<double> values = random_vector<double>(points.distribution(), 1, 2);
  const auto counts_after = [&](Index steps) {
    GaussianProcessOptions options{KernelFamily::matern12};
    options.estimation = {6, 0, 0, steps};
    options.matrix.method = KernelMethod::dense;
    return counts_of([&] { EXPECT_EQ(fit_gaussian_process(points, values, options).report.iterations, steps); });
  };
  const detail::ProfileCounts one = counts_after(1);
  const detail::ProfileCounts three = counts_after(3);
  EXPECT_LE(three.all.launches - one.all.launches, 2 * 5);
  EXPECT_LE(three.host_waits - one.host_waits, 2 * 6);
}

TEST_F(CountedAsH100, ALargeBlockGetsManyTeams) {
  const Index side = 1100;
  const Cloud targets = random_cloud(side, 2, 1);
  Cloud sources = random_cloud(side, 2, 2);
  for (auto& point : sources) point[0] += 2;
  const Numbers x = random_numbers(side, 3);
  const Multiquadric kernel{0.5};
  const Numbers wanted = dense_product(kernel.on_host(), targets, sources, x);
  // The tighter one needs more turns than the teams share.
  for (const double tolerance : {1e-3, 1e-13}) {
    const KernelMatrix<double> k(world(), points_of<double>(targets).local(), points_of<double>(sources).local(),
                                 kernel, compressing(tolerance, side));
    const detail::ProfileCounts counts =
        counts_of([&] { EXPECT_LT(relative_gap(times(k, x), wanted), 10 * tolerance); });
    EXPECT_EQ(counts.kernels.count("twill::hierarchical::line_segments"), 1);
    EXPECT_EQ(k.compression().low_rank_blocks, 1);
  }
}

TEST_F(CountedAsH100, NoMatrixCrossesToTheHostInSolves) {
  const Index n = 300;
  for (const KernelMethod method : {KernelMethod::low_rank, KernelMethod::dense}) {
    const KernelMatrix<double> k = matrix_of(random_cloud(n, 6, 1), Gaussian{0.3}, 0.01, {method});
    const Vector<double> b = random_vector<double>(k.range(), 1, 1);
    const Vector<double> w(k.domain());
    const Index rank = method == KernelMethod::dense ? 0 : n;
    const detail::ProfileCounts factored = counts_of([&] { EXPECT_EQ(solve(k, b, w).rank, rank); });
    EXPECT_LT(factored.device_host_bytes, n * n * Index{sizeof(double)} / 10) << name(method);
  }

  const Helmholtz<double> problem(world(), {200, 200}, 1);
  const Vector<double> f = random_vector<double>(problem.domain(), 1, 1);
  const Vector<double> u(problem.domain());
  const detail::ProfileCounts direct = counts_of([&] { EXPECT_LT(solve(problem, f, u).residual, 1e-10); });
  EXPECT_LT(direct.device_host_bytes, f.rows() * Index{sizeof(double)} / 10);
}

}  // namespace
}  // namespace twill::test
