#pragma once

#include <memory>
#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/comm/all_to_all.hpp>
#include <twill/core/detail/growing_buffer.hpp>
#include <twill/core/detail/sort.hpp>

namespace twill::detail {

/// Names an item of an array on some rank.
KOKKOS_INLINE_FUNCTION std::uint64_t address_of(int rank, Index index) {
  return static_cast<std::uint64_t>(rank) << 40U | static_cast<std::uint64_t>(index);
}

/// Without a list of places, items lie one after another.
template <class Value>
struct MoveListedItems {
  const Value* from;
  const Index* from_places;
  Value* to;
  const Index* to_places;
  Index width;

  KOKKOS_INLINE_FUNCTION void operator()(Index n) const {
    const Index item = width == 1 ? n : n / width;
    const Index within = n - item * width;
    to[(to_places != nullptr ? to_places[item] : item) * width + within] =
        from[(from_places != nullptr ? from_places[item] : item) * width + within];
  }
};

/// A plan by which items of arrays in the backend's memory travel between ranks, in any pattern. Only ranks that have
/// items for each other send a message. It is a handle, and all that makes or uses one is collective.
class Exchange {
 public:
  /// The first counts[0] of the listed items go to rank 0, and so on. They arrive in the order of the ranks.
  Exchange(const Communicator& communicator, Array<const Index> leaving, std::vector<Index> counts);

  /// Each key is the rank that its item goes to.
  static Exchange to_ranks(const Communicator& communicator, const Array<Keyed>& items);

  /// Each key is the address of an item, which is to arrive at the place of its index.
  static Exchange from_addresses(const Communicator& communicator, const Array<Keyed>& wanted);

  /// Local. Every rank only picks from its own items.
  static Exchange within_ranks(const Communicator& communicator, const Array<const Keyed>& order);

  /// Local. The same, but what arrived at order[i].index arrives at i. For a plan in the order of the ranks.
  Exchange reordered(const Array<const Keyed>& order) const;

  const Array<const Index>& leaving() const { return leaving_; }
  Index arriving() const { return arriving_; }

  /// An item is `width` values.
  template <class Value>
  void carry(const Value* from, Value* to, Index width = 1) const {
    move(from, leaving_.data(), to, places_.data(), width, false);
  }

  /// The way back, if no item leaves twice.
  template <class Value>
  void carry_back(const Value* from, Value* to, Index width = 1) const {
    move(from, places_.data(), to, leaving_.data(), width, true);
  }

  /// The way back, to one place for each entry of leaving().
  template <class Value>
  void collect(const Value* from, Value* to) const {
    move(from, places_.data(), to, nullptr, 1, true);
  }

  /// They arrive in `to`, from point `first` on.
  template <class T>
  void carry_points(const Points<T>& from, const PointSet<T>& to, Index first = 0) const {
    for (int axis = 0; axis < from.axes; ++axis) carry(from.data + axis * from.stride, to.axis(axis) + first);
  }

 private:
  struct Buffers {
    GrowingBuffer<double> outgoing;
    GrowingBuffer<double> incoming;
  };

  explicit Exchange(Communicator communicator) : communicator_(std::move(communicator)) {}

  template <class Value>
  void move(const Value* from, const Index* from_places, Value* to, const Index* to_places, Index width,
            bool is_back) const {
    const char* label = "twill::data::exchange";
    const Index sent = width * (is_back ? arriving_ : length(leaving_));
    const Index received = width * (is_back ? length(leaving_) : arriving_);
    if (is_local_) return for_each_index(label, sent, MoveListedItems<Value>{from, from_places, to, to_places, width});
    const auto room = [&](GrowingBuffer<double>& buffer, Index values) {
      return reinterpret_cast<Value*>(buffer.at_least(label, divide_up(values * Index{sizeof(Value)}, 8)));
    };
    Value* outgoing = room(buffers_->outgoing, sent);
    Value* incoming = room(buffers_->incoming, received);
    for_each_index(label, sent, MoveListedItems<Value>{from, from_places, outgoing, nullptr, width});
    swap_items(outgoing, incoming, width * sizeof(Value), is_back);
    for_each_index(label, received, MoveListedItems<Value>{incoming, nullptr, to, to_places, width});
  }

  void swap_items(const void* outgoing, void* incoming, std::size_t item_bytes, bool is_back) const;

  Communicator communicator_;
  bool is_local_ = true;
  AllToAllCounts counts_;
  Array<const Index> leaving_;
  Index arriving_ = 0;
  /// Of those that arrive; none if they stay in their order.
  Array<const Index> places_;
  std::shared_ptr<Buffers> buffers_ = std::make_shared<Buffers>();
};

}  // namespace twill::detail
