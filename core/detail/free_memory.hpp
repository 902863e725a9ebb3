#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <twill/core/error.hpp>

// How much more memory this process may take.
namespace twill::detail {

/// One rank's lack of memory, of which the others know nothing yet.
class LocalShortage : public Error {
 public:
  using Error::Error;
};

/// Bytes that the processes of this node or job could still fill together.
double available_host_bytes();

/// The part of that which the control groups in the file `membership` allow, under the file system `mount`.
double control_group_room(const std::string& membership, const std::string& mount);

/// Bytes that `ulimit -v` and `ulimit -d` leave to this process.
double available_address_space();

/// Bytes of this process that lie in memory.
double resident_bytes();

/// Hands the system what malloc has kept of freed blocks. An MPI may tell malloc to keep them all, and the system then
/// counts the last solve's memory as taken. The next allocations are slower, so call it only where memory matters.
void release_freed_memory();

/// Throws a LocalShortage, which starts with `what`, unless this process can allocate so much on the host.
void require_host_bytes(const std::string& what, double bytes);

/// OpenBLAS maps a large buffer in its first call, and tries for ever if it cannot. Under a limit on address space,
/// this checks for room and runs `first_call`. Until then, the buffer does not count as available.
void claim_blas_buffer(const std::function<void()>& first_call);

/// Twill's message for an allocation that was refused or failed. Nothing for any other exception.
std::optional<std::string> out_of_memory_text(const std::exception& error);

}  // namespace twill::detail
