#pragma once

#include <Kokkos_Core.hpp>

// Every difference between Kokkos 3.4 and 5 that Twill meets.
namespace twill::detail {

#if KOKKOS_VERSION >= 30700
inline constexpr const char* kokkos_threads_flag = "--kokkos-num-threads";
#else
inline constexpr const char* kokkos_threads_flag = "--kokkos-threads";
#endif

#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

}  // namespace twill::detail
