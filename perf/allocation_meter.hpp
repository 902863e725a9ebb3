#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <twill/core/types.hpp>
#include <utility>

namespace twill::perf {

/// Watches, through Kokkos Tools, the allocations made while it exists whose labels start with a prefix, but not with
/// another one.
class AllocationMeter {
 public:
  explicit AllocationMeter(std::string prefix = "", std::string except = "")
      : prefix_(std::move(prefix)), except_(std::move(except)) {
    active = this;
    Kokkos::Tools::Experimental::set_allocate_data_callback(allocated);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(freed);
  }

  ~AllocationMeter() {
    Kokkos::Tools::Experimental::set_callbacks(earlier_);
    active = nullptr;
  }

  AllocationMeter(const AllocationMeter&) = delete;
  AllocationMeter& operator=(const AllocationMeter&) = delete;

  Index peak_bytes() const { return peak_; }

 private:
  static void allocated(Kokkos_Profiling_SpaceHandle /*space*/, const char* label, const void* address,
                        std::uint64_t bytes) {
    if (std::string(label).rfind(active->prefix_, 0) != 0) return;
    if (!active->except_.empty() && std::string(label).rfind(active->except_, 0) == 0) return;
    active->live_ += active->sizes_[address] = static_cast<Index>(bytes);
    active->peak_ = std::max(active->peak_, active->live_);
  }

  static void freed(Kokkos_Profiling_SpaceHandle /*space*/, const char* /*label*/, const void* address,
                    std::uint64_t /*bytes*/) {
    active->live_ -= std::exchange(active->sizes_[address], 0);
  }

  static inline AllocationMeter* active = nullptr;
  Kokkos::Tools::Experimental::EventSet earlier_ = Kokkos::Tools::Experimental::get_callbacks();
  std::string prefix_;
  std::string except_;
  std::map<const void*, Index> sizes_;
  Index live_ = 0;
  Index peak_ = 0;
};

}  // namespace twill::perf
