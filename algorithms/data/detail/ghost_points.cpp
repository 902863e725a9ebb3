#include <twill/algorithms/data/detail/ghost_points.hpp>

namespace twill::detail {
namespace {

struct ForeignNeighbours {
  int* lists;
  Index width;
  Index first;
  Index end;

  KOKKOS_FORCEINLINE_FUNCTION bool is_foreign(Index i) const { return lists[i] < first || lists[i] >= end; }

  KOKKOS_INLINE_FUNCTION Index operator()(Index row) const {
    Index count = 0;
    for (Index i = row * width; i < (row + 1) * width; ++i) count += is_foreign(i) ? 1 : 0;
    return count;
  }
};

/// Takes them out, with their places in the lists.
struct ListForeignNeighbours {
  ForeignNeighbours neighbours;
  const Index* starts;
  Keyed* foreign;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    Keyed* next = foreign + starts[row];
    for (Index i = row * neighbours.width; i < (row + 1) * neighbours.width; ++i) {
      if (neighbours.is_foreign(i)) *next++ = {static_cast<std::uint64_t>(neighbours.lists[i]), i};
      neighbours.lists[i] -= static_cast<int>(neighbours.first);
    }
  }
};

struct StartsNewKey {
  const Keyed* sorted;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const {
    return i == 0 || sorted[i].key != sorted[i - 1].key ? 1 : 0;
  }
};

struct NumberGhosts {
  const Keyed* sorted;
  const Index* starts;
  const Index* cuts;
  Index ranks;
  Index own;
  int* lists;
  Keyed* wanted;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index ghost = starts[i + 1] - 1;
    lists[sorted[i].index] = static_cast<int>(own + ghost);
    if (starts[i] != ghost) return;
    const auto point = static_cast<Index>(sorted[i].key);
    const Index owner = first_where(0, ranks, [&](Index rank) { return cuts[rank + 1] > point; });
    wanted[ghost] = {address_of(static_cast<int>(owner), point - cuts[owner]), ghost};
  }
};

}  // namespace

Exchange localize(const NeighbourLists& lists, const Communicator& communicator, const std::vector<Index>& cuts) {
  const char* label = "twill::data::ghosts";
  if (communicator.size() == 1) return Exchange::within_ranks(communicator, {});
  const Index rows = length(lists.sizes);
  const ForeignNeighbours neighbours{lists.points.data(), lists.width, cuts[communicator.rank()],
                                     cuts[communicator.rank() + 1]};
  const Starts starts = starts_of(label, rows, neighbours);
  auto foreign = allocate<Array<Keyed>>(label, starts.total);
  for_each_index(label, rows, ListForeignNeighbours{neighbours, starts.of.data(), foreign.data()});
  foreign = sorted_by_key(foreign);

  const Starts ghosts = starts_of(label, starts.total, StartsNewKey{foreign.data()});
  const auto wanted = allocate<Array<Keyed>>(label, ghosts.total);
  const auto on_device = uploaded(label, cuts);
  for_each_index(label, starts.total,
                 NumberGhosts{foreign.data(), ghosts.of.data(), on_device.data(), communicator.size(), rows,
                              lists.points.data(), wanted.data()});
  return Exchange::from_addresses(communicator, wanted);
}

}  // namespace twill::detail
