#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <twill/comm/grid.hpp>
#include <twill/core/detail/host_program.hpp>

// Twill inside Python. Kokkos starts at the first call, and MPI only if the user's mpi4py has started it. One call runs
// at a time, on the thread that makes it, and without the GIL.
namespace twill::detail::python {

namespace nb = nanobind;

/// While it lives, this thread does not hold the GIL.
class GilReleased {
 public:
  GilReleased() : state_(PyEval_SaveThread()) {}
  ~GilReleased();

  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;

 private:
  PyThreadState* state_;
};

/// For the time of a call into the library. The caller holds the GIL, and gets it back afterwards.
class Visit {
 public:
  /// A first call shares out the node's cores and devices among `ranks`, and so is collective. Null stands for this
  /// process alone.
  explicit Visit(const Communicator* ranks = nullptr);
  ~Visit();

  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

 private:
  GilReleased released_;
  std::lock_guard<std::recursive_mutex> turn_;
  std::optional<HostSettings> settings_;
};

template <class Work>
auto visiting(const Work& work) {
  const Visit visit;
  return work();
}

/// With or without the GIL. It runs between other threads' calls.
void run_in_turn(const std::function<void()>& work);

/// A handle for Python to hold. Its object shares workspace with others, and so is destroyed in turn too.
template <class T>
class Held {
 public:
  explicit Held(T object)
      : object_(new T(std::move(object)), [](const T* last) { run_in_turn([last] { delete last; }); }) {}

  T& operator*() const { return *object_; }
  T* operator->() const { return object_.get(); }

 private:
  std::shared_ptr<T> object_;
};

/// The ranks that take part, on a grid that is nearly square.
using Ranks = Held<Grid>;

/// During a visit. Null stands for this process alone.
const Grid& grid_of(const Ranks* ranks);

/// Thrown with Python's error set. It is no std::exception, so that the library does not turn it into its own.
struct Interrupted {};

/// For a progress callback. It throws if a signal's handler does, as at Ctrl-C. It is empty on any thread but the
/// main one, which alone gets signals, and on several ranks, where one that stopped would leave the others waiting.
std::function<void()> interrupt_check(const Communicator& ranks);

template <class Progress>
void check_interrupts_in(std::function<void(const Progress&)>& progress, const Communicator& ranks) {
  if (const auto check = interrupt_check(ranks)) progress = [check](const Progress& /*step*/) { check(); };
}

void bind_runtime(nb::module_& module);

}  // namespace twill::detail::python
