#pragma once

#include <twill/comm/communicator.hpp>
#include <twill/perf/study_options.hpp>

namespace twill::perf {

/// What the machine can do, with all ranks at work at once. Each is the best of several tries.
struct Ceilings {
  /// Flops per second, in the study's precision.
  double fma_peak = 0;
  double local_gemm = 0;
  /// Bytes per second.
  double triad = 0;
  /// One way between the first and the last rank's host memory, in seconds and bytes per second; 0 on one rank.
  double latency = 0;
  double bandwidth = 0;
};

/// Collective.
Ceilings measure_ceilings(const Communicator& communicator, const StudyOptions& options);

}  // namespace twill::perf
