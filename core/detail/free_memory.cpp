#include <dlfcn.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <twill/core/detail/free_memory.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace twill::detail {
namespace {

/// The number after `key` in a file of "key number" lines.
double keyed_number(const std::string& path, const std::string& key, double otherwise) {
  std::ifstream file(path);
  double number = 0;
  for (std::string word; file >> word;) {
    if (word == key && file >> number) return number;
  }
  return otherwise;
}

std::atomic<double>& unclaimed_blas_bytes() {
  constexpr double openblas_buffer = 136 << 20U;
  static std::atomic<double> bytes{dlsym(RTLD_DEFAULT, "openblas_get_config") != nullptr ? openblas_buffer : 0};
  return bytes;
}

double unmapped_bytes() {
  double room = HUGE_VAL;
  for (const auto& [resource, used] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    room = std::min(room, static_cast<double>(limit.rlim_cur) - 1024 * keyed_number("/proc/self/status", used, 0));
  }
  return std::max(0.0, room);
}

std::string shortage_text(const std::string& what, double needed, double available) {
  return text(what, " needs ", byte_count_text(needed), " of memory, and only ", byte_count_text(available),
              " is free");
}

}  // namespace

double control_group_room(const std::string& membership, const std::string& mount) {
  double room = HUGE_VAL;
  std::ifstream groups(membership);
  // A line is "number:controllers:group", with no controllers in version 2.
  for (std::string line; std::getline(groups, line);) {
    const std::size_t start = line.find(":/");
    const bool is_version_2 = line.rfind("0::/", 0) == 0;
    if (start == std::string::npos || (!is_version_2 && line.find("memory") > start)) continue;
    // The limit of any group above counts too.
    for (std::string group = line.substr(start + 1) + '/'; !group.empty();) {
      group.erase(group.rfind('/'));
      const std::string folder = text(mount, is_version_2 ? "" : "/memory", group, "/memory.");
      double limit = 0;
      if (!(std::ifstream(folder + (is_version_2 ? "max" : "limit_in_bytes")) >> limit)) continue;
      // Cached files give way.
      room = std::min(room, limit - keyed_number(folder + "stat", is_version_2 ? "anon" : "total_rss", 0) -
                                keyed_number(folder + "stat", is_version_2 ? "shmem" : "total_shmem", 0));
    }
  }
  return std::max(0.0, room);
}

double available_host_bytes() {
  return std::min(1024 * keyed_number("/proc/meminfo", "MemAvailable:", HUGE_VAL),
                  control_group_room("/proc/self/cgroup", "/sys/fs/cgroup"));
}

double available_address_space() {
  return std::max(0.0, unmapped_bytes() - unclaimed_blas_bytes());
}

double resident_bytes() {
  return 1024 * keyed_number("/proc/self/status", "VmRSS:", 0);
}

void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void require_host_bytes(const std::string& what, double bytes) {
  // Asking about less would cost a good part of the time that it takes to fill.
  if (bytes < 16 << 20U) return;
  const auto room = [] { return std::min(available_host_bytes(), available_address_space()); };
  if (bytes <= room()) return;
  release_freed_memory();
  if (const double available = room(); bytes > available) throw LocalShortage(shortage_text(what, bytes, available));
}

void claim_blas_buffer(const std::function<void()>& first_call) {
  const double needed = unclaimed_blas_bytes();
  if (needed == 0) return;
  const double room = unmapped_bytes();
  if (room < needed) throw LocalShortage(shortage_text("OpenBLAS's buffer", needed, room));
  unclaimed_blas_bytes() = 0;
  if (std::isfinite(room)) first_call();
}

std::optional<std::string> out_of_memory_text(const std::exception& error) {
  const std::string message = error.what();
  if (dynamic_cast<const LocalShortage*>(&error) != nullptr) return message;
  // Kokkos throws a plain runtime_error, whose message gives the size.
  const std::size_t size = message.find("of size ");
  if (size != std::string::npos && message.find("ailed to allocate") != std::string::npos) {
    return "out of memory: no room for an array " + message.substr(size, message.find(" failed", size) - size);
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return std::nullopt;
  return text("out of memory: the work needs more than the ",
              byte_count_text(std::min(available_host_bytes(), unmapped_bytes())), " that is free");
}

}  // namespace twill::detail
