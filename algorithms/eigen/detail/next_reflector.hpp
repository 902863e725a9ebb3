#pragma once

#include <twill/algorithms/eigen/detail/householder.hpp>
#include <twill/algorithms/eigen/detail/row_terms.hpp>

namespace twill::detail::eigen {

/// The last kernel of a step: the pair (v, w) of the reflector I - τ·v·vᴴ, the next pivot, and a row of the tridiagonal
/// matrix. An item is a chunk of rows. If a rank `IsAloneInRow` of the grid, nothing is summed after RowTerms, and this
/// kernel does their work too.
template <class T, bool IsAloneInRow>
struct NextReflector {
  using P = Pack<T>;
  using R = Real<T>;

  RowTerms<T> terms;
  /// The column of `vectors` for v.
  Index new_v;
  double* diagonal_entry;
  double* off_diagonal_entry;
  T* tau_entry;

  Index items() const { return terms.items(); }

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    if constexpr (IsAloneInRow) {
      terms.add_up_rows(lanes, item);
      reflect(lanes, item, terms.scalars(lanes).of);
    } else {
      reflect(lanes, item, terms.step.row_sums);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void reflect(const Lanes<T>& lanes, Index item, const T* sums) const {
    const ReductionStep<T>& step = terms.step;
    const Index height = terms.height;
    const R corner = real_part(sums[RowSums::corner]);
    const Householder<T> reflector(sums[RowSums::pivot_last], real_part(sums[RowSums::squared_norm]));
    const R beta = reflector.beta;
    const T tau = reflector.tau;
    const T scale = reflector.scale;
    // w = τ·A·v - ½|τ|²·(vᴴ·A·v)·v
    const T product_last = sums[RowSums::product_last] - beta * corner;
    const R v_a_v =
        real_part(sums[RowSums::quadratic] - beta * (sums[RowSums::product_last] + product_last)) * squared_size(scale);
    const R share_of_v = squared_size(tau) * v_a_v / 2;
    const T w_last = tau * scale * product_last - share_of_v;

    const P zero = P(0);
    const Pack<R> above_last = static_cast<R>(step.rows_above_last);
    lanes.for_packs(item * height, smaller((item + 1) * height, step.rows), [&](Index i) {
      const Pack<R> row = Pack<R>::iota(i);
      const P last = P::load(step.last_of_matrix() + i);
      const P v = P::load(&step.vectors(i, 0)) * scale;
      const P w = (P::load(step.product() + i) - last * beta) * (tau * scale) - v * share_of_v;
      select(row < above_last, last - v * conjugate(w_last) - w, zero).store(&step.vectors(i, 0));
      select(row < above_last, v, zero).store(&step.vectors(i, new_v));
      select(row < above_last, w, zero).store(&step.vectors(i, new_v + 1));
      // The reflector takes the pivot's place.
      if (step.pivot_column != ReductionStep<T>::absent) {
        select(row < above_last, v, P(1)).store(&step.triangle(i, step.pivot_column));
      }
    });
    const Index cleared = shares_sums ? step.places.product + step.columns : step.places.pairs;
    const Index share = divide_up(cleared, larger(1, divide_up(step.rows, height)));
    lanes.for_each(larger(0, smaller(share, cleared - item * share)),
                   [&](Index i) { step.next_column_sums[item * share + i] = 0; });
    if (item != 0) return;
    lanes.once([&] {
      *diagonal_entry = corner - 2 * real_part(w_last);
      *off_diagonal_entry = beta;
      *tau_entry = tau;
    });
  }
};

}  // namespace twill::detail::eigen
