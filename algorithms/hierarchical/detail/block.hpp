#pragma once

#include <twill/core/lanes.hpp>
#include <type_traits>

namespace twill::detail::hierarchical {

/// One block of the matrix, with its entries. It is dense, column by column, or else U·Vᵀ with each column of U
/// followed by that of V. Zeros fill every column up to whole packs.
template <class T>
struct Block {
  static constexpr int dense = -1;
  /// Its rank is too high, and it has no entries.
  static constexpr int failed = -2;

  T* data;
  /// Side 0 is the targets, and side 1 the sources.
  int first[2];
  int count[2];
  int rank;
  /// Its transpose is in the matrix too.
  bool is_mirrored;

  KOKKOS_FORCEINLINE_FUNCTION Index padded(int side) const { return in_whole_packs<T>(count[side]); }
  KOKKOS_FORCEINLINE_FUNCTION Index leading() const { return padded(0) + (rank == dense ? 0 : padded(1)); }
  KOKKOS_FORCEINLINE_FUNCTION Index size() const {
    return rank == failed ? 0 : leading() * (rank == dense ? count[1] : rank);
  }

  /// Column k of U or V.
  KOKKOS_FORCEINLINE_FUNCTION T* line(int side, Index k) const { return data + k * leading() + side * padded(0); }
};

/// Calls body(size, first) for groups that cover the columns from `first` to `end`. The size is a constant's type.
template <int Most = 4, class Body>
KOKKOS_FORCEINLINE_FUNCTION void in_column_groups(int first, int end, const Body& body) {
  for (; first + Most <= end; first += Most) body(std::integral_constant<int, Most>(), first);
  if constexpr (Most > 1) in_column_groups<Most / 2>(first, end, body);
}

/// Where atomics are fast, all items add to the same sums. Otherwise each has sums of its own.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_shared(T* sum, T term) {
  if constexpr (Machine::has_fast_atomics) {
    Kokkos::atomic_add(sum, term);
  } else {
    *sum += term;
  }
}

/// A few neighbouring columns, of whole packs.
template <class T, int Count, class AnyLanes>
struct ColumnGroup {
  const AnyLanes& lanes;
  T* data;
  Index leading;
  Index rows;

  KOKKOS_FORCEINLINE_FUNCTION Pack<T> at(Index i, int c) const { return Pack<T>::load(data + i + c * leading); }

  KOKKOS_FORCEINLINE_FUNCTION void dot(const T* x, T (&products)[Count]) const {
    const auto sums = lanes.template sum_packs<Count>(0, rows, [&](Index i, Sums<T, Count>& own) TWILL_INLINED {
      TWILL_UNROLL
      for (int c = 0; c < Count; ++c) own.of[c] += at(i, c) * Pack<T>::load(x + i);
    });
    TWILL_UNROLL
    for (int c = 0; c < Count; ++c) products[c] = sums.of[c].sum();
  }

  /// y += the columns times their weights.
  template <bool IsShared = false>
  KOKKOS_FORCEINLINE_FUNCTION void add_to(T* y, const T (&weights)[Count]) const {
    lanes.for_packs(0, rows, [&](Index i) TWILL_INLINED {
      Pack<T> sum = IsShared && Machine::has_fast_atomics ? Pack<T>{} : Pack<T>::load(y + i);
      TWILL_UNROLL
      for (int c = 0; c < Count; ++c) sum += at(i, c) * weights[c];
      if constexpr (IsShared && Machine::has_fast_atomics) {
        add_shared(y + i, sum[0]);
      } else {
        sum.store(y + i);
      }
    });
  }
};

/// The columns of U, V or a dense block from `first` on.
template <int Count, class T, class AnyLanes>
KOKKOS_FORCEINLINE_FUNCTION ColumnGroup<T, Count, AnyLanes> column_group(const AnyLanes& lanes, const Block<T>& block,
                                                                         int side, int first) {
  return {lanes, block.line(side, first), block.leading(), block.padded(side)};
}

}  // namespace twill::detail::hierarchical
