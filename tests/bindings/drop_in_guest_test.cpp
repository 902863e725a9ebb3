#include <malloc.h>

#include <cfenv>
#include <csignal>
#include <thread>
#include <twill/core/detail/backend.hpp>
#include <twill/core/detail/platform.hpp>
#include <twill/core/launch.hpp>
#include <twill/tests/bindings/drop_in.hpp>

namespace twill::drop_in {
namespace {

/// The second difference, whose eigenvalues are known.
struct ChainProblem {
  ChainProblem(const Context& grid, int n, int block)
      : a(grid, {n, n, block, block}, [](int i, int j) { return i == j                 ? 2.0
                                                                : std::abs(i - j) == 1 ? -1.0
                                                                                       : 0.0; }),
        z(a),
        solver("syevd", n, grid) {
    solver.query(stand_in().routine<double>("syevd"), a, a, z);
  }

  void solve(const Library& library = stand_in()) {
    Array<double> copy = a;
    solver.solve(library.routine<double>("syevd"), copy, copy, z);
  }

  void expect_solved() const {
    EXPECT_EQ(solver.info, 0);
    EXPECT_NEAR(solver.values[0], 2 - 2 * std::cos(M_PI / (solver.n + 1)), 1e-13);
  }

  Array<double> a;
  Array<double> z;
  Eigensolver<double> solver;
};

/// Of OpenMP's threads, or the only one.
std::vector<int> traps_of_each_thread(int traps_to_set = -1) {
  std::vector<int> traps(detail::host_thread_count());
  detail::for_each_index_on<Kokkos::DefaultHostExecutionSpace>("traps", detail::host_thread_count(), [&](Index thread) {
    if (traps_to_set >= 0) {
      fedisableexcept(FE_ALL_EXCEPT);
      std::feclearexcept(FE_ALL_EXCEPT);
      feenableexcept(traps_to_set);
    }
    traps[thread] = fegetexcept();
  });
  return traps;
}

TEST(DropInGuest, LeavesTheHostsSettingsAsTheyWere) {
  const Context grid(stand_in(), 1, world_size());
  const int threads = detail::openmp_thread_count();
  const std::vector<int> cores = detail::cores_of_this_thread();
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (const int number : {SIGINT, SIGTERM, SIGFPE, SIGSEGV, SIGABRT, SIGBUS}) {
      struct sigaction action {};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const std::vector<void (*)(int)> signals = handlers();
  const std::vector<int> traps = traps_of_each_thread(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
  std::fesetround(FE_UPWARD);

  ChainProblem problem(grid, 150, 8);
  problem.solve();
  // Finding NaN takes arithmetic that would trap.
  Array<double> undefined(grid, {90, 90, 8, 8}, [](int, int) { return std::numeric_limits<double>::infinity(); });
  Array<double> product = undefined;
  call(stand_in().routine<double>("gemm"), 'N', 'N', 90, 90, 90, 1.0, undefined, problem.a, 0.0, product);

  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(std::fetestexcept(FE_INVALID), 0);
  EXPECT_EQ(traps_of_each_thread(), traps);
  std::fesetround(FE_TONEAREST);
  traps_of_each_thread(0);
  EXPECT_EQ(detail::openmp_thread_count(), threads);
  EXPECT_EQ(detail::cores_of_this_thread(), cores);
  EXPECT_EQ(handlers(), signals);
  EXPECT_TRUE(Kokkos::is_initialized());
  EXPECT_TRUE(std::isnan(product.entries[0]));
  problem.expect_solved();
}

TEST(DropInGuest, ServesAGridOfSomeRanks) {
  const Context part(stand_in(), 1, std::max(1, world_size() - 1));
  if (part.row < 0) return;
  ChainProblem problem(part, 30, 4);
  problem.solve();
  problem.expect_solved();
}

TEST(DropInGuest, MemoryDoesNotGrowOverCallsOnChangingGrids) {
  const auto call_often = [](int calls) {
    for (int turn = 0; turn < calls; ++turn) {
      const int rows = turn % 2 == 0 ? 1 : world_size();
      const Context grid(stand_in(), rows, world_size() / rows);
      ChainProblem problem(grid, 20 + turn % 10, 1 + turn % 5);
      problem.solve();
      problem.expect_solved();
    }
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const bool is_slow = detail::gpu_shaped || world_size() > 2;
  const std::size_t before = call_often(is_slow ? 10 : 100);
  // One grid that stayed would take more than a kilobyte each time.
  EXPECT_LE(call_often(is_slow ? 20 : 1000), before + 200000);
}

TEST(DropInGuest, KeepsNoMoreThanItsLimit) {
  if (detail::gpu_shaped) GTEST_SKIP() << "the heap does not hold the workspace";
  const Context grid(stand_in(), 1, world_size());
  ChainProblem problem(grid, 600, 32);
  const auto held = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = held();
  problem.solve();
  // CTest sets TWILL_SCALAPACK_MEMORY=1, and MPI keeps some of its own.
  EXPECT_LE(held(), before + (std::size_t{2} << 20U));
  problem.expect_solved();
}

TEST(DropInPassesOn, ArgumentsThatOneRankHasWrong) {
  const Context grid(stand_in(), 1, world_size());
  const bool is_odd_one = grid.column == world_size() - 1;
  const auto expect_same_info = [&](const std::function<int(const Library&)>& run) {
    const int expected = run(scalapack());
    EXPECT_LT(expected, 0);
    EXPECT_EQ(run(stand_in()), expected);
  };
  expect_same_info([&](const Library& library) {
    ChainProblem problem(grid, 24, 2);
    if (is_odd_one) --problem.solver.work_size;
    problem.solve(library);
    return problem.solver.info;
  });
  expect_same_info([&](const Library& library) {
    ChainProblem problem(grid, 24, 2);
    if (is_odd_one) problem.a.descriptor[8] = 3;
    int info = 0;
    call(library.routine<double>("potrf"), 'L', 24, problem.a, info);
    return info;
  });
  for (const char letter : {'X', world_size() > 1 ? 'U' : '?'}) {
    expect_same_info([&](const Library& library) {
      ChainProblem problem(grid, 24, 2);
      Array<double> factor = problem.a;
      int info = 0;
      call(library.routine<double>("potrf"), is_odd_one ? letter : 'L', 24, factor, info);
      EXPECT_EQ(factor.entries, problem.a.entries);
      return info;
    });
  }
}

TEST(DropInPassesOn, AReplicatedOperand) {
  const Context grid(stand_in(), world_size(), 1);
  const Array<double> b(grid, {20, 20, 3, 3}, scattered_entries<double>(1));
  Array<double> everywhere(grid, {20, 20, 20, 20, grid.row}, scattered_entries<double>(2));
  everywhere.descriptor[6] = -1;
  expect_same_effect(b, 20, [&](const Library& library, Array<double>& sum) {
    call(library.routine<double>("gemm"), 'N', 'N', 20, 20, 20, 1.0, everywhere, b, 1.0, sum);
  });
}

TEST(DropInPassesOn, ACallFromAnotherThread) {
  const Context grid(stand_in(), 1, world_size());
  ChainProblem problem(grid, 40, 4);
  problem.solve();
  // No other thread calls MPI meanwhile, which is all that MPI needs in practice.
  problem.solver.values[0] = 0;
  std::thread([&] { problem.solve(); }).join();
  problem.expect_solved();
}

}  // namespace
}  // namespace twill::drop_in
