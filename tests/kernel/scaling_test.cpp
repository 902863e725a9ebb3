#include <twill/algorithms/kernel/kernel_solver.hpp>
#include <twill/comm/traffic.hpp>
#include <twill/perf/allocation_meter.hpp>
#include <twill/tests/kernel/clouds.hpp>

// What a rank sends and holds as points and ranks grow.
namespace twill::test {
namespace {

/// CI's stage `scaling` sets it, and prints the figures of docs/results.md.
const bool is_full = std::getenv("TWILL_FULL_COUNTS") != nullptr;

/// Each of a square number of ranks gives a patch of the unit square, or else points from all over it. The patches
/// reach just beyond cells of the grid, which is the hardest way to lie.
Vector<double> points_in_square(const Communicator& ranks, Index count, bool in_patches) {
  const Distribution rows(ranks, count);
  const Index side = in_patches ? std::lround(std::sqrt(ranks.size())) : 1;
  const Index patch[] = {ranks.rank() % side, ranks.rank() / side % side};
  return vector_of<double>(rows, 2, [&](Index i, Index axis) {
    return 1.00002 * (static_cast<double>(patch[axis]) + (1 + RandomEntries<double>(1)(i, axis)) / 2) /
           static_cast<double>(side);
  });
}

template <class Work>
double most_bytes_sent(const Work& work) {
  const Traffic before = traffic();
  work();
  return static_cast<double>(all_reduce(world(), Index{(traffic() - before).bytes}, Reduction::max));
}

void expect_ratio(const char* what, double first, double second, double most) {
  if (is_full && world().rank() == 0) std::cout << what << ": " << first << ", then " << second << '\n';
  EXPECT_LE(second / first, most) << what << ": " << first << ", then " << second;
}

TEST(NestedScaling, AProductSendsOnlyBoundaries) {
  const auto sent = [](Index count) {
    const KernelMatrix<double> k(world(), points_in_square(world(), count, true).local(), Matern32{0.1}, 0,
                                 nesting(1e-8, 0));
    const Vector<double> x = random_vector<double>(k.domain(), 1, 2);
    const Vector<double> y(k.range());
    EXPECT_LT(k.compression().error, 1e-7);
    return most_bytes_sent([&] { k.apply(1, x, 0, y); });
  };
  const Index few = is_full ? 100000 : 25000;
  expect_ratio("bytes of a product, for 16 times the points", sent(few), sent(16 * few), 5);
}

TEST(NestedScaling, SoDoesAnIterationHoweverThePointsAreGiven) {
  const auto sent = [](Index count) {
    const KernelMatrix<double> k(world(), points_in_square(world(), count, false).local(), Matern32{0.1}, 0.01,
                                 nesting(std::nullopt, 0));
    const Vector<double> b = random_vector<double>(k.range(), 1, 2);
    std::vector<std::int64_t> totals;
    KernelSolveOptions options{1e-4, 3, KernelPreconditioner::sparse_inverse, 0, 10};
    options.progress = [&](const SolveProgress& /*now*/) { totals.push_back(traffic().bytes); };
    EXPECT_EQ(solve(k, b, Vector<double>(k.domain()), options).iterations, 3);
    return static_cast<double>(all_reduce(world(), Index{totals.at(2) - totals.at(1)}, Reduction::max));
  };
  const Index few = is_full ? 100000 : 12000;
  expect_ratio("bytes of an iteration, for 16 times the points", sent(few), sent(16 * few), 5);
}

TEST(NestedScaling, ARankHoldsLittleMoreThanItsShareOfASolve) {
  const Index count = is_full ? 1000000 : 240000;
  const auto peak_bytes = [&](int rank_count) {
    const Communicator ranks = world().split(world().rank() / rank_count, world().rank());
    Index peak = 0;
    if (world().rank() < rank_count) {
      const Vector<double> points = points_in_square(ranks, count, false);
      const Vector<double> b = random_vector<double>(points.distribution(), 1, 2);
      const Vector<double> w(points.distribution());
      const perf::AllocationMeter meter;
      const KernelMatrix<double> k(ranks, points.local(), Matern32{20 / std::sqrt(count)}, 0.01);
      const KernelReport report = solve(k, b, w, {is_full ? 1e-6 : 1e-2});
      EXPECT_TRUE(report.converged());
      EXPECT_EQ(report.method, KernelMethod::nested);
      peak = meter.peak_bytes();
    }
    return static_cast<double>(all_reduce(world(), peak, Reduction::max));
  };
  expect_ratio("peak bytes of a solve, on 4 and on 16 ranks", peak_bytes(4), peak_bytes(16), 0.35);
}

}  // namespace
}  // namespace twill::test
