#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <exception>
#include <string>
#include <twill/comm/detail/context.hpp>
#include <twill/comm/detail/gpu_aware_mpi.hpp>
#include <twill/comm/detail/kokkos_start.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/comm/session.hpp>
#include <twill/core/detail/platform.hpp>
#include <twill/core/error.hpp>
#include <vector>

namespace twill {
namespace {

constexpr std::array<int, 4> mpi_thread_levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                               MPI_THREAD_MULTIPLE};

bool mpi_has_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

std::vector<std::string> take_kokkos_arguments(int& argc, char** argv) {
  if (argc < 1) return {"twill"};
  std::vector<std::string> taken{argv[0]};
  char** rest = std::stable_partition(argv + 1, argv + argc,
                                      [](const std::string& argument) { return argument.rfind("--kokkos-", 0) != 0; });
  taken.insert(taken.end(), rest, argv + argc);
  if (rest != argv + argc) *rest = nullptr;
  argc = static_cast<int>(rest - argv);
  return taken;
}

}  // namespace

Session::Session(const SessionOptions& options) {
  int no_arguments = 0;
  start(no_arguments, nullptr, options);
}

Session::Session(int& argc, char** argv, const SessionOptions& options) {
  start(argc, argv, options);
}

void Session::start(int& argc, char** argv, const SessionOptions& options) {
  exceptions_at_start_ = std::uncaught_exceptions();
  if (mpi_has_finalized()) throw Error("Session: MPI has been finalized, and cannot start again");
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized == 0) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, mpi_thread_levels.at(static_cast<std::size_t>(options.thread_level)), &provided);
    started_mpi_ = true;
  }
  if (!Kokkos::is_initialized()) {
    openmp_threads_at_start_ = detail::openmp_thread_count();
    const std::vector<std::string> arguments = take_kokkos_arguments(argc, argv);
    detail::start_kokkos(arguments, detail::share_of_node(Communicator(options.communicator)));
    started_kokkos_ = true;
  }
}

Session::~Session() {
  const bool others_will_come = !mpi_has_finalized() && std::uncaught_exceptions() == exceptions_at_start_;
  if ((started_mpi_ || started_kokkos_) && others_will_come) detail::finish_dropped_operations();
  if (started_kokkos_ && Kokkos::is_initialized()) Kokkos::finalize();
  if (started_kokkos_) detail::set_openmp_thread_count(openmp_threads_at_start_);
  if (started_mpi_ && others_will_come) MPI_Finalize();
}

ThreadLevel thread_level() {
  if (!detail::mpi_is_running()) return ThreadLevel::single;
  int provided = 0;
  MPI_Query_thread(&provided);
  return static_cast<ThreadLevel>(std::find(mpi_thread_levels.begin(), mpi_thread_levels.end(), provided) -
                                  mpi_thread_levels.begin());
}

bool uses_gpu_aware_mpi() {
  return detail::mpi_verdict().takes_device_memory;
}

}  // namespace twill
