#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/context.hpp>
#include <twill/comm/detail/guest.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/kokkos_start.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/core/detail/platform.hpp>
#include <twill/core/detail/policies.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail {
namespace {

struct GuestState {
  enum class Phase { waiting, running, ended };

  Phase phase = Phase::waiting;
  std::optional<int> device;
  int threads = 1;
  std::thread::id thread;
  std::vector<std::function<void()>> last_work;
};

GuestState& guest() {
  // Never destroyed, since a host's static destructor may call MPI_Finalize.
  static GuestState& state = *new GuestState;
  return state;
}

void end_guest() {
  GuestState& state = guest();
  for (; !state.last_work.empty(); state.last_work.pop_back()) state.last_work.back()();
  state.phase = GuestState::Phase::ended;
}

void start_here(const NodeShare& share) {
  GuestState& state = guest();
  const bool starts_kokkos = !Kokkos::is_initialized();
  if (starts_kokkos && host_shares_kokkos()) {
    throw Error("the program links Twill's Kokkos too, and must keep it running while it calls Twill");
  }
  const HostSettings settings(share.threads);
  if (starts_kokkos) start_kokkos({"twill"}, share);
  // A huge page's first use can stall for longer than a guest's few calls of middling size would gain.
  if (starts_kokkos) limits().least_huge_bytes = std::size_t{16} << 20U;
  state.phase = GuestState::Phase::running;
  state.threads = on_gpu ? share.threads : host_thread_count();
  state.thread = std::this_thread::get_id();
  Kokkos::push_finalize_hook(end_guest);
  at_mpi_finalize([starts_kokkos] {
    if (!guest_is_running()) return;
    const GuestVisit visit;
    finish_dropped_operations();
    end_guest();
    if (starts_kokkos) Kokkos::finalize();
  });
}

void require_usable_thread() {
  if (guest().phase == GuestState::Phase::ended) throw Error("Twill has ended, with Kokkos or MPI");
  if (in_openmp_region()) throw Error("Twill cannot be called inside an OpenMP parallel region");
  if (guest_is_running() && guest().thread != std::this_thread::get_id()) {
    throw Error("Twill must be called by the thread that called it first");
  }
}

}  // namespace

NodeShare share_for_guest(const Communicator& ranks) {
  NodeShare share = share_of_node(ranks);
  const int hosts = openmp_thread_count();
  share.threads = environment_chooses_threads() ? hosts : std::min(share.threads, hosts);
  int everyone = 0;
  if (mpi_is_running()) MPI_Comm_size(MPI_COMM_WORLD, &everyone);
  // Other groups of ranks may share the node unseen.
  if (ranks.size() < everyone) share.device = world_rank() % std::max(1, vendor::device_count());
  if (vendor::current_device() != 0) share.device = vendor::current_device();
  share.device = guest().device.value_or(share.device);
  return share;
}

void start_as_guest(const Communicator& ranks) {
  on_every_rank(ranks, require_usable_thread);
  if (all_reduce_value(ranks, guest_is_running() ? 1 : 0, Reduction::min) == 1) return agree_on_machine(ranks);
  const NodeShare share = share_for_guest(ranks);
  on_every_rank(ranks, [&] {
    if (!guest_is_running()) start_here(share);
  });
  agree_on_machine(ranks);
}

void choose_guest_device(int device) {
  if (guest().phase != GuestState::Phase::waiting) throw Error("the device must be chosen before Twill starts");
  if (on_gpu && (device < 0 || device >= vendor::device_count())) {
    throw Error(text("there is no device ", device, ": this process sees ", vendor::device_count()));
  }
  guest().device = device;
}

bool guest_is_running() {
  return guest().phase == GuestState::Phase::running;
}

void require_guest_thread() {
  require_usable_thread();
  require_usable_kokkos();
}

GuestVisit::GuestVisit() {
  if (!guest_is_running() || in_openmp_region()) return;
  settings_.emplace(guest().threads);
  vendor::select_in_this_thread(execution_space());
}

void at_mpi_finalize(std::function<void()> work) {
  // MPI_Finalize first deletes the attributes of MPI_COMM_SELF, while all of MPI still works.
  const auto run = [](MPI_Comm /*self*/, int /*key*/, void* value, void* /*extra*/) {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(value)))();
    return int{MPI_SUCCESS};
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, new std::function<void()>(std::move(work)));
  MPI_Comm_free_keyval(&key);
}

void at_guest_end(std::function<void()> work) {
  guest().last_work.push_back(std::move(work));
}

int world_rank() {
  int rank = -1;
  if (mpi_is_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void abort_job(const char* message) {
  std::fprintf(stderr, "twill: rank %d: %s\n", world_rank(), message);
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

}  // namespace twill::detail
