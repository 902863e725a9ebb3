#include <algorithm>
#include <twill/core/detail/memory.hpp>
#include <twill/core/workspace.hpp>
#include <twill/perf/ceilings.hpp>
#include <twill/perf/timing.hpp>
#include <twill/perf/tuning/device_costs.hpp>

namespace twill::perf {
namespace {

struct StoreOneByte {
  char* place;

  KOKKOS_INLINE_FUNCTION void operator()(Index /*only*/) const { *place = 0; }
};

template <class Work>
double least_seconds_each(const Communicator& ranks, int calls, const Work& work) {
  double least = HUGE_VAL;
  for (int round = 0; round < 5; ++round) {
    least = std::min(least, time_together(ranks, [&] {
                       for (int call = 0; call < calls; ++call) work();
                     }));
  }
  return least / calls;
}

}  // namespace

void measure_device_costs(const Communicator& ranks, bool quick, detail::MachineDescription& description) {
  using Key = detail::MachineKey;
  const auto note = [&](Key key, double value) {
    const detail::MachineKeyRule& rule = detail::rule_of(key);
    if (!description[key])
      description[key] = std::clamp(detail::broadcast_value(ranks, value, 0), rule.least, rule.most);
  };
  const std::size_t bytes = std::size_t{quick ? 4U : 64U} << 20U;
  const Lease device = Workspace("twill::perf::link").take_bytes(bytes);
  const Lease host = Workspace("twill::perf::link", Workspace::Memory::pinned_host).take_bytes(bytes);
  const auto launch = [&] { for_each_index("twill::perf::launch", 1, StoreOneByte{static_cast<char*>(device.get())}); };
  const double launch_seconds = least_seconds_each(ranks, 200, launch);
  note(Key::launch_seconds, launch_seconds);
  note(Key::wait_seconds, least_seconds_each(ranks, 200, [&] {
                            launch();
                            finish_kernels();
                          }) - launch_seconds);
  note(Key::link_bytes_per_second, static_cast<double>(bytes) / least_seconds_each(ranks, 1, [&] {
                                     detail::copy_bytes(host.get(), detail::Place::host, device.get(),
                                                        detail::Place::device, bytes);
                                   }));
  if (description[Key::flops_per_second] && description[Key::gemm_flops_per_second] &&
      description[Key::memory_bytes_per_second]) {
    return;
  }
  StudyOptions options;
  options.quick = quick;
  const Ceilings ceilings = measure_ceilings(ranks, options);
  note(Key::flops_per_second, ceilings.fma_peak / ranks.size());
  note(Key::gemm_flops_per_second, ceilings.local_gemm / ranks.size());
  note(Key::memory_bytes_per_second, ceilings.triad / ranks.size());
}

}  // namespace twill::perf
