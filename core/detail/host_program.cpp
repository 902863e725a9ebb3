#include <dlfcn.h>
#include <link.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include <string_view>
#include <twill/core/detail/backend.hpp>
#include <twill/core/detail/host_program.hpp>
#include <twill/core/detail/platform.hpp>

namespace twill::detail {
namespace {

/// Calls work(thread) on the threads of an OpenMP team. New ones take their environment from the caller, which is
/// thread 0, before it does its own work.
template <class Work>
void on_each_thread([[maybe_unused]] std::size_t threads, const Work& work) {
#ifdef _OPENMP
  if (threads > 1) {
#pragma omp parallel num_threads(static_cast <int>(threads))
    work(omp_get_thread_num());
    return;
  }
#endif
  work(0);
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

bool names_kokkos(std::string_view path) {
  return file_name(path).find("kokkos") != std::string_view::npos;
}

bool links_kokkos(const link_map& object) {
  const char* names = nullptr;
  for (const auto* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers.
    if (entry->d_tag == DT_STRTAB) names = reinterpret_cast<const char*>(entry->d_un.d_ptr);
  }
  for (const auto* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED && names_kokkos(names + entry->d_un.d_val)) return true;
  }
  return false;
}

}  // namespace

HostSettings::HostSettings(int threads)
    : openmp_threads_(openmp_thread_count()), device_(vendor::current_device()), environments_(threads) {
  // For a thread that OpenMP grants only later.
  for (std::fenv_t& environment : environments_) std::fegetenv(&environment);
  on_each_thread(environments_.size(), [&](int thread) {
    std::fegetenv(&environments_[thread]);
    std::fesetenv(FE_DFL_ENV);
  });
  set_openmp_thread_count(threads);
}

HostSettings::~HostSettings() {
  on_each_thread(environments_.size(), [&](int thread) { std::fesetenv(&environments_[thread]); });
  set_openmp_thread_count(openmp_threads_);
  if (vendor::current_device() != device_) vendor::select_device(device_);
}

void release_openmp_threads() {
#ifdef _OPENMP
  omp_pause_resource_all(omp_pause_soft);
#endif
}

bool host_shares_kokkos() {
  Dl_info home{};
  link_map* object = nullptr;
  void (*const function)() = Kokkos::finalize;
  dladdr1(reinterpret_cast<void*>(function), &home, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  if (object == nullptr || !names_kokkos(object->l_name)) return false;
  while (object->l_prev != nullptr) object = object->l_prev;
  for (; object != nullptr; object = object->l_next) {
    const bool is_ours = names_kokkos(object->l_name) || file_name(object->l_name).rfind("libtwill", 0) == 0;
    if (!is_ours && object->l_ld != nullptr && links_kokkos(*object)) return true;
  }
  return false;
}

}  // namespace twill::detail
