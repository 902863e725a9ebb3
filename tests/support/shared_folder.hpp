#pragma once

#include <twill/comm/detail/host_values.hpp>
#include <twill/tests/support/folder.hpp>
#include <twill/tests/support/world.hpp>

namespace twill::test {

/// A fixture with a folder that all ranks use.
class InSharedFolder : public testing::Test {
 protected:
  void TearDown() override {
    ranks.barrier();
    if (ranks.rank() == 0) std::filesystem::remove_all(folder);
  }

  /// Collective. Returns the file's path.
  std::string file(const std::string& name, const std::string& content) const {
    ranks.barrier();
    if (ranks.rank() == 0) write_file(folder / name, content);
    ranks.barrier();
    return folder / name;
  }

  const Communicator ranks = world();
  const std::filesystem::path folder = detail::broadcast_text(ranks, ranks.rank() == 0 ? new_folder().string() : "", 0);
};

}  // namespace twill::test
