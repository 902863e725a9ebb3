#pragma once

#include <twill/algorithms/data/operator.hpp>
#include <twill/algorithms/krylov/detail/fallback.hpp>
#include <twill/algorithms/krylov/detail/solve_monitor.hpp>
#include <twill/core/detail/mirrored.hpp>

namespace twill::detail::krylov {

/// What a Krylov method works on. A cycle improves x until no column is running.
template <class T>
struct Cycle {
  const Operator<T>& a;
  const Operator<T>* preconditioner;
  Vector<T> x;
  /// b − A·x, times each column's scale.
  Vector<T> r;
  /// The method's own.
  std::vector<Vector<T>> work;
  /// GMRES's, each with x's columns for every step.
  std::vector<Vector<T>> bases;
  SolveMonitor monitor;
  std::optional<Fallback<T>> fallback = std::nullopt;

  /// The preconditioner times v, in work[room], or else v itself.
  Vector<const T> preconditioned(const Vector<const T>& v, std::size_t room) const {
    if (preconditioner == nullptr) return v;
    preconditioner->apply(1, v, 0, work[room]);
    return work[room];
  }
};

/// Keeps the columns' states on the device for one cycle, and looks at them now and then.
template <class T, class Scalars>
class CycleOnDevice {
 public:
  /// first_scalars(progress) gives each column's scalars.
  template <class FirstScalars>
  CycleOnDevice(Cycle<T>& cycle, const FirstScalars& first_scalars)
      : cycle_(cycle),
        sweeper_(cycle.x.distribution(), cycle.x.columns()),
        states_(shared_workspaces(cycle.x.distribution().communicator()), cycle.x.columns()) {
    for (Index j = 0; j < cycle.x.columns(); ++j) {
      const ColumnProgress& progress = cycle.monitor.column(j);
      states_.host()[j] = {first_scalars(progress), progress};
    }
    states_.upload();
  }

  OnRunningColumns<Scalars> running() const { return {states_.device()}; }

  template <class Body>
  void sweep(const char* label, int vectors, const Body& body) const {
    sweeper_.run<T>(label, vectors, body);
  }

  /// Follows each sweep that records a step. It says whether to queue another.
  bool goes_on(bool must_look = false) {
    if (--steps_until_look_ > 0 && !must_look) return true;
    states_.download();
    bool has_stepped = false;
    for (Index j = 0; j < cycle_.x.columns(); ++j) {
      const ColumnProgress earlier = std::exchange(cycle_.monitor.column(j), states_.host()[j].progress);
      const ColumnProgress& now = cycle_.monitor.column(j);
      if (now.iterations == earlier.iterations) continue;
      has_stepped = true;
      cycle_.fallback->consider(j, cycle_.x, now.estimate, now.least);
    }
    if (has_stepped) cycle_.monitor.announce();
    // Several ranks wait for each sum anyway.
    const bool is_alone = cycle_.x.distribution().communicator().size() == 1;
    steps_until_look_ = Machine::is_asynchronous && is_alone ? cycle_.monitor.steps_without_looking() : 1;
    return cycle_.monitor.is_running();
  }

 private:
  Cycle<T>& cycle_;
  ColumnSweeper sweeper_;
  Mirrored<ColumnState<Scalars>> states_;
  Index steps_until_look_ = 1;
};

/// Needs two work vectors, and four with a preconditioner.
template <class T>
void cg_cycle(Cycle<T>& cycle);

/// Needs four work vectors, and six with a preconditioner.
template <class T>
void bicgstab_cycle(Cycle<T>& cycle);

/// Needs one basis, and a work vector with a preconditioner. With a second basis instead, it is flexible.
template <class T>
void gmres_cycle(Cycle<T>& cycle);

}  // namespace twill::detail::krylov
