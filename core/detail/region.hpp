#pragma once

#include <Kokkos_Core.hpp>

namespace twill::detail {

/// Labels a scope for Kokkos Tools.
class Region {
 public:
  explicit Region(const char* label) { Kokkos::Profiling::pushRegion(label); }
  ~Region() { Kokkos::Profiling::popRegion(); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
};

}  // namespace twill::detail
