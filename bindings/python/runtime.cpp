#include <unistd.h>

#include <Kokkos_Timer.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/dense/dense_options.hpp>
#include <twill/bindings/python/runtime.hpp>
#include <twill/comm/detail/guest.hpp>
#include <twill/comm/detail/kokkos_start.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/core/detail/kokkos_versions.hpp>
#include <twill/core/detail/platform.hpp>

namespace twill::detail::python {
namespace {

struct Runtime {
  std::recursive_mutex turns;
  /// 0 until Kokkos has started.
  int threads = 0;
  unsigned long main_thread = 0;
  void* kokkos_threads = nullptr;
  std::optional<Grid> alone;
};

Runtime& runtime() {
  // Never destroyed, since Python may drop an object at any time up to the end.
  static Runtime& state = *new Runtime;
  return state;
}

void start_runtime(const Communicator* ranks) {
  Runtime& state = runtime();
  const Communicator alone = CommunicatorAccess::alone();
  const NodeShare share = share_for_guest(ranks != nullptr ? *ranks : alone);
  if (state.threads > 0) return;
  const HostSettings settings(share.threads);
  if (!Kokkos::is_initialized()) start_kokkos({"pytwill"}, share);
  state.threads = on_gpu ? share.threads : host_thread_count();
  state.kokkos_threads = threads_of_kokkos();
  state.alone.emplace(alone);
  stop_trimming_workspaces(alone);
}

/// Waits without the GIL, which the thread whose turn it is may need.
void take_turn() {
  if (runtime().turns.try_lock()) return;
  std::optional<GilReleased> released;
  if (PyGILState_Check() != 0) released.emplace();
  runtime().turns.lock();
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Interrupted&) {
    return;
  } catch (const PivotError& error) {
    PyErr_SetString(nb::module_::import_("numpy.linalg").attr("LinAlgError").ptr(), error.what());
  } catch (const SystemError& error) {
    PyErr_SetString(PyExc_OSError, error.what());
  } catch (const Error& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  }
}

Ranks ranks_from(MPI_Fint handle) {
  if (!mpi_is_running())
    throw Error("comm: the MPI that pytwill was built with is not running; mpi4py must use the same library");
  const Communicator ranks = [&] {
    const GilReleased released;
    return Communicator(MPI_Comm_f2c(handle));
  }();
  const Visit visit(&ranks);
  return Ranks(Grid(ranks));
}

}  // namespace

GilReleased::~GilReleased() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // As it ends, Python unwinds a daemon thread that wants the GIL. Through a destructor, that would abort the
    // process.
    for (;;) pause();
  }
}

Visit::Visit(const Communicator* ranks) : turn_(runtime().turns) {
  // Some of the ranks may have started alone, and the others must not wait for them.
  if (runtime().threads == 0 || ranks != nullptr) start_runtime(ranks);
  use_threads_of_kokkos(runtime().kokkos_threads);
  settings_.emplace(runtime().threads);
  vendor::select_in_this_thread(execution_space());
}

Visit::~Visit() {
  finish_kernels();
  // New memory costs an eigenproblem of a few thousand rows several percent.
  constexpr std::size_t most_kept_bytes = std::size_t{256} << 20U;
  if (const std::optional<Grid>& alone = runtime().alone) limit_workspaces(alone->communicator(), most_kept_bytes);
}

void run_in_turn(const std::function<void()>& work) {
  take_turn();
  const std::lock_guard turn(runtime().turns, std::adopt_lock);
  use_threads_of_kokkos(runtime().kokkos_threads);
  work();
}

const Grid& grid_of(const Ranks* ranks) {
  return ranks != nullptr ? **ranks : runtime().alone.value();
}

std::function<void()> interrupt_check(const Communicator& ranks) {
  if (ranks.size() > 1 || PyThread_get_thread_ident() != runtime().main_thread) return {};
  // Taking the GIL may mean a wait for another thread.
  return [timer = std::make_shared<Kokkos::Timer>()] {
    if (timer->seconds() < 0.1) return;
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw Interrupted();  // NOLINT(hicpp-exception-baseclass)
    timer->reset();
  };
}

void bind_runtime(nb::module_& module) {
  nb::register_exception_translator(translate);
  runtime().main_thread =
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  module.attr("version") = TWILL_VERSION;
  module.attr("has_device") = gpu_shaped;
  module.def("threads", [] { return visiting([] { return runtime().threads; }); });
  // A child of fork() has no OpenMP threads, and would wait for its parent's.
  module.def("before_fork", [] {
    take_turn();
    if (runtime().threads > 0) release_openmp_threads();
  });
  module.def("after_fork_in_parent", [] { runtime().turns.unlock(); });
  // The child's thread has another identity than the one that holds the lock.
  module.def("after_fork_in_child", [] {
    new (&runtime().turns) std::recursive_mutex;
    runtime().main_thread = PyThread_get_thread_ident();
  });
  nb::class_<Ranks>(module, "Ranks").def(nb::new_(&ranks_from));
  // Kokkos's tools write their results at its end. By then Python has dropped all that it ever will.
  Py_AtExit([] {
    if (runtime().threads == 0 || !runtime().turns.try_lock()) return;
    use_threads_of_kokkos(runtime().kokkos_threads);
    runtime().alone.reset();
    Kokkos::finalize();
  });
}

}  // namespace twill::detail::python
