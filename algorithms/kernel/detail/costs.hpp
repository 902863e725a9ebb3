#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/core/types.hpp>

namespace twill::detail::kernel {

/// Of a built-in kernel.
inline double flops_of_entry(int axes) {
  return 40 + 3 * axes;
}

/// What the automatic choices weigh, from the machine's properties. The unit is the time that a flop of gemm takes when
/// all ranks share the work.
struct Costs {
  /// Of a flop in one of Twill's own kernels.
  double flop;
  /// Of a number that comes from memory.
  double read;
  /// These take every rank's time.
  double launch;
  double wait;

  double of_latency(double launches, double waits) const { return launches * launch + waits * wait; }
};

/// Collective, so that all ranks choose alike.
Costs costs_on(const Communicator& communicator);

}  // namespace twill::detail::kernel
