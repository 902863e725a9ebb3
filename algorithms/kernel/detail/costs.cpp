#include <array>
#include <twill/algorithms/kernel/detail/costs.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/core/machine.hpp>

namespace twill::detail::kernel {

Costs costs_on(const Communicator& communicator) {
  const Machine here = machine();
  const double rate = here.gemm_flops_per_second;
  const double rate_of_all = rate * communicator.size();
  std::array costs{rate / here.flops_per_second, rate * sizeof(double) / here.memory_bytes_per_second,
                   rate_of_all * here.launch_seconds, rate_of_all * here.wait_seconds};
  begin_reduce(communicator, buffer_at(costs.data(), costs.size()), Number::float64, Reduction::max, every_rank)
      .finish();
  return {costs[0], costs[1], costs[2], costs[3]};
}

}  // namespace twill::detail::kernel
