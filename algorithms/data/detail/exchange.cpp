#include <numeric>
#include <twill/algorithms/data/detail/exchange.hpp>

namespace twill::detail {
namespace {

constexpr const char* exchange_label = "twill::data::exchange_plan";

struct TakeIndices {
  const Keyed* items;
  Index* indices;
  bool from_address;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    indices[i] = from_address ? static_cast<Index>(items[i].key % address_of(1, 0)) : items[i].index;
  }
};

struct InvertOrder {
  const Keyed* order;
  Index* places;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { places[order[i].index] = i; }
};

struct CountForRank {
  const Keyed* sorted;
  Index count;
  std::uint64_t keys_per_rank;
  Index* counts;

  KOKKOS_INLINE_FUNCTION void operator()(Index rank) const {
    const std::uint64_t least = rank * keys_per_rank;
    counts[rank] = keys_below(sorted, count, least + keys_per_rank) - keys_below(sorted, count, least);
  }
};

Array<const Index> indices_of(const Array<const Keyed>& items, bool from_address = false) {
  const auto indices = allocate<Array<Index>>(exchange_label, length(items));
  for_each_index(exchange_label, length(items), TakeIndices{items.data(), indices.data(), from_address});
  return indices;
}

std::vector<Index> counts_for_ranks(const Array<const Keyed>& sorted, int ranks, std::uint64_t keys_per_rank) {
  if (ranks == 1) return {length(sorted)};
  const auto counts = allocate<Array<Index>>(exchange_label, ranks);
  for_each_index(exchange_label, ranks, CountForRank{sorted.data(), length(sorted), keys_per_rank, counts.data()});
  return downloaded(counts);
}

}  // namespace

Exchange::Exchange(const Communicator& communicator, Array<const Index> leaving, std::vector<Index> counts)
    : communicator_(communicator),
      is_local_(communicator.size() == 1),
      counts_{std::move(counts), std::vector<Index>(communicator.size())},
      leaving_(std::move(leaving)) {
  const std::size_t ranks = counts_.send.size();
  begin_all_to_all(communicator, buffer_at(counts_.send.data(), ranks), buffer_at(counts_.receive.data(), ranks), {})
      .finish();
  arriving_ = std::accumulate(counts_.receive.begin(), counts_.receive.end(), Index{0});
}

Exchange Exchange::to_ranks(const Communicator& communicator, const Array<Keyed>& items) {
  const Array<const Keyed> sorted = sorted_by_key(items);
  return {communicator, indices_of(sorted), counts_for_ranks(sorted, communicator.size(), 1)};
}

Exchange Exchange::from_addresses(const Communicator& communicator, const Array<Keyed>& wanted) {
  const Array<const Keyed> sorted = sorted_by_key(wanted);
  Exchange plan(communicator, indices_of(sorted, true),
                counts_for_ranks(sorted, communicator.size(), address_of(1, 0)));
  // That plan takes the requests to the owners, and the items then go the other way.
  const auto requested = allocate<Array<Index>>(exchange_label, plan.arriving_);
  plan.swap_items(plan.leaving_.data(), requested.data(), sizeof(Index), false);
  std::swap(plan.counts_.send, plan.counts_.receive);
  plan.leaving_ = requested;
  plan.arriving_ = length(sorted);
  plan.places_ = indices_of(sorted);
  return plan;
}

Exchange Exchange::within_ranks(const Communicator& communicator, const Array<const Keyed>& order) {
  Exchange plan(communicator);
  plan.leaving_ = indices_of(order);
  plan.arriving_ = length(order);
  return plan;
}

Exchange Exchange::reordered(const Array<const Keyed>& order) const {
  const auto places = allocate<Array<Index>>(exchange_label, arriving_);
  for_each_index(exchange_label, arriving_, InvertOrder{order.data(), places.data()});
  Exchange plan = *this;
  plan.places_ = places;
  return plan;
}

void Exchange::swap_items(const void* outgoing, void* incoming, std::size_t item_bytes, bool is_back) const {
  const auto items = [&](const void* data, Index count) {
    Buffer buffer = buffer_at(static_cast<const char*>(data), count, place_of<MemorySpace>);
    buffer.element_bytes = item_bytes;
    return buffer;
  };
  begin_all_to_all(communicator_, items(outgoing, is_back ? arriving_ : length(leaving_)),
                   items(incoming, is_back ? length(leaving_) : arriving_),
                   is_back ? AllToAllCounts{counts_.receive, counts_.send} : counts_)
      .finish();
}

}  // namespace twill::detail
