#include <sched.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <set>
#include <twill/core/detail/backend.hpp>
#include <twill/core/detail/machine.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.rfind("model name", 0) == 0 && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown processor";
}

std::vector<int> cores_of_this_thread() {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  sched_getaffinity(0, sizeof(mask), &mask);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  return cores;
}

std::vector<int> cores_of_all_threads() {
  std::vector<std::vector<int>> by_thread(host_thread_count());
  using OnePerThread = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Static>>;
  Kokkos::parallel_for("twill::core::affinity", OnePerThread(0, by_thread.size()),
                       [&](int thread) { by_thread[thread] = cores_of_this_thread(); });
  std::set<int> cores;
  for (const std::vector<int>& own : by_thread) cores.insert(own.begin(), own.end());
  return {cores.begin(), cores.end()};
}

int host_thread_count() {
  return static_cast<int>(Kokkos::DefaultHostExecutionSpace().concurrency());
}

#ifdef KOKKOS_ENABLE_CUDA

int gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

std::string gpu_name() {
  return Kokkos::Cuda().cuda_device_prop().name;
}

std::string gpu_address() {
  std::array<char, 32> address{};
  cudaDeviceGetPCIBusId(address.data(), static_cast<int>(address.size()), Kokkos::Cuda().cuda_device());
  return address.data();
}

void select_gpu_in_this_thread() {
  cudaSetDevice(Kokkos::Cuda().cuda_device());
}

#else

int gpu_count() {
  return 0;
}
std::string gpu_name() {
  return {};
}
std::string gpu_address() {
  return {};
}
void select_gpu_in_this_thread() {}

#endif

std::string backend_name() {
  return text(ExecutionSpace::name(), imitates_gpu ? " (gpu-shape)" : "");
}

std::string kokkos_version() {
  return text(KOKKOS_VERSION / 10000, '.', KOKKOS_VERSION / 100 % 100, '.', KOKKOS_VERSION % 100);
}

}  // namespace twill::detail
