#include <gtest/gtest.h>

#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/platform.hpp>

namespace twill::test {
namespace {

/// The tests of automatic choices take sizes at which a CPU changes its mind. A GPU does so much later.
class CostsOfACpu : public testing::Environment {
  void SetUp() override {
    if (!detail::this_device().is_gpu) return;
    using Key = detail::MachineKey;
    detail::MachineDescription costs;
    costs[Key::launch_seconds] = costs[Key::wait_seconds] = 1e-6;
    costs[Key::flops_per_second] = costs[Key::gemm_flops_per_second] = 8e10;
    costs[Key::memory_bytes_per_second] = 2e10;
    scope_.emplace(costs);
  }
  void TearDown() override { scope_.reset(); }

  std::optional<detail::ScopedMachine> scope_;
};

[[maybe_unused]] const testing::Environment* const costs_of_a_cpu = testing::AddGlobalTestEnvironment(new CostsOfACpu);

}  // namespace
}  // namespace twill::test
