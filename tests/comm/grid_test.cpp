#include <map>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/comm/session.hpp>
#include <twill/core/detail/free_memory.hpp>
#include <twill/tests/support/world.hpp>

namespace twill::test {
namespace {

TEST(Communicator, IsADuplicate) {
  int comparison = 0;
  MPI_Comm_compare(world().handle(), MPI_COMM_WORLD, &comparison);
  EXPECT_EQ(comparison, MPI_CONGRUENT);
  EXPECT_ERROR(Communicator{MPI_COMM_NULL}, "MPI_COMM_NULL");
}

TEST(Communicator, SplitsByColorAndOrdersByKey) {
  const Communicator all = world();
  const Communicator half = all.split(all.rank() % 2, -all.rank());
  EXPECT_EQ(half.size(), (all.size() + 1 - all.rank() % 2) / 2);
  EXPECT_EQ(half.rank(), half.size() - 1 - all.rank() / 2);
  EXPECT_ERROR(all.split(all.rank() == all.size() - 1 ? -3 : 0), "the color must be 0 or more, and is -3");
}

TEST(Session, LeavesRunningWhatItDidNotStart) {
  { const Session inner; }
  EXPECT_TRUE(Kokkos::is_initialized());
  EXPECT_EQ(all_reduce(world(), 1), world().size());
  EXPECT_GE(thread_level(), ThreadLevel::funneled);
}

TEST(Grid, IsNearSquareByDefault) {
  const Grid grid(world());
  const std::map<int, int> rows{{1, 1}, {2, 1}, {3, 1}, {4, 2}, {6, 2}, {9, 3}};
  EXPECT_EQ(grid.rows(), rows.at(grid.communicator().size()));
}

TEST(Grid, RowsAndColumnsHoldTheRanksOfEitherOrder) {
  const Communicator all = world();
  for (const GridOrder order : {GridOrder::row_major, GridOrder::column_major}) {
    for (const Grid& grid : all_grids(all, order)) {
      const int p = grid.rows();
      const int q = grid.columns();
      const int down = order == GridOrder::row_major ? q : 1;
      const int across = order == GridOrder::row_major ? 1 : p;
      EXPECT_EQ(all.rank(), grid.row_index() * down + grid.column_index() * across);
      EXPECT_EQ(all.rank(), grid.rank_at(grid.row_index(), grid.column_index()));
      EXPECT_EQ(all_reduce(grid.row(), all.rank()), q * grid.row_index() * down + across * q * (q - 1) / 2);
      EXPECT_EQ(all_reduce(grid.column(), all.rank()), p * grid.column_index() * across + down * p * (p - 1) / 2);
    }
  }
}

TEST(Grid, RefusesAShapeThatDoesNotFitOrThatRanksDisagreeOn) {
  const Communicator all = world();
  EXPECT_ERROR(Grid(all, 5, 7), "a 5x7 grid does not fit");
  EXPECT_ERROR(Grid(all, -1, -all.size()), "does not fit");
  if (all.size() == 1) return;
  const int rows = all.rank() == 0 ? all.size() : 1;
  EXPECT_ERROR(Grid(all, rows, all.size() / rows), "Grid: ranks disagree on the row count");
}

TEST(Agreement, NamesTheValuesAndTheirRanks) {
  const Communicator all = world();
  if (all.size() != 6) GTEST_SKIP() << "the message is written out for six ranks";
  EXPECT_EQ(error_of([&] {
              agree(all, "call", {{"the size", all.rank() == 3 ? 5 : 4, "A"}});
            }),
            "call: ranks disagree on the size of A: 4 on ranks 0-2,4-5; 5 on rank 3");
}

TEST(Agreement, OneRanksFailureIsThrownOnAllWithItsKind) {
  const Communicator all = world();
  const auto last_rank_fails = [&] {
    if (all.rank() == all.size() - 1) throw SystemError("disk full");
  };
  EXPECT_THROW(on_every_rank(all, last_rank_fails), SystemError);
  EXPECT_ERROR(on_every_rank(all, last_rank_fails), "disk full");
}

TEST(Memory, IsRefusedOnEveryRankWhenOneAsksTooMuch) {
  const Communicator all = world();
  EXPECT_NO_THROW(detail::require_memory(all, "a little", 1e6));
  EXPECT_ERROR(detail::require_memory(all, "a lot", all.rank() == 0 ? 1e15 : 0), "a lot needs 909 TiB");
}

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
TEST(Memory, ThatWasFreedGoesBackToTheSystemBeforeARefusal) {
  const auto released_by = [](const auto& refusal) {
    std::vector<std::vector<char>> blocks(400, std::vector<char>(100000, 1));
    // One block in twenty keeps the heap from shrinking by itself.
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (i % 20 != 19) std::vector<char>().swap(blocks[i]);
    }
    const double before = detail::resident_bytes();
    EXPECT_THROW(refusal(), Error);
    return before - detail::resident_bytes();
  };
  EXPECT_GT(released_by([] { detail::require_memory(world(), "a lot", 1e15); }), 2e7);
  EXPECT_GT(released_by([] { detail::require_host_bytes("a lot", 1e15); }), 2e7);
}
#endif

}  // namespace
}  // namespace twill::test
