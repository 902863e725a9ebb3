#pragma once

#include <cstdint>
#include <string>

// What each file of core/backends/ gives. host.hpp there is the model, with a comment on every name.
namespace twill::detail {

/// Where kernels run.
struct Device {
  /// Empty if they run on the host's own threads.
  std::string name;
  /// What tells a person which of the node's devices it is.
  std::string address;
  /// Equal on the ranks of a node that share its memory. The partitions of one card differ here, but not by address.
  std::string identity;
  /// False for a CPU behind a device backend, whose memory is the host's.
  bool is_gpu = false;
  /// The width of a warp, wavefront or sub-group.
  int lanes = 1;
  int multiprocessors = 1;
  /// Of its last level; 0 if it does not say.
  std::int64_t cache_bytes = 0;
};

/// The interface that allocates the backend's memory, which is what MPI must support to be handed any.
enum class DeviceApi { none, cuda, rocm, level_zero };

}  // namespace twill::detail
