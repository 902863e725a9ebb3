#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/comm/detail/buffer.hpp>
#include <twill/comm/request.hpp>

namespace twill {

enum class BroadcastMethod {
  /// Each rank passes segments on to the next, so no rank sends the data twice.
  ring,
  /// MPI's own, usually a tree.
  mpi
};

struct BroadcastOptions {
  BroadcastMethod method = BroadcastMethod::ring;
  /// The size of a ring's segments; 0 chooses it.
  Index segment_bytes = 0;
};

namespace detail {
Request begin_broadcast(const Communicator& communicator, const Buffer& data, int root,
                        const BroadcastOptions& options);
void broadcast(const Communicator& communicator, const Buffer& data, int root, const BroadcastOptions& options);
void check_options(const BroadcastOptions& options);
}  // namespace detail

/// Copies the root's `data` into that of every other rank. Sizes, root and options must agree.
template <class View>
void broadcast(const Communicator& communicator, const View& data, int root, const BroadcastOptions& options = {}) {
  detail::broadcast(communicator, detail::writable_buffer_of(data), root, options);
}

/// The same without waiting, and without checking that the ranks agree. A rank relays segments only while it is inside
/// one of Twill's calls, so finish the request before blocking in MPI yourself.
template <class View>
Request begin_broadcast(const Communicator& communicator, const View& data, int root,
                        const BroadcastOptions& options = {}) {
  return detail::begin_broadcast(communicator, detail::writable_buffer_of(data), root, options);
}

}  // namespace twill
