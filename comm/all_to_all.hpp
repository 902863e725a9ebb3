#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/comm/detail/buffer.hpp>
#include <twill/comm/request.hpp>
#include <vector>

namespace twill {

/// How many elements go to, and come from, each rank. An empty list cuts its View into equal pieces.
struct AllToAllCounts {
  std::vector<Index> send;
  std::vector<Index> receive;
};

namespace detail {
Request begin_all_to_all(const Communicator& communicator, const Buffer& send, const Buffer& receive,
                         const AllToAllCounts& counts);
void all_to_all(const Communicator& communicator, const Buffer& send, const Buffer& receive,
                const AllToAllCounts& counts);
}  // namespace detail

/// Sends the r-th piece of `send` to rank r, and puts what rank r sent into the r-th piece of `receive`. The two Views
/// are apart. An empty piece costs no message.
template <class Send, class Receive>
void all_to_all(const Communicator& communicator, const Send& send, const Receive& receive,
                const AllToAllCounts& counts = {}) {
  detail::require_same_values<Send, Receive>();
  detail::all_to_all(communicator, detail::buffer_of(send), detail::writable_buffer_of(receive), counts);
}

/// The same without waiting, and without checking that the ranks agree.
template <class Send, class Receive>
Request begin_all_to_all(const Communicator& communicator, const Send& send, const Receive& receive,
                         const AllToAllCounts& counts = {}) {
  detail::require_same_values<Send, Receive>();
  return detail::begin_all_to_all(communicator, detail::buffer_of(send), detail::writable_buffer_of(receive), counts);
}

}  // namespace twill
