#pragma once

#include <KokkosKernels_config.h>

#include <array>
#include <cmath>
#include <optional>
#include <twill/core/detail/device.hpp>
#include <twill/core/types.hpp>

// nvcc's pass for the host knows neither its own pragma nor GCC's.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TWILL_UNROLL _Pragma("unroll")
#else
#define TWILL_UNROLL
#endif

// NVIDIA's GPUs. host.hpp explains each name.
namespace twill::detail::vendor {

using PinnedSpace = Kokkos::CudaHostPinnedSpace;

inline constexpr DeviceApi device_api = DeviceApi::cuda;

#ifdef KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC
inline constexpr bool allocates_asynchronously = true;
#else
inline constexpr bool allocates_asynchronously = false;
#endif

inline constexpr const char* blas_name = "cuBLAS";
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
inline constexpr bool has_blas = true;
#else
inline constexpr bool has_blas = false;
#endif

inline int device_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

inline int current_device() {
  int device = 0;
  return cudaGetDevice(&device) == cudaSuccess ? device : 0;
}

inline void select_device(int device) {
  cudaSetDevice(device);
}

inline Device describe(const ExecutionSpace& space) {
  const cudaDeviceProp& properties = space.cuda_device_prop();
  std::array<char, 32> address{};
  cudaDeviceGetPCIBusId(address.data(), static_cast<int>(address.size()), space.cuda_device());
  return {properties.name,
          address.data(),
          std::string(properties.uuid.bytes, sizeof(properties.uuid.bytes)),
          true,
          properties.warpSize,
          properties.multiProcessorCount,
          properties.l2CacheSize};
}

inline void select_in_this_thread(const ExecutionSpace& space) {
  cudaSetDevice(space.cuda_device());
}

inline std::optional<double> free_bytes(const ExecutionSpace& space) {
  select_in_this_thread(space);
  std::size_t free = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) != cudaSuccess) return std::nullopt;
  return static_cast<double>(free);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal_root(T x) {
#ifdef __CUDA_ARCH__
  return sizeof(T) == 4 ? ::rsqrtf(static_cast<float>(x)) : static_cast<T>(::rsqrt(static_cast<double>(x)));
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace twill::detail::vendor
