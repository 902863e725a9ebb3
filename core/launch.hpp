#pragma once

#include <twill/core/detail/policies.hpp>

// The launchers whose items are independent. As with Kokkos, a body is a KOKKOS_LAMBDA or a functor, kernels run in the
// order of their launches, and the label names the kernel for Kokkos Tools.
namespace twill {
namespace detail {

struct EntryTileShape {
  int height;
  int width;
};

/// A wide team's tile has up to eight entries for each lane whatever the matrix's shape, and fewer if it takes that to
/// fill the machine.
inline EntryTileShape entry_tile_shape(Index rows, Index columns) {
  if constexpr (!gpu_shaped) return {Machine::run_length, 8};
  const Index entries = std::clamp<Index>(rows * columns / machine().filling_lanes(), 1, 8) * Machine::team_width;
  const Index height = smaller(rows, Machine::team_width * larger(1, entries / Machine::team_width / columns));
  return {static_cast<int>(height), static_cast<int>(entries / height)};
}

template <class Body>
struct EntrywiseTiles {
  Body body;
  Index rows;
  Index columns;
  EntryTileShape shape;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto row_tiles = static_cast<int>(divide_up(rows, shape.height));
    const Index first_row = Index{team.league_rank() % row_tiles} * shape.height;
    const Index first_column = Index{team.league_rank() / row_tiles} * shape.width;
    const Index height = smaller(shape.height, rows - first_row);
    const Index width = smaller(shape.width, columns - first_column);
    if constexpr (gpu_shaped) {
      visit_together(team, first_row, first_column, static_cast<int>(height), static_cast<int>(width));
    } else {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, width), [&](Index j) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, height),
                             [&](Index i) { body(first_row + i, first_column + j); });
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void visit_together(const Team& team, Index first_row, Index first_column, int height,
                                                  int width) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, height * width),
                         [&](int place) { body(first_row + place % height, first_column + place / height); });
  }
};

}  // namespace detail

/// Calls body(i) for every i below `count`.
template <class Body>
void for_each_index(const char* label, Index count, const Body& body) {
  detail::for_each_index_on<ExecutionSpace>(label, count, body);
}

/// Calls body(row, column) for every entry, in the order that suits column-major memory.
template <class Body>
void for_each_entry(const char* label, Index rows, Index columns, const Body& body) {
  const detail::LaunchScope scope(rows * columns, detail::LaunchUnit::lane);
  if (rows <= 0 || columns <= 0) return;
  const detail::EntryTileShape shape = detail::entry_tile_shape(rows, columns);
  const Index tiles = divide_up(rows, shape.height) * divide_up(columns, shape.width);
  Kokkos::parallel_for(label, detail::team_per_tile<detail::TeamPolicyFor<Body>>(tiles),
                       detail::EntrywiseTiles<Body>{body, rows, columns, shape});
}

/// Waits for the kernels that were launched. It may be called at any time, even while Kokkos is not running.
inline void finish_kernels() {
  if (!detail::gpu_shaped || !Kokkos::is_initialized()) return;
  detail::execution_space().fence();
  if (detail::Profile* profile = detail::Profile::active()) profile->count_wait();
}

}  // namespace twill
