#pragma once

#include <KokkosKernels_config.h>

#include <cmath>
#include <optional>
#include <twill/core/detail/device.hpp>
#include <twill/core/types.hpp>

/// Precedes a loop of fixed length over an array that must stay in registers.
#if defined(__clang__)
#define TWILL_UNROLL _Pragma("unroll")
#elif defined(__GNUC__)
#define TWILL_UNROLL _Pragma("GCC unroll 16")
#else
#define TWILL_UNROLL
#endif

// Kokkos's host backends. The other files of this folder give the same names.
namespace twill::detail::vendor {

/// Host memory that the device copies quickly.
using PinnedSpace = Kokkos::HostSpace;

inline constexpr DeviceApi device_api = DeviceApi::none;

/// Whether Views come from a stream's pool, whose memory MPI cannot share between processes.
inline constexpr bool allocates_asynchronously = false;

/// The library that Kokkos Kernels calls for gemm and gemv, and whether it was built to.
inline constexpr const char* blas_name = "BLAS";
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
inline constexpr bool has_blas = true;
#else
inline constexpr bool has_blas = false;
#endif

/// The devices that this process can see. It and the next two work before Kokkos starts.
inline int device_count() {
  return 0;
}

/// The device that this thread's own calls go to, which a guest leaves as it was.
inline int current_device() {
  return 0;
}
inline void select_device(int /*device*/) {}

inline Device describe(const ExecutionSpace& /*space*/) {
  return {};
}

/// Of the device's own memory, if it has any and says.
inline std::optional<double> free_bytes(const ExecutionSpace& /*space*/) {
  return std::nullopt;
}

/// A new thread starts on the first device, whichever Kokkos uses.
inline void select_in_this_thread(const ExecutionSpace& /*space*/) {}

/// 1/√x in a kernel, by the device's own instruction if it has one.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal_root(T x) {
  return 1 / std::sqrt(x);
}

}  // namespace twill::detail::vendor
