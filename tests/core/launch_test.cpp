#include <gtest/gtest.h>

#include <cstdlib>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/team_lanes.hpp>
#include <twill/tests/support/launch_log.hpp>
#include <twill/tests/support/lowered_limits.hpp>

namespace twill::detail {
namespace {

struct CountVisits {
  int* visits;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { Kokkos::atomic_add(visits + i, 1); }
  /// Every lane runs this.
  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<float>& /*lanes*/, Index item) const { (*this)(item); }
};

TEST(ForEachIndex, SplitsALongRangeAndVisitsEachIndexOnce) {
  const test::LoweredLimit limit(&Limits::range_items, 100);
  for (const Index count : {0, 100, 101, 1000}) {
    const Array<int> visits("visits", count);
    const test::LaunchLog log;
    for_each_index("visit", count, CountVisits{visits.data()});
    EXPECT_EQ(log.starting_with("visit"), divide_up(count, 100));
    EXPECT_EQ(downloaded(visits), std::vector<int>(count, 1));
  }
}

TEST(Lanes, AreAsManyAsTheDeviceSays) {
  const Array<int> visits("visits", 37);
  for_each_on_lanes<float>("visit", length(visits), CountVisits{visits.data()});
  EXPECT_EQ(downloaded(visits), std::vector<int>(visits.size(), on_gpu ? machine().lanes : 1));
  EXPECT_LE(machine().warps_per_team * machine().lanes, 256);
  // CI's runs for each width say which they mean, in case a runtime ignores their setting.
  if (const char* expected = std::getenv("TWILL_EXPECTED_LANES")) {
    EXPECT_EQ(machine().lanes, std::stoi(expected));
  }
}

struct CountEntryVisits {
  int* visits;
  Index rows;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const { Kokkos::atomic_add(visits + i + j * rows, 1); }
};

TEST(ForEachEntry, VisitsEachEntryOnce) {
  for (const auto& [rows, columns] : {std::pair(0, 3), std::pair(3, 0), std::pair(1, 1), std::pair(2100, 11),
                                      std::pair(5, 900), std::pair(70001, 1)}) {
    const Array<int> visits("visits", Index{rows} * columns);
    for_each_entry("visit", rows, columns, CountEntryVisits{visits.data(), rows});
    EXPECT_EQ(downloaded(visits), std::vector<int>(visits.size(), 1));
  }
}

/// Item n works on the numbers 0, 1, ... below n, of which it first makes a copy of its own.
struct LoopsOnLanes {
  static constexpr Index room = 320;
  static constexpr int results = 5;
  double* numbers;
  double* found;

  template <class AnyLanes>
  KOKKOS_INLINE_FUNCTION void operator()(const AnyLanes& lanes, Index n) const {
    using P = Pack<double>;
    double* const own = numbers + n * room;
    lanes.for_each(n, [&](Index i) { own[n - 1 - i] = static_cast<double>(n - 1 - i); });
    lanes.for_packs(0, n, [&](Index i) { (P::load(own + i, n - i) * 2).store(own + i, n - i); });
    const auto plain = lanes.template sum<double>(n, [&](Index i, double& sum) { sum += own[n - 1 - i]; });
    const Sums<double, 2> packed = lanes.template sum_packs<2>(0, n, [&](Index i, Sums<double, 2>& sums) {
      sums.of[0] += P::load(own + i, n - i);
      sums.of[1] += select(Mask<double>::first(n - i), 1, 0);
    });
    // Every number from 40 on ties.
    const MaxLocation<double> most = lanes.argmax(n, [&](Index i) { return min(P::load(own + i, n - i), 80); });
    lanes.once([&] {
      const double all[] = {plain, packed.of[0].sum(), packed.of[1].sum(), most.value, static_cast<double>(most.index)};
      for (int k = 0; k < results; ++k) found[n * results + k] += all[k];
    });
  }
};

void expect_shared_loops(bool on_teams) {
  const Index items = 300;
  const Array<double> numbers("numbers", items * LoopsOnLanes::room);
  const Array<double> found("found", items * LoopsOnLanes::results);
  const LoopsOnLanes loops{numbers.data(), found.data()};
  on_teams ? for_each_on_team<double>("loops", items, loops) : for_each_on_lanes<double>("loops", items, loops);
  std::vector<double> wanted;
  for (int item = 0; item < items; ++item) {
    const double n = item;
    const double place = std::clamp(n - 1, 0.0, 40.0);
    wanted.insert(wanted.end(), {n * (n - 1), n * (n - 1), n, 2 * place, place});
  }
  EXPECT_EQ(downloaded(found), wanted);
}

TEST(Lanes, ShareLoopsAndTheirSums) {
  expect_shared_loops(false);
}

TEST(TeamLanes, ShareLoopsAndTheirSums) {
  expect_shared_loops(true);
}

TEST(Machine, HasPropertiesThatFitTogether) {
  const Machine here = machine();
  EXPECT_LE(here.lanes * here.warps_per_team, Machine::team_width);
  EXPECT_EQ(Machine::team_width > 1, here.lanes > 1);
  EXPECT_TRUE(Machine::team_width == 1 || Pack<float>::width == 1);
  EXPECT_GE(std::min({here.concurrent_teams, here.workers, here.cache_bytes, here.launch_bytes}), 1);
  EXPECT_GT(here.launch_seconds, 0);
  EXPECT_EQ(chunk_height<float>(1000) % Pack<float>::width, 0);
}

}  // namespace
}  // namespace twill::detail
