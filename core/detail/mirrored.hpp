#pragma once

#include <twill/core/detail/memory.hpp>
#include <twill/core/workspace.hpp>

namespace twill::detail {

/// What an algorithm borrows from, on the device and on the host.
struct WorkspacePair {
  Workspace& device;
  Workspace& host;
};

/// An array that both the host and kernels use, with unspecified entries. On a CPU the two are the same memory.
template <class T>
class Mirrored {
 public:
  Mirrored(const WorkspacePair& workspace, Index count)
      : bytes_(static_cast<std::size_t>(count) * sizeof(T)),
        device_(workspace.device.take_bytes(bytes_)),
        host_(gpu_shaped ? workspace.host.take_bytes(bytes_) : device_) {}

  T* host() const { return static_cast<T*>(host_.get()); }
  T* device() const { return static_cast<T*>(device_.get()); }
  const Lease& device_lease() const { return device_; }

  void upload() const { copy_bytes(device(), place_of<MemorySpace>, host(), Place::host, bytes_); }
  void download() const { copy_bytes(host(), Place::host, device(), place_of<MemorySpace>, bytes_); }

  /// After these the host must not touch its side, or drop it, until it has waited for the device.
  void begin_upload() const { begin_copy(device(), place_of<MemorySpace>, host(), Place::host, bytes_); }
  void begin_download() const { begin_copy(host(), Place::host, device(), place_of<MemorySpace>, bytes_); }

 private:
  std::size_t bytes_;
  Lease device_;
  Lease host_;
};

}  // namespace twill::detail
