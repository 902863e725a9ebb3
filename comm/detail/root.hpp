#pragma once

#include <climits>
#include <twill/comm/communicator.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail {

/// As the root of a reduction or gather: every rank gets the result. It is not -1, which a caller may pass by mistake.
inline constexpr int every_rank = INT_MIN;

/// Throws an Error unless `root` is a rank of the communicator.
inline void check_root(const Communicator& communicator, const char* call, int root) {
  if (root < 0 || root >= communicator.size()) {
    throw Error(text(call, ": the root is ", root, ", but the ranks are 0 to ", communicator.size() - 1));
  }
}

}  // namespace twill::detail
