#pragma once

#include <cmath>
#include <optional>
#include <twill/core/detail/device.hpp>
#include <twill/core/types.hpp>

// The pass for the host compiles kernels that never run, and warns where it declines to unroll them.
#ifdef __SYCL_DEVICE_ONLY__
#define TWILL_UNROLL _Pragma("unroll")
#else
#define TWILL_UNROLL
#endif

// Intel's GPUs, and any other SYCL device, such as a CPU. host.hpp explains each name.
namespace twill::detail::vendor {

using PinnedSpace = Kokkos::SharedHostPinnedSpace;

#ifdef KOKKOS_ARCH_INTEL_GPU
inline constexpr DeviceApi device_api = DeviceApi::level_zero;
#else
inline constexpr DeviceApi device_api = DeviceApi::none;
#endif

inline constexpr bool allocates_asynchronously = false;

// Kokkos Kernels has no path from gemm to it.
inline constexpr const char* blas_name = "oneMKL";
inline constexpr bool has_blas = false;

inline int device_count() {
  // Kokkos numbers only the devices that suit its architecture.
  return static_cast<int>(Kokkos::Impl::get_sycl_devices().size());
}

/// SYCL has no current device.
inline int current_device() {
  return 0;
}
inline void select_device(int /*device*/) {}

/// A template, so that only the file that calls it compiles its kernel.
template <class Space>
Device describe(const Space& space) {
  namespace intel = sycl::ext::intel::info::device;
  sycl::queue& queue = space.sycl_queue();
  const sycl::device device = queue.get_device();
  Device found{device.get_info<sycl::info::device::name>(), "place " + std::to_string(Kokkos::device_id()), "",
               device.is_gpu()};
  found.multiprocessors = static_cast<int>(device.get_info<sycl::info::device::max_compute_units>());
  // Intel's compute units are vector engines, several of which share the local memory that a team uses.
  if (device.has(sycl::aspect::ext_intel_gpu_eu_count_per_subslice)) {
    found.multiprocessors /= static_cast<int>(device.get_info<intel::gpu_eu_count_per_subslice>());
  }
  found.cache_bytes = static_cast<std::int64_t>(device.get_info<sycl::info::device::global_mem_cache_size>());
  if (device.has(sycl::aspect::ext_intel_pci_address)) found.address = device.get_info<intel::pci_address>();
  found.identity = found.address;
  if (device.has(sycl::aspect::ext_intel_device_info_uuid)) {
    for (const unsigned char byte : device.get_info<intel::uuid>()) found.identity += static_cast<char>(byte);
  }

  // A device offers several widths, and the compiler picks one, so only a kernel can tell.
  const Kokkos::View<int, PinnedSpace> lanes(Kokkos::view_alloc(Kokkos::WithoutInitializing, "twill::core::lanes"));
  const std::size_t widest = Kokkos::TeamPolicy<Space>::vector_length_max();
  queue
      .parallel_for(sycl::nd_range<1>(widest, widest),
                    [result = lanes.data()](sycl::nd_item<1> item) {
                      const int width = sycl::reduce_over_group(item.get_sub_group(), 1, sycl::plus<int>());
                      if (item.get_local_linear_id() == 0) *result = width;
                    })
      .wait_and_throw();
  found.lanes = lanes();
  return found;
}

inline std::optional<double> free_bytes(const ExecutionSpace& space) {
  const sycl::device device = space.sycl_queue().get_device();
  if (!device.is_gpu()) return std::nullopt;
  // Level Zero tells what is free only with ZES_ENABLE_SYSMAN=1.
  return static_cast<double>(device.has(sycl::aspect::ext_intel_free_memory)
                                 ? device.get_info<sycl::ext::intel::info::device::free_memory>()
                                 : device.get_info<sycl::info::device::global_mem_size>());
}

/// A queue knows its device, in any thread.
inline void select_in_this_thread(const ExecutionSpace& /*space*/) {}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal_root(T x) {
  return sycl::rsqrt(x);
}

}  // namespace twill::detail::vendor
