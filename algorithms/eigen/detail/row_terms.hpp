#pragma once

#include <twill/algorithms/eigen/detail/reduction_step.hpp>

namespace twill::detail::eigen {

/// A rank's terms of the entries of RowSums.
template <class T>
using StepScalars = Totals<T, RowSums::scalars>;

/// The second kernel of a step: this rank's terms of A·x, of A·eₘ and of the scalars, for its row of the grid to sum.
/// An item is a chunk of rows.
template <class T>
struct RowTerms {
  using P = Pack<T>;

  ReductionStep<T> step;
  Index height;

  Index items() const { return larger(1, divide_up(step.rows, height)); }

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    add_up_rows(lanes, item);
    if (item != 0) return;
    const StepScalars<T> own = scalars(lanes);
    lanes.once([&] {
      TWILL_UNROLL
      for (int i = 0; i < RowSums::scalars; ++i) step.row_sums[i] = own.of[i];
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_up_rows(const Lanes<T>& lanes, Index item) const {
    const Index first = item * height;
    const Index end = smaller(first + height, step.rows);
    lanes.for_packs(first, end, [&](Index i) {
      P sum = P(0);
      for (Index layer = 0; layer < step.layers(); ++layer) sum += P::load(&step.partial_products(i, layer));
      if (shares_sums) P(0).store(&step.partial_products(i, 0));
      sum.store(step.product() + i);
      (has_last_column() ? P::load(&step.triangle(i, step.last_column)) : P(0)).store(step.last_of_matrix() + i);
    });
    Index own = 0;
    constexpr int group = is_complex<T> ? 2 : 4;
    for (; own + group <= step.own_pairs; own += group) subtract_pairs<group>(lanes, first, end, own);
    for (; own < step.own_pairs; ++own) subtract_pairs<1>(lanes, first, end, own);
    if (step.diagonal.exists) add_transposed_product(lanes, first, end);
  }

  KOKKOS_FORCEINLINE_FUNCTION StepScalars<T> scalars(const Lanes<T>& lanes) const {
    const T* sums = step.column_sums;
    const Index parts = step.quadratic_parts();
    auto own = lanes.template sum<StepScalars<T>>(larger(parts, step.own_pairs), [&](Index i, StepScalars<T>& terms) {
      if (i < parts) terms.of[RowSums::quadratic] += 2 * real_part(sums[ColumnSums::quadratics + i]);
      if (i >= step.own_pairs) return;
      const T* pair = step.sums_of(i);
      terms.of[RowSums::quadratic] -= 2 * real_part(conjugate(pair[0]) * pair[1]);
      terms.of[RowSums::product_last] -= conjugate(pair[2]) * pair[1] + conjugate(pair[3]) * pair[0];
      terms.of[RowSums::corner] -= 2 * real_part(conjugate(pair[2]) * pair[3]);
    });
    const Real<T> corner = real_part(sums[ColumnSums::corner]);
    own.of[RowSums::corner] += corner;
    // Every column of the grid knows the pivot, so one speaks for all.
    if (has_last_column()) {
      const T pivot_last = sums[ColumnSums::pivot_last];
      own.of[RowSums::squared_norm] = sums[ColumnSums::squared_norm];
      own.of[RowSums::pivot_last] = pivot_last;
      own.of[RowSums::product_last] += sums[step.places.product + step.last_column] + corner / 2 * pivot_last;
    }
    return own;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool has_last_column() const { return step.last_column != ReductionStep<T>::absent; }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void subtract_pairs(const Lanes<T>& lanes, Index first, Index end, Index own) const {
    T sums[4 * Count];
    TWILL_UNROLL
    for (int t = 0; t < 4 * Count; ++t) sums[t] = step.sums_of(own)[t];
    lanes.for_packs(first, end, [&](Index i) {
      P product = P::load(step.product() + i);
      P last = P::load(step.last_of_matrix() + i);
      TWILL_UNROLL
      for (int t = 0; t < Count; ++t) {
        const P v = P::load(&step.vectors(i, step.v_of(own + t)));
        const P w = P::load(&step.vectors(i, step.v_of(own + t) + 1));
        product -= v * sums[4 * t + 1] + w * sums[4 * t];
        last -= v * sums[4 * t + 3] + w * sums[4 * t + 2];
      }
      product.store(step.product() + i);
      last.store(step.last_of_matrix() + i);
    });
  }

  /// Each entry of Uᴴ·x is added by the one rank that has both its row and its column.
  KOKKOS_FORCEINLINE_FUNCTION void add_transposed_product(const Lanes<T>& lanes, Index first, Index end) const {
    const OwnDiagonal& own = step.diagonal;
    const Index skipped = divide_up(larger(0, first - own.first_row), own.row_step);
    T* to = step.product() + own.first_row + skipped * own.row_step;
    const T* from = step.column_sums + step.places.product + own.first_column + skipped * own.column_step;
    lanes.for_each(divide_up(larger(0, end - own.first_row), own.row_step) - skipped,
                   [&](Index t) { to[t * own.row_step] += from[t * own.column_step]; });
  }
};

}  // namespace twill::detail::eigen
