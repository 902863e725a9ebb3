#include <twill/algorithms/dense/detail/product.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/comm/session.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/lanes.hpp>
#include <twill/tests/support/machines.hpp>
#include <twill/tests/support/world.hpp>

namespace twill::test {
namespace {

struct DoNothing {
  KOKKOS_INLINE_FUNCTION void operator()(Index /*i*/) const {}
  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<double>& /*lanes*/, Index /*item*/) const {}
};

TEST(Profile, CountsAWaitOnlyWhileWorkIsQueued) {
  const detail::Array<double> numbers("numbers", 10);
  const detail::ProfileCounts counts = counts_of([&] {
    finish_kernels();
    for_each_index("first", 3, DoNothing{});
    for_each_index("first", 3, DoNothing{});
    for_each_index("empty", 0, DoNothing{});
    finish_kernels();
    finish_kernels();
    for_each_on_lanes<double>("second", 1, DoNothing{});
    EXPECT_EQ(detail::downloaded(numbers), std::vector<double>(10));
  });
  EXPECT_EQ(counts.all.launches, 3);
  EXPECT_EQ(counts.kernels.at("first").launches, 2);
  EXPECT_EQ(counts.host_waits, Machine::is_asynchronous ? 2 : 0);
  EXPECT_EQ(counts.device_host_bytes, Machine::is_asynchronous ? 80 : 0);
}

TEST(Profile, WeighsHowFullEachLaunchIs) {
  detail::MachineDescription description;
  description[detail::MachineKey::multiprocessors] = 4;
  const detail::ScopedMachine scope(description);
  const Index full = Machine::team_width > 1 ? 2048 : 4;
  const detail::ProfileCounts counts = counts_of([&] {
    for_each_index("quarter", full / 4, DoNothing{});
    for_each_index("twice", 2 * full, DoNothing{});
  });
  EXPECT_DOUBLE_EQ(counts.kernels.at("quarter").filled(), 0.25);
  EXPECT_DOUBLE_EQ(counts.kernels.at("twice").filled(), 1);
  EXPECT_DOUBLE_EQ(counts.all.filled(), (0.25 + 8) / 9);
}

TEST(Profile, ShowsThatReductionsTakeDeviceMemoryIfMpiDoes) {
  const Communicator ranks = world();
  const auto numbers = detail::joined<double>("numbers", {detail::array_of("one", 1.0), detail::array_of("two", 2.0)});
  const detail::ProfileCounts counts = counts_of([&] {
    all_reduce(ranks, numbers);
    detail::sum_over_ranks(ranks, numbers.data(), 2);
    reduce(ranks, numbers, 0);
  });
  const double factor = std::pow(ranks.size(), ranks.rank() == 0 ? 3 : 2);
  EXPECT_THAT(detail::downloaded(numbers), testing::ElementsAre(factor, 2 * factor));
  EXPECT_EQ(counts.device_host_bytes > 0, Machine::is_asynchronous && ranks.size() > 1 && !uses_gpu_aware_mpi());
}

TEST(Profile, ShowsThatPanelsArriveWhileTheGemmIsQueued) {
  if (!Machine::is_asynchronous) GTEST_SKIP() << "a CPU polls between pieces of the product";
  const Communicator ranks = world();
  const LocalMatrix<double> a("a", 50, 50);
  const LocalMatrix<double> c("c", 50, 50);
  const LocalMatrix<double> panel("panel", 300, 300);
  detail::RequestQueue pending;
  pending.add(begin_broadcast(ranks, panel, 0));
  const detail::ProfileCounts counts = counts_of([&] {
    detail::dense::multiply_local<double>(1, {a, {}, nullptr}, {a, {}, nullptr}, 0, {c, {}, nullptr}, pending);
  });
  EXPECT_TRUE(detail::CommunicatorAccess::context(ranks).active.empty());
  EXPECT_EQ(counts.host_waits, 0);
}

}  // namespace
}  // namespace twill::test
