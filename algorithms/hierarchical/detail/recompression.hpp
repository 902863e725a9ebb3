#pragma once

#include <twill/algorithms/hierarchical/detail/block.hpp>

namespace twill::detail::hierarchical {

/// Lowers the rank of U·Vᵀ in place, by Gram-Schmidt with pivoting on each factor in turn. Taking a multiple of one
/// column off another in V, and adding it the other way round in U, leaves the product as it is. Once one factor's
/// columns are orthogonal, the error of dropping any terms is the sum of their squared sizes.
template <class T, class AnyLanes>
class Recompression {
 public:
  /// `notes` has room for two numbers for each column.
  KOKKOS_FORCEINLINE_FUNCTION Recompression(const AnyLanes& lanes, const Block<T>& block, T* notes)
      : lanes_(lanes), block_(block), notes_(notes) {}

  /// Returns the new rank, at which the squared Frobenius norm of the change is at most `allowed`.
  TWILL_HOT_FUNCTION int lower_rank(const double& allowed) {
    for (int k = 0; k < block_.rank; ++k) {
      measure<0>(k);
      measure<1>(k);
    }
    orthogonalize<0>(0);
    orthogonalize<1>(allowed);
    return block_.rank;
  }

 private:
  /// Takes the largest term first, and drops the rest once their sum is at most `allowed`.
  template <int Side>
  KOKKOS_FORCEINLINE_FUNCTION void orthogonalize(const double& allowed) {
    for (int k = 0; k < block_.rank; ++k) {
      int largest = k;
      double rest = 0;
      for (int j = k; j < block_.rank; ++j) {
        rest += size(j);
        if (size(j) > size(largest)) largest = j;
      }
      if (rest <= allowed) {
        block_.rank = k;
        return;
      }
      if (largest != k) exchange(k, largest);
      eliminate<Side>(k);
    }
  }

  /// Of the norm of column k of U or V.
  KOKKOS_FORCEINLINE_FUNCTION T& square(int side, int k) const { return notes_[2 * k + side]; }
  KOKKOS_FORCEINLINE_FUNCTION double size(int k) const { return double{square(0, k)} * square(1, k); }

  template <int Side>
  KOKKOS_FORCEINLINE_FUNCTION void measure(int k) const {
    T sum[1];
    column_group<1>(lanes_, block_, Side, k).dot(block_.line(Side, k), sum);
    lanes_.once([&] { square(Side, k) = sum[0]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void exchange(int a, int b) const {
    T* first = block_.line(0, a);
    T* second = block_.line(0, b);
    lanes_.for_packs(0, block_.leading(), [&](Index i) {
      const Pack<T> kept = Pack<T>::load(first + i);
      Pack<T>::load(second + i).store(first + i);
      kept.store(second + i);
    });
    lanes_.for_each(2, [&](int side) {
      const T kept = square(side, a);
      square(side, a) = square(side, b);
      square(side, b) = kept;
    });
  }

  /// Makes a side's later columns orthogonal to its column k.
  template <int Side>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int k) const {
    const T* pivot = block_.line(Side, k);
    const T squared = square(Side, k);
    // A wide team's lanes must leave registers for other teams.
    constexpr int most_together = Machine::team_width > 1 ? 8 / sizeof(T) : 4;
    in_column_groups<most_together>(k + 1, block_.rank, [&](auto group_size, int first) TWILL_INLINED {
      constexpr int count = decltype(group_size)::value;
      const auto later = column_group<count>(lanes_, block_, Side, first);
      T shares[count];
      later.dot(pivot, shares);
      for (T& share : shares) share /= squared;
      const auto sums =
          lanes_.template sum_packs<count>(0, later.rows, [&](Index i, Sums<T, count>& own) TWILL_INLINED {
            const Pack<T> along = Pack<T>::load(pivot + i);
            TWILL_UNROLL
            for (int c = 0; c < count; ++c) {
              const Pack<T> rest = later.at(i, c) - along * shares[c];
              rest.store(later.data + i + c * later.leading);
              own.of[c] += rest * rest;
            }
          });
      lanes_.once([&] {
        TWILL_UNROLL
        for (int c = 0; c < count; ++c) square(Side, first + c) = sums.of[c].sum();
      });
      column_group<count>(lanes_, block_, 1 - Side, first).add_to(block_.line(1 - Side, k), shares);
    });
    measure<1 - Side>(k);
  }

  const AnyLanes& lanes_;
  Block<T> block_;
  T* notes_;
};

}  // namespace twill::detail::hierarchical
