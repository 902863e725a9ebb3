#include <algorithm>
#include <cstring>
#include <string_view>
#include <twill/core/detail/profile.hpp>
#include <twill/core/machine.hpp>
#include <utility>

namespace twill::detail {
namespace {

thread_local Profile* profile_of_thread = nullptr;

void on_launch(const char* label, std::uint32_t /*device*/, std::uint64_t* /*number*/) {
  if (profile_of_thread == nullptr) return;
  const std::string name = label;
  const bool is_of_view = name.rfind("Kokkos::View::", 0) == 0;
  profile_of_thread->count_launch(is_of_view ? name.substr(0, name.find(' ')) : name);
  // Kokkos waits after it has constructed or destroyed a View's entries.
  if (is_of_view) profile_of_thread->count_wait();
}

/// Twill's reductions all give a number to the host.
void on_reduction(const char* label, std::uint32_t device, std::uint64_t* number) {
  on_launch(label, device, number);
  if (profile_of_thread != nullptr) profile_of_thread->count_wait();
}

/// Freeing a device's memory, or pinned memory, waits for the device. Kokkos's own buffers differ between backends.
void on_free(Kokkos_Profiling_SpaceHandle space, const char* label, const void* /*address*/, std::uint64_t /*bytes*/) {
  const bool is_plain_host = on_gpu && std::strcmp(space.name, Kokkos::HostSpace::name()) == 0;
  const bool is_of_kokkos =
      std::string_view(label).substr(0, 8) == "Kokkos::" || std::strcmp(label, "[unlabeled]") == 0;
  if (profile_of_thread != nullptr && !is_plain_host && !is_of_kokkos) profile_of_thread->count_wait();
}

}  // namespace

Profile::Profile() : earlier_(Kokkos::Tools::Experimental::get_callbacks()) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_callbacks(tools::EventSet{});
  tools::set_begin_parallel_for_callback(on_launch);
  tools::set_begin_parallel_scan_callback(on_launch);
  tools::set_begin_parallel_reduce_callback(on_reduction);
  tools::set_deallocate_data_callback(on_free);
  profile_of_thread = this;
}

Profile::~Profile() {
  profile_of_thread = nullptr;
  Kokkos::Tools::Experimental::set_callbacks(earlier_);
}

Profile* Profile::active() {
  return profile_of_thread;
}

void Profile::count_launch(const std::string& label) {
  const Machine here = machine();
  const LaunchWork work = std::exchange(next_, std::nullopt).value_or(LaunchWork{});
  const double weight = std::max(work.bytes / here.memory_bytes_per_second, work.flops / here.flops_per_second);
  for (KernelCounts* counts : {&counts_.all, &counts_.kernels[label]}) {
    ++counts->launches;
    counts->weight += weight;
    counts->filled_weight += weight * std::min(1.0, work.threads / static_cast<double>(here.filling_lanes()));
  }
  has_queued_work_ = Machine::is_asynchronous;
}

void Profile::count_copy(std::size_t bytes) {
  counts_.device_host_bytes += static_cast<Index>(bytes);
  has_queued_work_ = true;
}

void Profile::count_wait() {
  if (std::exchange(has_queued_work_, false)) ++counts_.host_waits;
}

Unprofiled::Unprofiled() : paused_(std::exchange(profile_of_thread, nullptr)) {}

Unprofiled::~Unprofiled() {
  profile_of_thread = paused_;
}

Index lanes_in(LaunchUnit unit) {
  if (unit == LaunchUnit::lane) return 1;
  const int lanes = machine().lanes;
  return unit == LaunchUnit::warp ? lanes : lanes * described_warps(lanes);
}

LaunchWork plain_work(Index units, LaunchUnit unit) {
  const double threads = static_cast<double>(units) * static_cast<double>(lanes_in(unit));
  return {threads, 2 * sizeof(double) * threads};
}

}  // namespace twill::detail
