#pragma once

#include <Kokkos_Core.hpp>

// Every difference between Kokkos 3.4 and 5 that Twill meets, outside core/backends/.
namespace twill::detail {

#if KOKKOS_VERSION >= 30700
inline constexpr const char* kokkos_threads_flag = "--kokkos-num-threads";
#else
inline constexpr const char* kokkos_threads_flag = "--kokkos-threads";
#endif

/// Inside another OpenMP region, a launch over teams does only one thread's share of them.
inline constexpr bool kokkos_loses_nested_teams = KOKKOS_VERSION < 40000;

/// Kokkos 3 knows its OpenMP threads only in the thread that started it. Another may take them over between launches.
#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_OPENMP)
inline void* threads_of_kokkos() {
  return Kokkos::Impl::t_openmp_instance;
}
inline void use_threads_of_kokkos(void* threads) {
  Kokkos::Impl::t_openmp_instance = static_cast<decltype(Kokkos::Impl::t_openmp_instance)>(threads);
}
#else
inline void* threads_of_kokkos() {
  return nullptr;
}
inline void use_threads_of_kokkos(void* /*threads*/) {}
#endif

}  // namespace twill::detail
