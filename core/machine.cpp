#include <algorithm>
#include <cstdlib>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/platform.hpp>
#include <twill/core/detail/policies.hpp>
#include <twill/core/machine.hpp>

namespace twill {
namespace {

constexpr Index kibibyte = 1024;
constexpr int most_warps = 8;

void take_rates_of_cores(Machine& machine, Index cores) {
  machine.launch_seconds = 1e-6;
  machine.wait_seconds = Machine::is_asynchronous ? 1e-6 : 0;
  machine.flops_per_second = machine.gemm_flops_per_second = 4e10 * static_cast<double>(cores);
  machine.memory_bytes_per_second = machine.link_bytes_per_second = 1e10 * static_cast<double>(cores);
}

Machine of_host_threads(Index threads) {
  Machine host;
  host.multiprocessors = host.concurrent_teams = host.workers = threads;
  host.cache_bytes = 3072 * kibibyte * threads;
  host.launch_bytes = 256 * kibibyte * threads;
  take_rates_of_cores(host, threads);
  return host;
}

Machine of_device(Index resident_lanes) {
  const detail::Device& found = detail::this_device();
  Machine device;
  device.lanes = found.lanes;
  device.warps_per_team = std::min(most_warps, Machine::team_width / found.lanes);
  device.multiprocessors = found.multiprocessors;
  device.concurrent_teams = larger(1, resident_lanes / Machine::team_width);
  device.workers = 64;
  device.cache_bytes = found.cache_bytes > 0 ? found.cache_bytes : 16 * kibibyte * kibibyte;
  device.launch_bytes = 64 * kibibyte * kibibyte;
  // No runtime tells these, so they are typical of a card for computing.
  device.launch_seconds = 4e-6;
  device.wait_seconds = 10e-6;
  device.flops_per_second = 2e13;
  device.gemm_flops_per_second = 4e13;
  device.memory_bytes_per_second = 2e12;
  device.link_bytes_per_second = 3e10;
  if (!found.is_gpu) take_rates_of_cores(device, found.multiprocessors);
  return device;
}

/// Work is cut for warps, teams have several threads, and the cache is so small that tests overflow it.
Machine of_imitated_device(Index threads) {
  static const char* const chosen = std::getenv("TWILL_GPU_SHAPE_LANES");
  static const int lanes = chosen != nullptr ? std::stoi(chosen) : 32;
  Machine imitated = of_host_threads(threads);
  imitated.lanes = lanes;
  imitated.warps_per_team = static_cast<int>(smaller(3, threads));
  imitated.cache_bytes = 32 * kibibyte * threads;
  return imitated;
}

Machine with_description(Machine machine) {
  using Key = detail::MachineKey;
  const detail::MachineDescription& description = detail::machine_description();
  const auto take = [&](Key key, double& cost) { cost = description[key].value_or(cost); };
  machine.lanes = static_cast<int>(detail::tuned(Key::lanes, machine.lanes));
  machine.multiprocessors = detail::tuned(Key::multiprocessors, machine.multiprocessors);
  machine.concurrent_teams = detail::tuned(Key::concurrent_teams, machine.concurrent_teams);
  machine.workers = detail::tuned(Key::workers, machine.workers);
  machine.cache_bytes = detail::tuned(Key::cache_bytes, machine.cache_bytes);
  machine.launch_bytes = detail::tuned(Key::launch_bytes, machine.launch_bytes);
  take(Key::launch_seconds, machine.launch_seconds);
  take(Key::wait_seconds, machine.wait_seconds);
  take(Key::flops_per_second, machine.flops_per_second);
  take(Key::gemm_flops_per_second, machine.gemm_flops_per_second);
  take(Key::memory_bytes_per_second, machine.memory_bytes_per_second);
  take(Key::link_bytes_per_second, machine.link_bytes_per_second);
  // The teams that really run can be no larger than the real machine's.
  machine.warps_per_team = std::min(machine.warps_per_team, detail::described_warps(machine.lanes));
  return machine;
}

}  // namespace

int detail::described_warps(int lanes) {
  return static_cast<int>(smaller(tuned(MachineKey::warps_per_team, most_warps), Machine::team_width / lanes));
}

Machine machine() {
  const Index concurrency = detail::execution_space().concurrency();
  return with_description(detail::on_gpu         ? of_device(concurrency)
                          : detail::imitates_gpu ? of_imitated_device(concurrency)
                                                 : of_host_threads(concurrency));
}

}  // namespace twill
