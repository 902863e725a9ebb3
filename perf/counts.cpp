#include <algorithm>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/counts.hpp>
#include <twill/perf/timing.hpp>

namespace twill::perf {

std::optional<Counts> count_one_run(const Communicator& communicator, const Contender& contender) {
  std::optional<detail::ProfileCounts> found;
  {
    // Also after an error.
    const std::shared_ptr<void> stop(nullptr, [](void* /*nothing*/) { detail::counts_of_timed_work = nullptr; });
    detail::counts_of_timed_work = &found;
    contender.run();
  }
  const auto over_ranks = [&](auto value, Reduction reduction) {
    return detail::all_reduce_value(communicator, static_cast<double>(value), reduction);
  };
  if (over_ranks(found.has_value(), Reduction::max) == 0) return std::nullopt;
  const detail::ProfileCounts own = found.value_or(detail::ProfileCounts());
  const detail::KernelCounts all{0, over_ranks(own.all.weight, Reduction::sum),
                                 over_ranks(own.all.filled_weight, Reduction::sum)};
  return Counts{over_ranks(own.all.launches, Reduction::max), over_ranks(own.host_waits, Reduction::max),
                over_ranks(own.device_host_bytes, Reduction::max), all.filled(), own};
}

std::vector<Detail> details_of_counts(const Counts& counts, bool single_precision) {
  using Key = detail::MachineKey;
  std::vector<Detail> details{{"launches", counts.launches},
                              {"host_waits", counts.host_waits},
                              {"device_host_bytes", counts.device_host_bytes},
                              {"filled", counts.filled}};
  // Nominal costs would give no bound.
  for (const Key key : {Key::launch_seconds, Key::wait_seconds, Key::flops_per_second, Key::gemm_flops_per_second,
                        Key::memory_bytes_per_second, Key::link_bytes_per_second}) {
    if (!detail::machine_description()[key]) return details;
  }
  const Machine here = machine();
  const double peak = std::max(here.gemm_flops_per_second, here.flops_per_second * (single_precision ? 2 : 1));
  details.insert(details.end(), {{"model_launch_seconds", here.launch_seconds},
                                 {"model_wait_seconds", here.wait_seconds},
                                 {"model_flops_per_second", peak},
                                 {"model_memory_bytes_per_second", here.memory_bytes_per_second},
                                 {"model_link_bytes_per_second", here.link_bytes_per_second}});
  return details;
}

std::string counts_text(const Counts& counts) {
  using detail::text;
  const std::string& name = detail::machine_description().name;
  std::string result =
      text("      counted", name.empty() ? "" : " as ", name, ": ", static_cast<Index>(counts.launches), " launches, ",
           static_cast<Index>(counts.host_waits), " host waits, ", detail::byte_count_text(counts.device_host_bytes),
           " between host and device, filled ", std::fixed, std::setprecision(2), counts.filled, '\n');
  std::vector<std::pair<std::string, detail::KernelCounts>> kernels(counts.own.kernels.begin(),
                                                                    counts.own.kernels.end());
  std::stable_sort(kernels.begin(), kernels.end(),
                   [](const auto& a, const auto& b) { return a.second.weight > b.second.weight; });
  kernels.resize(std::min<std::size_t>(kernels.size(), 10));
  for (const auto& [label, kernel] : kernels) {
    const double share = kernel.weight > 0 ? kernel.weight / counts.own.all.weight : 0;
    result += text("        ", std::left, std::setw(40), label, std::right, std::fixed, std::setprecision(1),
                   std::setw(6), 100 * share, "% of the work,", std::setw(6), kernel.launches,
                   kernel.launches == 1 ? " launch,   filled " : " launches, filled ", std::setprecision(2),
                   kernel.filled(), '\n');
  }
  return result;
}

}  // namespace twill::perf
