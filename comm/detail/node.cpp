#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/memory.hpp>
#include <twill/core/detail/platform.hpp>

namespace twill::detail {
namespace {

/// Collective on a node's ranks. The sum over those whose backend memory is this rank's.
double sum_on_my_device(const Communicator& node, double value) {
  const std::vector<std::string> devices = all_gather_text(node, this_device().identity);
  const std::vector<double> values = all_gather_value(node, value);
  double sum = 0;
  for (int rank = 0; rank < node.size(); ++rank) sum += devices[rank] == this_device().identity ? values[rank] : 0;
  return sum;
}

}  // namespace

std::vector<std::vector<int>> all_gather_cores(const Communicator& node, const std::vector<int>& cores) {
  std::string mine;
  for (const int core : cores) mine += text(core, ' ');
  std::vector<std::vector<int>> all;
  for (const std::string& list : all_gather_text(node, mine)) {
    std::istringstream numbers(list);
    all.emplace_back(std::istream_iterator<int>(numbers), std::istream_iterator<int>());
  }
  return all;
}

int fair_share_of_cores(const Communicator& node) {
  const std::vector<int> mine = cores_of_this_thread();
  int sharers = 0;
  for (const std::vector<int>& theirs : all_gather_cores(node, mine)) {
    if (std::find_first_of(mine.begin(), mine.end(), theirs.begin(), theirs.end()) != mine.end()) ++sharers;
  }
  return std::max(1, static_cast<int>(mine.size()) / std::max(1, sharers));
}

int threads_on_my_cores(const Communicator& node) {
  const std::vector<int> mine = cores_of_all_threads();
  const std::vector<std::vector<int>> cores = all_gather_cores(node, mine);
  const std::vector<int> threads = all_gather_value(node, host_thread_count());
  int total = 0;
  for (int rank = 0; rank < node.size(); ++rank) {
    if (std::includes(mine.begin(), mine.end(), cores[rank].begin(), cores[rank].end())) total += threads[rank];
  }
  return total;
}

void require_memory(const Communicator& communicator, const std::string& what, double backend_bytes,
                    double host_bytes) {
  const Communicator node = communicator.split_by_node();
  const double own = host_bytes + (this_device().is_gpu ? 0 : backend_bytes);
  const double on_node = all_reduce_value(node, own, Reduction::sum);
  const double on_device = gpu_shaped ? sum_on_my_device(node, backend_bytes) : 0;
  if (all_reduce_value(node, on_node - available_host_bytes(), Reduction::max) > 0) {
    release_freed_memory();
    node.barrier();
  }
  on_every_rank(communicator, [&] {
    const auto require = [&](double needed, double available, const char* memory) {
      if (needed <= available) return;
      throw Error(text(what, " needs ", byte_count_text(needed), " of ", memory, " on ", host_name(), ", where ",
                       byte_count_text(available), " is free"));
    };
    require(on_node, available_host_bytes(), "memory");
    require(own, available_address_space(), "a rank's address space (ulimit)");
    if (gpu_shaped) require(on_device, available_device_bytes(), "GPU memory");
  });
}

double free_bytes_per_rank(const Communicator& communicator) {
  // Before the split, which the node's other ranks wait for.
  if (resident_bytes() > available_host_bytes() / 2) release_freed_memory();
  const Communicator node = communicator.split_by_node();
  double own = available_device_bytes() / (gpu_shaped ? sum_on_my_device(node, 1) : node.size());
  if (!this_device().is_gpu) own = std::min(own, available_address_space());
  return all_reduce_value(communicator, own, Reduction::min);
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> description{};
  int length = 0;
  MPI_Get_library_version(description.data(), &length);
  const std::string whole = description.data();
  return whole.substr(0, whole.find_first_of(",\n"));
}

}  // namespace twill::detail
