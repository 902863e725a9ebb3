#include <twill/algorithms/stencil/detail/multigrid/tail.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/team_lanes.hpp>

// The coarsest levels are all latency, so one team runs them, with a barrier in the place of each launch.
//
// They are also too coarse to keep separate inclusions apart, and each pair that they merge costs the outer iteration
// several steps. So one of them is solved by conjugate gradients, with a cycle through the rest as the preconditioner.
namespace twill::detail::stencil {
namespace {

/// By this much, rᵀz must fall.
constexpr double tail_reduction = 1e-6;
constexpr int most_tail_steps = 40;

template <class P>
struct TailCycle {
  using Values = Pack<P>;
  static constexpr int width = Values::width;
  Tail<P> tail;

  /// in_row(i, j)(l) takes `step` points. A wide team shares out single ones.
  template <class InRow>
  KOKKOS_FORCEINLINE_FUNCTION static void sweep(const TeamLanes<P>& team, const PaddedBlock& block, Index step,
                                                const InRow& in_row) {
    const auto rows = static_cast<int>(block.count[1]);
    if constexpr (Machine::team_width > 1) {
      const auto length = static_cast<int>(block.count[2]);
      team.for_each(block.points(),
                    [&](int item) { in_row(item / length / rows, item / length % rows)(item % length); });
    } else {
      team.for_each(block.count[0] * rows, [&](int item) TWILL_INLINED {
        const auto row = in_row(item / rows, item % rows);
        for (Index l = 0; l < block.count[2]; l += step) row(l);
      });
    }
  }

  /// to ← value(place) at the block's points.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void assign(const TeamLanes<P>& team, const PaddedBlock& block, P* to,
                                                 const Value& value) {
    sweep(team, block, width, [&](int i, int j) TWILL_INLINED {
      return [&, start = block.at(i, j, 0)](Index l)
                 TWILL_INLINED { value(start + l).store(to + start + l, block.count[2] - l); };
    });
  }

  /// Through memory and barriers alone. In this kernel, SYCL's runtime for CPUs gets a warp's own sums wrong.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION double sum(const TeamLanes<P>& team, const PaddedBlock& block, const Value& value) const {
    const auto rows = static_cast<int>(block.count[1]);
    const auto packs = static_cast<int>(divide_up(block.count[2], width));
    const int items = static_cast<int>(block.count[0]) * rows * packs;
    team.for_each(Machine::team_width, [&](int lane) {
      double part = 0;
      for (int item = lane; item < items; item += Machine::team_width) {
        const int l = item % packs * width;
        const Values terms = value(block.at(item / packs / rows, item / packs % rows, l));
        part += select(Mask<P>::first(block.count[2] - l), terms, Values{}).sum();
      }
      tail.parts[lane] = part;
    });
    const auto every = [&](int step, int first, int end) {
      double total = 0;
      for (int lane = first; lane < end; lane += step) total += tail.parts[lane];
      return total;
    };
    constexpr int groups = Machine::team_width > 1 ? 16 : 1;
    team.for_each(groups, [&](int group) { tail.parts[group] = every(groups, group, Machine::team_width); });
    return every(1, 0, groups);
  }

  /// Fills one layer of ghosts on the periodic axes.
  KOKKOS_INLINE_FUNCTION void wrap(const TeamLanes<P>& team, const PaddedBlock& block, P* array) const {
    TWILL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!tail.periodic[axis]) continue;
      const int first = axis == 0 ? 1 : 0;
      const int second = axis == 2 ? 1 : 2;
      const Index stride = block.stride(axis);
      const Index period = block.count[axis] * stride;
      const auto across = static_cast<int>(block.count[second]);
      team.for_each(block.count[first] * across, [&](int item) {
        P* const line = array + item / across * block.stride(first) + item % across * block.stride(second);
        line[-stride] = line[period - stride];
        line[period] = line[0];
      });
    }
  }

  KOKKOS_INLINE_FUNCTION void go_down(const TeamLanes<P>& team, int stage) const {
    const Level<P> a = tail.stages[stage].level;
    if (a.inverse_diagonal != nullptr) {
      wrap(team, a.block, a.b);
      assign(team, a.block, a.iterate, [&](Index place) TWILL_INLINED { return a.smoothed_from_zero(place); });
      wrap(team, a.block, a.iterate);
      assign(team, a.block, a.spare,
             [&](Index place) TWILL_INLINED { return a.residual(place, a.around(a.iterate, place)); });
    }
    wrap(team, a.block, a.spare);
    const Transfer<P> t = tail.stages[stage].to_next;
    P* const next = tail.stages[stage + 1].level.b;
    const AtKeptPoints<P, Restrict<P>> body{t, {a.spare, next}};
    sweep(team, t.coarse, body.step, [&](int i, int j) TWILL_INLINED { return body.in_row(i, j); });
  }

  KOKKOS_INLINE_FUNCTION void go_up(const TeamLanes<P>& team, int stage) const {
    const Level<P> a = tail.stages[stage].level;
    const Transfer<P> t = tail.stages[stage].to_next;
    P* const correction = tail.stages[stage + 1].level.iterate;
    const bool is_level = a.inverse_diagonal != nullptr;
    wrap(team, t.coarse, correction);
    const Interpolate<P> body{t, correction, a.iterate, is_level};
    sweep(team, t.fine, body.step, [&](int i, int j) TWILL_INLINED { return body.in_row(i, j); });
    for (int turn = 0; is_level && turn < 2; ++turn) {
      P* const from = turn == 0 ? a.iterate : a.spare;
      wrap(team, a.block, from);
      assign(team, a.block, turn == 0 ? a.spare : a.iterate, [&](Index place) TWILL_INLINED {
        return a.relaxed(place, a.around(from, place),
                         turn == 0 ? double{second_relaxation} : double{first_relaxation});
      });
    }
  }

  /// It has one unknown.
  KOKKOS_INLINE_FUNCTION void solve_last(const TeamLanes<P>& team) const {
    const Level<P>& last = tail.stages[tail.count - 1].level;
    assign(team, last.block, last.iterate,
           [&](Index place) { return Values::load(last.inverse_diagonal + place) * Values::load(last.b + place); });
  }

  KOKKOS_INLINE_FUNCTION void cycle_from(const TeamLanes<P>& team, int first) const {
    for (int stage = first; stage < tail.count - 1; ++stage) go_down(team, stage);
    solve_last(team);
    for (int stage = tail.count - 2; stage >= first; --stage) go_up(team, stage);
  }

  /// b becomes the residual.
  KOKKOS_INLINE_FUNCTION void solve(const TeamLanes<P>& team) const {
    const Level<P>& a = tail.stages[tail.solved].level;
    const PaddedBlock& block = a.block;
    P* const x = tail.solution;
    P* const p = tail.direction;
    const auto at = [](const P* array, Index place) TWILL_INLINED { return Values::load(array + place); };
    if (tail.is_singular) {
      // Rounding leaves a part of b that no x can meet.
      const double total = sum(team, block, [&](Index place) { return at(a.b, place); });
      const auto mean = static_cast<P>(total / static_cast<double>(block.points()));
      assign(team, block, a.b, [&](Index place) { return at(a.b, place) - mean; });
    }
    assign(team, block, x, [](Index /*place*/) { return Values{}; });
    double r_z = 0;
    double goal = 0;
    for (int step = 0; step < most_tail_steps; ++step) {
      cycle_from(team, tail.solved);
      const double next_r_z = sum(team, block, [&](Index place) { return at(a.b, place) * at(a.iterate, place); });
      if (step == 0) goal = tail_reduction * next_r_z;
      if (!(next_r_z > goal)) break;
      const auto beta = static_cast<P>(step == 0 ? 0 : next_r_z / r_z);
      r_z = next_r_z;
      assign(team, block, p,
             [&](Index place) { return at(a.iterate, place) + (step == 0 ? Values{} : at(p, place) * beta); });
      wrap(team, block, p);
      assign(team, block, a.spare, [&](Index place) TWILL_INLINED { return a.product(place, a.around(p, place)); });
      const double p_q = sum(team, block, [&](Index place) { return at(p, place) * at(a.spare, place); });
      if (!(p_q > 0)) break;
      const auto alpha = static_cast<P>(r_z / p_q);
      assign(team, block, x, [&](Index place) { return at(x, place) + at(p, place) * alpha; });
      assign(team, block, a.b, [&](Index place) { return at(a.b, place) - at(a.spare, place) * alpha; });
    }
    assign(team, block, a.iterate, [&](Index place) { return at(x, place); });
  }

  KOKKOS_INLINE_FUNCTION void operator()(const TeamLanes<P>& team, Index /*only*/) const {
    for (int stage = 0; stage < tail.solved; ++stage) go_down(team, stage);
    tail.solved == tail.count - 1 ? solve_last(team) : solve(team);
    for (int stage = tail.solved - 1; stage >= 0; --stage) go_up(team, stage);
  }
};

}  // namespace

template <class P>
void cycle_in_tail(const Tail<P>& tail) {
  for_each_on_team<P>("twill::stencil::coarse_levels", 1, TailCycle<P>{tail});
}

#define TWILL_INSTANTIATE(P) template void cycle_in_tail<P>(const Tail<P>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
