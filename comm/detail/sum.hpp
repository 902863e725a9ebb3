#pragma once

#include <twill/comm/reduce.hpp>

namespace twill::detail {

void sum_over_ranks(const Communicator& communicator, const Buffer& data, Number number);

/// A blocking all-reduce in place, for loops in which latency counts. It checks nothing.
template <class T>
void sum_over_ranks(const Communicator& communicator, T* data, Index count, Place place = place_of<MemorySpace>) {
  if (communicator.size() > 1) sum_over_ranks(communicator, buffer_at(data, count, place), number_of<T>());
}

}  // namespace twill::detail
