#pragma once

#include <array>
#include <optional>
#include <string>
#include <twill/core/types.hpp>

// What a file named by TWILL_MACHINE may say: properties that replace the detected ones, and tuned sizes. The solvers
// keep their own defaults, and docs/machines.md explains every key.
namespace twill::detail {

enum class MachineKey {
  lanes,
  multiprocessors,
  concurrent_teams,
  workers,
  cache_bytes,
  launch_bytes,
  launch_seconds,
  wait_seconds,
  flops_per_second,
  gemm_flops_per_second,
  memory_bytes_per_second,
  link_bytes_per_second,
  warps_per_team,
  gemm_panel_width,
  eigen_panel_width,
  eigen_unblocked_order,
  eigen_reflector_block,
  eigen_product_rows,
  kronecker_block_bytes,
  jacobi_sweeps,
  jacobi_tile_rows,
  jacobi_tile_columns,
  kernel_tile_edge,
  hierarchical_warp_side,
  hierarchical_product_warps
};

inline constexpr std::size_t machine_keys = static_cast<std::size_t>(MachineKey::hierarchical_product_warps) + 1;

/// A key's name in the file, and the values that it takes. Results are right for all of them.
struct MachineKeyRule {
  const char* name;
  double least;
  double most;
  bool is_whole = true;
};

const MachineKeyRule& rule_of(MachineKey key);

struct MachineDescription {
  std::string name;
  std::array<std::optional<double>, machine_keys> values = {};

  std::optional<double>& operator[](MachineKey key) { return values[static_cast<std::size_t>(key)]; }
  const std::optional<double>& operator[](MachineKey key) const { return values[static_cast<std::size_t>(key)]; }
};

/// Throws an Error that names the file, the line and the cause.
MachineDescription read_machine_description(const std::string& path);

/// What read_machine_description reads back.
std::string machine_file_text(const MachineDescription& description);

/// That of TWILL_MACHINE, which is read once. Without one it is empty. Throws an Error if the file is bad.
const MachineDescription& machine_description();

/// For ranks to compare. It is 0 for an empty description and for a bad file, and never throws.
double machine_checksum();

/// The description's value, or else `usual`.
Index tuned(MachineKey key, Index usual);

/// Puts a description in force while it exists. No other thread may use Twill meanwhile.
class ScopedMachine {
 public:
  explicit ScopedMachine(MachineDescription description);
  ~ScopedMachine();
  ScopedMachine(const ScopedMachine&) = delete;
  ScopedMachine& operator=(const ScopedMachine&) = delete;

 private:
  MachineDescription earlier_;
};

/// A size that the gpu-shape build lowers, so that its slow, sanitized tests still pass it. With a description of a
/// machine, that build must cut its work as the machine would.
inline Index lowered_for_tests(Index usual, Index lowered) {
  return TWILL_DETAIL_GPU_SHAPE != 0 && !machine_description()[MachineKey::multiprocessors] ? lowered : usual;
}

}  // namespace twill::detail
