#include <twill/algorithms/data/workspace.hpp>
#include <twill/comm/checks.hpp>
#include <twill/tests/support/world.hpp>

namespace twill::test {
namespace {

TEST(Agree, NamesTheArgumentAndTheRanksThatDiffer) {
  const Communicator ranks = world();
  EXPECT_NO_THROW(agree(ranks, "call", {{"n", 3}, {"a flag", true}}));
  if (ranks.size() == 1) return;
  EXPECT_ERROR(agree(ranks, "call", {{"n", 3}, {"the width", ranks.rank() == 0 ? 5 : 7, "A"}}),
               "call: ranks disagree on the width of A: 5 on rank 0; 7 on rank");
}

TEST(OnEveryRank, ThrowsTheLowestFailingRanksErrorOnAll) {
  const Communicator ranks = world();
  const int first = ranks.size() / 2;
  const auto fail_from_the_middle = [&] {
    if (ranks.rank() >= first) throw Error("rank " + std::to_string(ranks.rank()) + " fails");
  };
  EXPECT_ERROR(on_every_rank(ranks, fail_from_the_middle), "rank " + std::to_string(first) + " fails");
  EXPECT_ERROR(agree(ranks, "call", {}, fail_from_the_middle), "rank " + std::to_string(first) + " fails");
  EXPECT_THROW(on_every_rank(ranks, [] { throw std::out_of_range("no Error"); }), SystemError);
}

TEST(AbortOnError, ThrowsWhereNoOtherRankCanBeWaiting) {
  const Communicator alone = world().split(world().rank());
  int calls = 0;
  abort_on_error(world(), [&] { ++calls; });
  EXPECT_EQ(calls, 1);
  EXPECT_ERROR(abort_on_error(alone, [] { throw Error("alone"); }), "alone");
}

TEST(SharedWorkspace, ServesACommunicatorAndThoseSplitFromIt) {
  const Communicator ranks = world();
  Workspace& workspace = shared_workspace(ranks);
  EXPECT_EQ(&shared_workspace(ranks.split(ranks.rank() % 2)), &workspace);
  EXPECT_NE(&shared_workspace(world()), &workspace);
  workspace.take<float>(1000);
  const std::size_t small = workspace.held_bytes();
  workspace.take_bytes(std::size_t{32} << 20U);
  trim_shared_workspace(ranks);
  EXPECT_EQ(workspace.held_bytes(), small);
}

}  // namespace
}  // namespace twill::test
