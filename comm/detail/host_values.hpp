#pragma once

#include <numeric>
#include <string>
#include <twill/comm/broadcast.hpp>
#include <twill/comm/gather.hpp>
#include <twill/comm/reduce.hpp>
#include <vector>

// Collectives on small host values, with no check of their arguments.
namespace twill::detail {

template <class T>
T broadcast_value(const Communicator& communicator, T value, int root) {
  begin_broadcast(communicator, buffer_at(&value, 1), root, {BroadcastMethod::mpi}).finish();
  return value;
}

template <class T>
T all_reduce_value(const Communicator& communicator, T value, Reduction reduction) {
  begin_reduce(communicator, buffer_at(&value, 1), number_of<T>(), reduction, every_rank).finish();
  return value;
}

template <class T>
std::vector<T> all_gather_value(const Communicator& communicator, const T& value) {
  std::vector<T> values(communicator.size());
  begin_gather(communicator, buffer_at(&value, 1), buffer_at(values.data(), values.size()),
               std::vector<Index>(values.size(), 1), every_rank)
      .finish();
  return values;
}

/// Every rank's values, of which each may have any number, in rank order.
template <class T>
std::vector<T> all_gather_values(const Communicator& communicator, const std::vector<T>& own) {
  const std::vector<Index> counts = all_gather_value(communicator, static_cast<Index>(own.size()));
  std::vector<T> values(std::accumulate(counts.begin(), counts.end(), Index{0}));
  begin_gather(communicator, buffer_at(own.data(), own.size()), buffer_at(values.data(), values.size()), counts,
               every_rank)
      .finish();
  return values;
}

std::string broadcast_text(const Communicator& communicator, std::string text, int root);

/// Every rank's text, in rank order, on the root; nothing elsewhere.
std::vector<std::string> gather_text(const Communicator& communicator, const std::string& text, int root);

inline std::vector<std::string> all_gather_text(const Communicator& communicator, const std::string& text) {
  return gather_text(communicator, text, every_rank);
}

}  // namespace twill::detail
