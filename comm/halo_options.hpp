#pragma once

#include <twill/comm/session.hpp>
#include <twill/core/types.hpp>
#include <vector>

namespace twill {

struct HaloOptions {
  /// The layers of ghosts on both sides of each axis. One value stands for every axis, here and in `periodic`.
  std::vector<Index> width = {1};
  /// Ghosts beyond the ends of an axis that is not periodic are left as they are.
  std::vector<bool> periodic = {false};
  /// Whether edges and corners are filled, as well as faces.
  bool corners = false;
  /// Who calls MPI, which must provide this level. With `serialized` a second thread does, from begin to finish, and
  /// with `multiple` a thread for each neighbour. Unless MPI provides `multiple`, make no call of your own then.
  ThreadLevel thread_level = ThreadLevel::single;
};

}  // namespace twill
