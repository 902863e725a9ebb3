#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/comm/detail/buffer.hpp>
#include <twill/comm/detail/root.hpp>
#include <twill/comm/request.hpp>
#include <vector>

namespace twill {

namespace detail {
/// `counts` holds the size of every rank's `send`.
Request begin_gather(const Communicator& communicator, const Buffer& send, const Buffer& receive,
                     const std::vector<Index>& counts, int root);
void gather(const Communicator& communicator, const Buffer& send, const Buffer& receive, int root);
}  // namespace detail

/// Joins every rank's `send`, in rank order, in the root's `receive`, which has their total size. The pieces may differ
/// in size. On other ranks `receive` is not used.
template <class Send, class Receive>
void gather(const Communicator& communicator, const Send& send, const Receive& receive, int root) {
  detail::require_same_values<Send, Receive>();
  detail::gather(communicator, detail::buffer_of(send), detail::writable_buffer_of(receive), root);
}

/// Like gather, with the result on every rank.
template <class Send, class Receive>
void all_gather(const Communicator& communicator, const Send& send, const Receive& receive) {
  twill::gather(communicator, send, receive, detail::every_rank);
}

}  // namespace twill
