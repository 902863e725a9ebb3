#include <twill/comm/broadcast.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/comm/traffic.hpp>
#include <twill/tests/support/lists.hpp>
#include <twill/tests/support/world.hpp>

namespace twill::test {
namespace {

List<int> counting_on_root(const Communicator& ranks, int root, int count) {
  return to_device(ranks.rank() == root ? counting(root, count) : std::vector<int>(count, -1));
}

TEST(Broadcast, ArrivesFromEveryRootByEveryMethod) {
  const Communicator all = world();
  const std::vector<BroadcastOptions> methods{{}, {BroadcastMethod::ring, 1001}, {BroadcastMethod::mpi}};
  for (const BroadcastOptions& options : methods) {
    for (int root = 0; root < all.size(); ++root) {
      for (const int count : {0, 1, 70000}) {
        const List<int> data = counting_on_root(all, root, count);
        broadcast(all, data, root, options);
        EXPECT_TRUE(to_vector(data) == counting(root, count)) << "root " << root << ", count " << count;
      }
    }
  }
}

TEST(Broadcast, RingSendsEachSegmentOnceFromAllButTheLastRank) {
  const Communicator all = world();
  const int root = all.size() / 2;
  const List<int> data = counting_on_root(all, root, 1000);
  const Traffic before = traffic();
  begin_broadcast(all, data, root, {BroadcastMethod::ring, 512}).finish();
  const Traffic sent = traffic() - before;
  const bool is_last = (all.rank() + 1) % all.size() == root;
  EXPECT_EQ(sent.messages, is_last ? 0 : 8);
  EXPECT_EQ(sent.bytes, is_last ? 0 : 4000);
  EXPECT_EQ(sent.collectives, all.size() == 1 ? 0 : 1);
}

TEST(Broadcast, RingsMayBeFinishedInAnyOrderAndAroundOtherCollectives) {
  const Communicator all = world();
  const int count = 50000;
  std::vector<List<int>> data;
  std::vector<Request> requests;
  for (int root = 0; root < all.size(); ++root) {
    data.push_back(counting_on_root(all, root, count));
    requests.push_back(begin_broadcast(all, data.back(), root, {BroadcastMethod::ring, 30000}));
  }
  if (all.rank() % 2 == 1) {
    EXPECT_EQ(all_reduce(all, 1), all.size());
  }
  for (int turn = 0; turn < all.size(); ++turn) requests[(all.rank() + all.size() - turn) % all.size()].finish();
  if (all.rank() % 2 == 0) {
    EXPECT_EQ(all_reduce(all, 1), all.size());
  }
  for (int root = 0; root < all.size(); ++root) EXPECT_TRUE(to_vector(data[root]) == counting(root, count));
}

TEST(Broadcast, ADroppedRequestKeepsItsViewAndStillRelays) {
  const Communicator all = world();
  const int count = 50000;
  if (all.rank() == all.size() - 1) {
    const List<int> data = counting_on_root(all, 0, count);
    Request request = begin_broadcast(all, data, 0);
    while (!request.test()) {
    }
    EXPECT_TRUE(to_vector(data) == counting(0, count));
  } else {
    static_cast<void>(begin_broadcast(all, counting_on_root(all, 0, count), 0));
  }
  all.barrier();
  all.barrier();
}

TEST(Broadcast, TakesHostViewsAndViewsWithGaps) {
  const Communicator all = world();
  const Kokkos::View<int***, Kokkos::LayoutRight, Kokkos::HostSpace> host("host", 3, 4, 5);
  Kokkos::deep_copy(host, all.rank());
  broadcast(all, Kokkos::subview(host, Kokkos::ALL, 1, Kokkos::make_pair(1, 3)), all.size() - 1);
  for (int place = 0; place < 60; ++place) {
    const bool inside = place / 5 % 4 == 1 && (place % 5 == 1 || place % 5 == 2);
    EXPECT_EQ(host.data()[place], inside ? all.size() - 1 : all.rank());
  }

  // The root's two rows of a 3x2 matrix arrive in a View without gaps.
  const List<int> memory = to_device(counting(10, 6));
  const LocalMatrix<int> matrix(memory.data(), all.rank() == 0 ? 3 : 2, 2);
  broadcast(all, LocalMatrix<int>(Kokkos::subview(matrix, Kokkos::make_pair(0, 2), Kokkos::ALL)), 0);
  EXPECT_EQ(to_vector(memory), all.rank() == 0 ? counting(10, 6) : std::vector<int>({10, 11, 13, 14, 14, 15}));
}

TEST(Broadcast, RefusesBadArgumentsOnEveryRank) {
  const Communicator all = world();
  const List<int> data("data", 4);
  EXPECT_ERROR(broadcast(all, data, all.size()), "the root is");
  EXPECT_ERROR(broadcast(all, data, 0, {BroadcastMethod::ring, -1}), "segment_bytes");
  if (all.size() == 1) return;
  EXPECT_ERROR(broadcast(all, List<int>("data", all.rank() == 1 ? 5 : 4), 0), "disagree on the element count");
  EXPECT_ERROR(broadcast(all, data, all.rank()), "disagree on the root");
}

}  // namespace
}  // namespace twill::test
