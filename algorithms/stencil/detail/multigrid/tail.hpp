#pragma once

#include <twill/algorithms/stencil/detail/multigrid/level.hpp>
#include <twill/algorithms/stencil/detail/multigrid/transfer.hpp>

namespace twill::detail::stencil {

/// The first coarse level with so few points is solved, and not only cycled through.
inline constexpr Index solved_points = 8192;

/// A stage that is no level has no coefficients, and one array for b, `iterate` and `spare`.
template <class P>
struct TailStage {
  Level<P> level;
  Transfer<P> to_next;
};

/// The coarsest stages, which lie whole on one rank. The first and the last are levels.
template <class P>
struct Tail {
  const TailStage<P>* stages;
  int count;
  bool periodic[3];
  bool is_singular;
  /// The stage that is solved, and two more of its arrays.
  int solved;
  P* solution;
  P* direction;
  /// One for each lane of a team.
  double* parts;
};

/// One launch, from the first stage's b to its `iterate`.
template <class P>
void cycle_in_tail(const Tail<P>& tail);

}  // namespace twill::detail::stencil
