#pragma once

#include <functional>
#include <optional>
#include <twill/comm/communicator.hpp>
#include <twill/comm/detail/kokkos_start.hpp>
#include <twill/core/detail/host_program.hpp>

// Twill in a program that has no Session. Kokkos starts when it is first needed, and ends inside MPI_Finalize.
namespace twill::detail {

/// Collective. The host's own choices go first: its OpenMP threads, and a GPU that it has selected.
NodeShare share_for_guest(const Communicator& ranks);

/// Collective. Starts Kokkos on the ranks where it does not run yet. Throws an Error on every rank if one cannot.
void start_as_guest(const Communicator& ranks);

/// Local, before the start. The GPU to take, in the place of one by the rank.
void choose_guest_device(int device);

/// Whether it has started, and neither Kokkos nor MPI has ended since.
bool guest_is_running();

/// Local. Throws an Error unless this thread can launch kernels now.
void require_guest_thread();

/// For the time of a call: Twill's threads, floating-point environment and device, in the place of the host's.
class GuestVisit {
 public:
  GuestVisit();

 private:
  std::optional<HostSettings> settings_;
};

/// Has the work done once, when MPI_Finalize begins. Later work comes first.
void at_mpi_finalize(std::function<void()> work);

/// The same, or earlier if the host ends a Kokkos that it shares with Twill. Kokkos still runs then.
void at_guest_end(std::function<void()> work);

/// In MPI_COMM_WORLD, or -1 unless MPI is running.
int world_rank();

/// Prints the message, and ends every process.
[[noreturn]] void abort_job(const char* message);

}  // namespace twill::detail
