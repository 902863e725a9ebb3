#pragma once

#include <twill/core/types.hpp>

namespace twill {

/// One axis of a matrix: the indices [0, size), dealt to processes in blocks, round robin. Kernels may use it.
struct BlockCyclic {
  Index size = 0;
  Index block = 1;
  int processes = 1;
  /// The process that owns index 0.
  int source = 0;
  /// Where index 0 lies within its block. Only a window has one.
  Index offset = 0;

  KOKKOS_INLINE_FUNCTION int owner(Index global) const {
    return static_cast<int>((source + (global + offset) / block) % processes);
  }

  /// How many of the indices below `global` the process owns.
  KOKKOS_INLINE_FUNCTION Index count_below(Index global, int process) const {
    const int turn = turn_of(process);
    const Index blocks = (global + offset) / block;
    const Index whole = blocks / processes + (turn < blocks % processes ? 1 : 0);
    const Index partial = turn == blocks % processes ? (global + offset) % block : 0;
    return whole * block + partial - (turn == 0 ? offset : 0);
  }

  KOKKOS_INLINE_FUNCTION Index local_size(int process) const { return count_below(size, process); }

  /// The place of an index on its owner.
  KOKKOS_INLINE_FUNCTION Index to_local(Index global) const { return count_below(global, owner(global)); }

  KOKKOS_INLINE_FUNCTION Index to_global(Index local, int process) const {
    const int turn = turn_of(process);
    const Index place = local + (turn == 0 ? offset : 0);
    return (place / block * processes + turn) * block + place % block - offset;
  }

  /// The indices [first, first + count), numbered from 0 again.
  KOKKOS_INLINE_FUNCTION BlockCyclic window(Index first, Index count) const {
    return {count, block, processes, owner(first), (first + offset) % block};
  }

 private:
  KOKKOS_INLINE_FUNCTION int turn_of(int process) const { return (process - source + processes) % processes; }
};

}  // namespace twill
