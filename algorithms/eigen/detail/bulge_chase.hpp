#pragma once

#include <twill/algorithms/eigen/detail/band.hpp>
#include <twill/algorithms/eigen/detail/tridiagonal.hpp>

// The second of two stages. Sweep i clears column i of the band below its first subdiagonal, with a reflector on the
// next b rows. That fills the block beneath them, and the sweep's next step clears only the first column of this bulge,
// with a reflector on the following b rows; and so on to the end. Later sweeps clear the rest of each bulge. Step t of
// a sweep touches only its own b rows, so it can run as soon as step t + 1 of the sweep before is done.
namespace twill::detail::eigen {

/// A rank's share of the sweeps' reflectors. A batch is b sweeps, which have equally many steps, and the ranks take the
/// batches in turn. A reflector has b entries, with τ in place of its leading 1.
template <class T>
struct SweepReflectors {
  Index batches;
  int rank;
  int ranks;
  /// Null if none are kept.
  T* entries;

  KOKKOS_FORCEINLINE_FUNCTION Index steps(Index batch) const { return batches - batch; }
  KOKKOS_FORCEINLINE_FUNCTION int owner(Index batch) const { return static_cast<int>(batch % ranks); }

  /// The entries of this rank's first so many batches.
  KOKKOS_FORCEINLINE_FUNCTION Index size_of(Index own) const {
    return (own * steps(rank) - own * (own - 1) / 2 * ranks) * bandwidth * bandwidth;
  }
  Index size() const { return size_of(divide_up(larger(0, batches - rank), ranks)); }

  /// On its owner. The reflectors of a step lie together.
  KOKKOS_FORCEINLINE_FUNCTION T* of_batch(Index batch) const { return entries + size_of(batch / ranks); }
};

/// Local, and the same on every rank. B = Q·T·Qᴴ, which spoils the band and leaves T on the device.
template <class T>
void chase_bulges(const Band<T>& band, const SweepReflectors<T>& reflectors, const Tridiagonal& result,
                  Workspace& pool);

}  // namespace twill::detail::eigen
