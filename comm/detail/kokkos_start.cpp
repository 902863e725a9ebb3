#include <algorithm>
#include <cstdlib>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/kokkos_start.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/backend.hpp>
#include <twill/core/detail/kokkos_versions.hpp>
#include <twill/core/detail/platform.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail {
namespace {

bool is_any_set(std::initializer_list<const char*> variables) {
  return std::any_of(variables.begin(), variables.end(), [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

NodeShare share_of_node(const Communicator& ranks) {
  const Communicator node = ranks.split_by_node();
  NodeShare share{fair_share_of_cores(node), 0};
  if constexpr (on_gpu) {
    const int devices = vendor::device_count();
    on_every_rank(ranks, [&] {
      if (devices == 0) throw SystemError(text("this build of Twill needs a GPU, and none was found on ", host_name()));
    });
    share.device = node.rank() % devices;
  }
  return share;
}

bool environment_chooses_threads() {
  // Once OpenMP binds threads, this one's cores say nothing of the rank's.
  return is_any_set({"OMP_NUM_THREADS", "KOKKOS_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES"});
}

void start_kokkos(std::vector<std::string> arguments, const NodeShare& share) {
  const auto mentions = [&](const char* word) {
    return std::any_of(arguments.begin() + 1, arguments.end(),
                       [&](const std::string& argument) { return argument.find(word) != std::string::npos; });
  };
  if (!mentions("threads") && !environment_chooses_threads()) {
    arguments.push_back(text(kokkos_threads_flag, '=', share.threads));
  }
  if (on_gpu && !mentions("device") &&
      !is_any_set({"KOKKOS_DEVICE_ID", "KOKKOS_NUM_DEVICES", "KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_VISIBLE_DEVICES"})) {
    arguments.push_back(text("--kokkos-device-id=", share.device));
  }
  if (!mentions("warnings") && !is_any_set({"KOKKOS_DISABLE_WARNINGS"})) {
    arguments.emplace_back("--kokkos-disable-warnings");
  }

  std::vector<char*> pointers(arguments.size() + 1, nullptr);
  std::transform(arguments.begin(), arguments.end(), pointers.begin(),
                 [](std::string& argument) { return argument.data(); });
  int count = static_cast<int>(arguments.size());
  Kokkos::initialize(count, pointers.data());
}

}  // namespace twill::detail
