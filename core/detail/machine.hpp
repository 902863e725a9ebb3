#pragma once

#include <string>
#include <vector>

// What this process runs on.
namespace twill::detail {

std::string host_name();
std::string processor_name();

/// The cores that the calling thread may run on, in order.
std::vector<int> cores_of_this_thread();

/// The cores that any of Kokkos's host threads may run on, in order.
std::vector<int> cores_of_all_threads();

int host_thread_count();

/// GPUs that this process can see; 0 in a CPU build. Works before Kokkos starts.
int gpu_count();

/// The GPU that Kokkos uses. Both are empty in a CPU build.
std::string gpu_name();
std::string gpu_address();

/// A new thread starts on the first GPU, whichever Kokkos uses.
void select_gpu_in_this_thread();

/// "OpenMP", "Cuda", "Serial" or "OpenMP (gpu-shape)".
std::string backend_name();
std::string kokkos_version();

}  // namespace twill::detail
