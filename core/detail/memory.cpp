#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <twill/core/detail/memory.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail {
namespace {

template <class ToSpace, class FromSpace>
void copy_between(void* to, const void* from, std::size_t bytes) {
  const Kokkos::View<char*, ToSpace, Kokkos::MemoryUnmanaged> to_view(static_cast<char*>(to), bytes);
  const Kokkos::View<const char*, FromSpace, Kokkos::MemoryUnmanaged> from_view(static_cast<const char*>(from), bytes);
  Kokkos::deep_copy(execution_space(), to_view, from_view);
}

}  // namespace

void begin_copy(void* to, Place to_place, const void* from, Place from_place, std::size_t bytes) {
  if (bytes == 0 || to == from) return;
  if constexpr (gpu_shaped) {
    if (to_place == Place::device && from_place == Place::device) {
      return count_as_launch("twill::core::copy_bytes", plain_work(static_cast<Index>(bytes / 8), LaunchUnit::lane),
                             [&] { copy_between<MemorySpace, MemorySpace>(to, from, bytes); });
    }
    if (to_place != from_place) {
      if (Profile* profile = Profile::active()) profile->count_copy(bytes);
      const Unprofiled unseen;
      if (to_place == Place::device) return copy_between<MemorySpace, Kokkos::HostSpace>(to, from, bytes);
      return copy_between<Kokkos::HostSpace, MemorySpace>(to, from, bytes);
    }
    // Kernels can write pinned and managed memory, which count as the host's.
    finish_kernels();
  }
  std::memcpy(to, from, bytes);
}

void copy_bytes(void* to, Place to_place, const void* from, Place from_place, std::size_t bytes) {
  begin_copy(to, to_place, from, from_place, bytes);
  if (bytes > 0 && to != from && to_place != from_place) finish_kernels();
}

void require_room_for_array(const char* label, double bytes) {
  // Beyond a control group's limit the allocation would succeed, and the system would kill the process later.
  if (!on_gpu) require_host_bytes(label, bytes);
}

void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  void* aligned = data;
  std::size_t rest = bytes;
  if (bytes >= limits().least_huge_bytes && std::align(huge_page, huge_page, aligned, rest) != nullptr) {
    madvise(aligned, rest / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

void prepare_new_memory(void* data, std::size_t bytes) {
  if (on_gpu || bytes == 0) return;
  advise_huge_pages(data, bytes);
  // All bits set is a NaN in both precisions, and -1 as an index.
  if (imitates_gpu) std::memset(data, 0xff, bytes);
}

void touch_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
  if constexpr (!gpu_shaped) {
    constexpr Index page = 4096;
    for_each_index_on<Kokkos::DefaultHostExecutionSpace>("twill::core::touch_pages", static_cast<Index>(bytes) / page,
                                                         [=](Index i) { static_cast<char*>(data)[i * page] = 0; });
  }
}

double available_device_bytes() {
  const std::optional<double> own = vendor::free_bytes(execution_space());
  return std::min(limits().device_bytes, own ? *own : available_host_bytes());
}

void refuse_copy(const char* reason) {
  throw std::logic_error(text("cannot copy between host and device: ", reason));
}

}  // namespace twill::detail
