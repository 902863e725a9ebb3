#pragma once

#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/profile.hpp>
#include <twill/core/launch.hpp>

namespace twill::test {

/// One of those in machines/, which only a device-shaped build can read.
inline detail::MachineDescription shipped_machine(const std::string& name) {
  return detail::read_machine_description(std::string(TWILL_TEST_FOLDER) + "/../machines/" + name + ".txt");
}

template <class Work>
detail::ProfileCounts counts_of(const Work& work) {
  finish_kernels();
  const detail::Profile profile;
  work();
  return profile.counts();
}

}  // namespace twill::test
