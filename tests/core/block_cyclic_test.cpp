#include <gtest/gtest.h>

#include <twill/core/detail/runs.hpp>
#include <vector>

namespace twill {
namespace {

/// Deals the indices out one by one, as a card player would.
std::vector<int> dealt_owners(Index size, Index block, int processes, int source) {
  std::vector<int> owners;
  for (int process = source; static_cast<Index>(owners.size()) < size; process = (process + 1) % processes) {
    owners.insert(owners.end(), std::min(block, size - static_cast<Index>(owners.size())), process);
  }
  return owners;
}

void expect_owners(const BlockCyclic& axis, const std::vector<int>& owners) {
  std::vector<Index> counts(axis.processes, 0);
  for (Index global = 0; global < axis.size; ++global) {
    const int owner = owners[global];
    ASSERT_EQ(axis.owner(global), owner);
    ASSERT_EQ(axis.to_local(global), counts[owner]);
    ASSERT_EQ(axis.to_global(counts[owner]++, owner), global);
  }
  for (int process = 0; process < axis.processes; ++process) ASSERT_EQ(axis.local_size(process), counts[process]);
  ASSERT_EQ(detail::largest_local_size(axis), *std::max_element(counts.begin(), counts.end()));
}

TEST(BlockCyclic, EveryWindowMatchesDealingByHand) {
  const Index size = 23;
  for (const int processes : {1, 2, 3, 5}) {
    for (const Index block : {1, 2, 4, 7, 30}) {
      for (int source = 0; source < processes; ++source) {
        const std::vector<int> owners = dealt_owners(size, block, processes, source);
        for (Index first = 0; first <= size; ++first) {
          for (Index count = 0; first + count <= size; ++count) {
            expect_owners(BlockCyclic{size, block, processes, source}.window(first, count),
                          {owners.begin() + first, owners.begin() + first + count});
          }
        }
      }
    }
  }
}

TEST(BlockCyclic, IndicesAreSixtyFourBits) {
  const BlockCyclic axis{Index{1} << 40, 1000, 7, 3};
  const Index last = axis.size - 1;
  EXPECT_EQ(axis.owner(last), (3 + last / 1000) % 7);
  EXPECT_EQ(axis.to_global(axis.to_local(last), axis.owner(last)), last);
}

TEST(BlockCyclic, SameOwnersComparesTheDealNotItsParameters) {
  EXPECT_TRUE(detail::same_owners({10, 3, 1}, {10, 7, 1}));
  EXPECT_TRUE(detail::same_owners({10, 10, 4, 2}, {10, 64, 4, 2}));
  EXPECT_FALSE(detail::same_owners({10, 10, 4, 2}, {10, 10, 4, 1}));
  EXPECT_FALSE(detail::same_owners({12, 3, 2}, {12, 3, 3}));
  EXPECT_FALSE(detail::same_owners({12, 3, 2}, {12, 4, 2, 0, 1}));
}

}  // namespace
}  // namespace twill
