#pragma once

#include <twill/core/detail/copy_block.hpp>
#include <twill/core/workspace.hpp>

namespace twill::detail::eigen {

/// The diagonals on either side of the main one, between the two stages. More would speed up the first stage's gemms by
/// less than they slow down the second.
inline constexpr int bandwidth = 32;

/// A Hermitian band matrix that every rank holds, with room below it for bulges. Rows and columns of zeros follow, so
/// that every block of the second stage is whole.
template <class T>
struct Band {
  /// Any square block within the room is a column-major matrix with this leading dimension.
  static constexpr Index pitch = 3 * bandwidth - 1;

  Index n;
  T* entries;

  /// How many blocks the rows after the first make.
  KOKKOS_FORCEINLINE_FUNCTION Index blocks() const { return divide_up(n - 1, bandwidth); }
  KOKKOS_FORCEINLINE_FUNCTION Index padded_order() const { return (blocks() + 1) * bandwidth; }
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index row, Index column) const {
    return entries[bandwidth + row + column * pitch];
  }
};

template <class T>
struct BorrowedBand {
  /// Of zeros.
  BorrowedBand(Workspace& pool, Index n) : band{n, nullptr}, memory(pool.take<T>(3 * bandwidth, band.padded_order())) {
    band.entries = memory.view.data();
    scale(memory.view, 0);
  }

  Band<T> band;
  BorrowedMatrix<T> memory;
};

}  // namespace twill::detail::eigen
