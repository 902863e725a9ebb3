#pragma once

#include <cfenv>
#include <vector>

// The program that Twill runs in as a guest, behind its C interface, in Python or in ScaLAPACK's place.
namespace twill::detail {

/// While it lives, OpenMP has so many threads, and all have the default floating-point environment: Twill's kernels
/// compute with infinities and NaN, which a host may trap. It then gives the host its own count, traps, flags, rounding
/// and current device again.
class HostSettings {
 public:
  explicit HostSettings(int threads);
  ~HostSettings();

  HostSettings(const HostSettings&) = delete;
  HostSettings& operator=(const HostSettings&) = delete;

 private:
  int openmp_threads_;
  int device_;
  /// Of each thread.
  std::vector<std::fenv_t> environments_;
};

/// Ends this thread's idle OpenMP threads. The next parallel region starts new ones.
void release_openmp_threads();

/// Whether Twill's Kokkos is a shared library that the host program links too. Only one of the two may start it.
bool host_shares_kokkos();

}  // namespace twill::detail
