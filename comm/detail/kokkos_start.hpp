#pragma once

#include <string>
#include <twill/comm/communicator.hpp>
#include <vector>

namespace twill::detail {

/// What a rank takes of its node, unless the user says otherwise.
struct NodeShare {
  int threads;
  int device;
};

/// Collective. Ranks that may run on the same cores divide them, and take the GPUs in turn. Throws a SystemError on
/// every rank if one needs a GPU and has none.
NodeShare share_of_node(const Communicator& ranks);

/// Whether the environment sets the thread count.
bool environment_chooses_threads();

/// Local. The arguments are the program's name and Kokkos's own. They and the environment go before the share.
void start_kokkos(std::vector<std::string> arguments, const NodeShare& share);

}  // namespace twill::detail
