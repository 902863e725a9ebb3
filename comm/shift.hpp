#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/comm/detail/buffer.hpp>
#include <twill/comm/request.hpp>

namespace twill {

namespace detail {
Request begin_shift(const Communicator& communicator, const Buffer& send, const Buffer& receive, int distance);
void shift(const Communicator& communicator, const Buffer& send, const Buffer& receive, int distance);
}  // namespace detail

/// Sends to rank + distance and receives from rank - distance, cyclically. The distance must agree, and may be
/// negative. `receive` has the size of what arrives, and is apart from `send`.
template <class Send, class Receive>
void shift(const Communicator& communicator, const Send& send, const Receive& receive, int distance = 1) {
  detail::require_same_values<Send, Receive>();
  detail::shift(communicator, detail::buffer_of(send), detail::writable_buffer_of(receive), distance);
}

/// The same without waiting, and without checking that the ranks agree.
template <class Send, class Receive>
Request begin_shift(const Communicator& communicator, const Send& send, const Receive& receive, int distance = 1) {
  detail::require_same_values<Send, Receive>();
  return detail::begin_shift(communicator, detail::buffer_of(send), detail::writable_buffer_of(receive), distance);
}

}  // namespace twill
