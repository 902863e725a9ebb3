#pragma once

#include <KokkosKernels_config.h>

#include <array>
#include <cmath>
#include <optional>
#include <twill/core/detail/device.hpp>
#include <twill/core/types.hpp>

#define TWILL_UNROLL _Pragma("unroll")

// AMD's GPUs. host.hpp explains each name.
namespace twill::detail::vendor {

#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#endif

inline constexpr DeviceApi device_api = DeviceApi::rocm;

#ifdef KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC
inline constexpr bool allocates_asynchronously = true;
#else
inline constexpr bool allocates_asynchronously = false;
#endif

inline constexpr const char* blas_name = "rocBLAS";
#ifdef KOKKOSKERNELS_ENABLE_TPL_ROCBLAS
inline constexpr bool has_blas = true;
#else
inline constexpr bool has_blas = false;
#endif

inline int device_count() {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess ? count : 0;
}

inline int current_device() {
  int device = 0;
  return hipGetDevice(&device) == hipSuccess ? device : 0;
}

inline void select_device(int device) {
  static_cast<void>(hipSetDevice(device));
}

inline Device describe(const ExecutionSpace& space) {
  const hipDeviceProp_t& properties = ExecutionSpace::hip_device_prop();
  std::array<char, 32> address{};
  static_cast<void>(hipDeviceGetPCIBusId(address.data(), static_cast<int>(address.size()), space.hip_device()));
  // Some drivers know only the architecture of a card.
  return {properties.name[0] != '\0' ? properties.name : properties.gcnArchName,
          address.data(),
          address.data(),
          true,
          properties.warpSize,
          properties.multiProcessorCount,
          properties.l2CacheSize};
}

inline void select_in_this_thread(const ExecutionSpace& space) {
  static_cast<void>(hipSetDevice(space.hip_device()));
}

inline std::optional<double> free_bytes(const ExecutionSpace& space) {
  select_in_this_thread(space);
  std::size_t free = 0;
  std::size_t total = 0;
  if (hipMemGetInfo(&free, &total) != hipSuccess) return std::nullopt;
  return static_cast<double>(free);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal_root(T x) {
#ifdef __HIP_DEVICE_COMPILE__
  return sizeof(T) == 4 ? ::rsqrtf(static_cast<float>(x)) : static_cast<T>(::rsqrt(static_cast<double>(x)));
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace twill::detail::vendor
