#pragma once

#include <cmath>
#include <twill/algorithms/data/detail/column_sweep.hpp>
#include <twill/algorithms/krylov/solve_options.hpp>

namespace twill::detail::krylov {

/// How far one column's solve has come. During a cycle the kernels keep it, so that a column stops at the right step
/// even if the host has already queued more.
struct ColumnProgress {
  enum class State { running, interrupted, reached_goal, failed, finished };

  double b_norm;
  /// The residual is kept as scale·(b − A·x), so that no square of an entry overflows or underflows.
  double scale;
  /// It diverges when its residual exceeds this times its least.
  double most_growth;
  Index max_iterations;

  double verified = 0;
  double estimate = 0;
  double goal = 0;
  double least_verified = HUGE_VAL;
  /// The same, or the least estimate of this cycle.
  double least = HUGE_VAL;
  Index iterations = 0;
  Index steps_in_cycle = 0;
  State state = State::interrupted;
  StopReason reason = StopReason::converged;

  double relative(double residual) const { return b_norm == 0 ? residual : residual / b_norm; }

  KOKKOS_INLINE_FUNCTION bool is_running() const { return state == State::running; }

  /// These end the column's cycle. After `restart` it gets another one, provided that this one took a step.
  KOKKOS_INLINE_FUNCTION void fail(StopReason why) {
    state = State::failed;
    reason = why;
  }
  KOKKOS_INLINE_FUNCTION void restart() {
    if (steps_in_cycle == 0) return fail(StopReason::breakdown);
    state = State::interrupted;
  }

  /// Fails the column unless the first `count` sums are finite.
  template <class T>
  KOKKOS_INLINE_FUNCTION bool require_finite(const DotTotals<T>& sums, int count) {
    for (int i = 0; i < count * parts_of_dot<T>; ++i) {
      if (!std::isfinite(sums.parts[i])) fail(StopReason::not_finite);
    }
    return is_running();
  }

  /// Counts a step that left this estimate of the residual, and says whether the column goes on.
  KOKKOS_INLINE_FUNCTION bool record_step(double residual) {
    ++iterations;
    ++steps_in_cycle;
    estimate = residual;
    if (residual < least) least = residual;
    if (residual <= goal) {
      state = State::reached_goal;
    } else if (!std::isfinite(residual)) {
      fail(StopReason::not_finite);
    } else if (residual > most_growth * least) {
      fail(StopReason::divergence);
    } else if (iterations >= max_iterations) {
      state = State::interrupted;
    }
    return is_running();
  }
};

/// A column's progress, with the scalars of its method.
template <class Scalars>
struct ColumnState : Scalars {
  ColumnProgress progress;
};

/// What the bodies of a method's sweeps start from.
template <class Scalars>
struct OnRunningColumns {
  ColumnState<Scalars>* states;

  KOKKOS_FORCEINLINE_FUNCTION bool takes_totals(Index column) const { return states[column].progress.is_running(); }
  KOKKOS_FORCEINLINE_FUNCTION bool enter(Index column) const { return takes_totals(column); }
};

}  // namespace twill::detail::krylov
