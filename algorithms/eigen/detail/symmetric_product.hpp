#pragma once

#include <twill/algorithms/eigen/detail/cyclic_triangle.hpp>
#include <twill/algorithms/eigen/detail/reduction_step.hpp>
#include <twill/core/detail/interleaved_pack.hpp>

namespace twill::detail::eigen {

/// The first kernel of a step: U·x and Uᴴ·x in one pass over the triangle. With `Updates`, the same pass first applies
/// the one pending pair. An item is a worker's bundles of columns or, where items share their sums, a few columns
/// within a chunk of rows.
template <class T, bool Updates>
struct SymmetricProduct {
  using P = Pack<T>;
  using R = Real<T>;
  using Rows = InterleavedPack<T>;
  static constexpr bool is_memory_bound = true;
  static constexpr Index bundle = CyclicTriangle<T>::bundle;
  static constexpr int together =
      (Updates || shares_sums ? 4 : smaller(bundle, Machine::registers / Machine::packs_in_flight)) /
      (is_complex<T> && (Updates || shares_sums || Machine::registers > 16) ? 2 : 1);

  ReductionStep<T> step;
  /// Alternate steps start with the columns that the last one left in cache.
  bool backwards;
  /// The first counts where items have sums of their own, and the second where they share them.
  Index workers;
  Index chunk_rows;

  Index items() const { return shares_sums ? tasks() * larger(1, divide_up(step.rows, chunk_rows)) : workers; }

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    shares_sums ? take_task(lanes, static_cast<int>(item)) : take_bundles(lanes, item);
  }

 private:
  /// Minus the conjugates of the pair's entries for Count columns from j on.
  template <int Count, bool Applies = true>
  struct PendingPair {
    T v[Count] = {};
    T w[Count] = {};

    KOKKOS_FORCEINLINE_FUNCTION PendingPair(const ReductionStep<T>& of, Index j) {
      TWILL_UNROLL
      for (int t = 0; t < Count; ++t) {
        if (!Applies) continue;
        v[t] = -conjugate(of.across[(j + t) * of.across_step + of.across_stride]);
        w[t] = -conjugate(of.across[(j + t) * of.across_step + 2 * of.across_stride]);
      }
    }

    /// A pack of rows of those columns, which it first updates if it `Applies`.
    KOKKOS_FORCEINLINE_FUNCTION void load(const ReductionStep<T>& of, Index i, Index j, Rows (&entries)[Count]) const {
      TWILL_UNROLL
      for (int t = 0; t < Count; ++t) entries[t] = Rows::load(&of.triangle(i, j + t));
      if constexpr (Applies) {
        const Rows v_rows = Rows::load(&of.vectors(i, 1));
        const Rows w_rows = Rows::load(&of.vectors(i, 2));
        TWILL_UNROLL
        for (int t = 0; t < Count; ++t) {
          add_multiple(entries[t], w[t], v_rows);
          add_multiple(entries[t], v[t], w_rows);
          entries[t].store(&of.triangle(i, j + t));
        }
      }
    }
  };

  /// Of a chunk: its groups of columns, the pending pairs, and the pivot.
  KOKKOS_FORCEINLINE_FUNCTION int groups() const { return static_cast<int>(divide_up(step.columns, together)); }
  KOKKOS_FORCEINLINE_FUNCTION int tasks() const { return groups() + static_cast<int>(step.own_pairs) + 1; }

  KOKKOS_FORCEINLINE_FUNCTION void take_task(const Lanes<T>& lanes, int item) const {
    const int task = item % tasks();
    const Index first = item / tasks() * chunk_rows;
    const Index end = smaller(first + chunk_rows, step.padded_rows());
    if (task + 1 == tasks()) return measure_pivot(lanes, first, end);
    if (task >= groups()) return multiply_pair(lanes, first, end, task - groups());
    const R quadratic = multiply_columns(lanes, 0, first, end, Index{task} * together);
    if (quadratic == 0) return;
    const int part = task % static_cast<int>(step.quadratic_parts());
    lanes.once([&] { deposit(step.column_sums[ColumnSums::quadratics + part], quadratic); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_bundles(const Lanes<T>& lanes, Index worker) const {
    const Index end = step.padded_rows();
    lanes.for_packs(0, end, [&](Index i) { P(0).store(&step.partial_products(i, worker)); });
    const Index bundles = divide_up(larger(0, divide_up(step.columns, bundle) - worker), workers);
    R quadratic = 0;
    for (Index turn = 0; turn < bundles; ++turn) {
      const Index start = (worker + (backwards ? bundles - 1 - turn : turn) * workers) * bundle;
      for (Index j = start; j < smaller(start + bundle, step.columns); j += together) {
        quadratic += multiply_columns(lanes, worker, 0, end, j);
      }
    }
    lanes.once([&] { deposit(step.column_sums[ColumnSums::quadratics + worker], quadratic); });
    for (Index own = worker; own < step.own_pairs; own += workers) multiply_pair(lanes, 0, end, own);
    if (worker + 1 == workers) measure_pivot(lanes, 0, end);
  }

  /// Where items share a sum, the step before has cleared it.
  KOKKOS_FORCEINLINE_FUNCTION static void deposit(T& sum, T term) {
    if constexpr (shares_sums && is_complex<T>) {
      Kokkos::atomic_add(&sum.real(), term.real());
      Kokkos::atomic_add(&sum.imag(), term.imag());
    } else if constexpr (shares_sums) {
      Kokkos::atomic_add(&sum, term);
    } else {
      sum = term;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION T last_entry(Index first, Index end, Index vector) const {
    return step.last_row >= first && step.last_row < end ? step.vectors(step.last_row, vector) : T(0);
  }

  KOKKOS_FORCEINLINE_FUNCTION R multiply_columns(const Lanes<T>& lanes, Index worker, Index first, Index chunk_end,
                                                 Index j) const {
    const Index end = smaller(chunk_end, static_cast<Index>(step.heights[j + together - 1] + R(0.5)));
    if (shares_sums && end <= first) return 0;
    // A short chunk stays in cache for a second loop, and one loop for both would take too many registers.
    if constexpr (Updates && shares_sums) {
      for (Index part = j; part < j + together; part += together / 2) {
        const PendingPair<together / 2> update(step, part);
        lanes.for_packs(first, end, [&](Index i) {
          Rows entries[together / 2];
          update.load(step, i, part, entries);
        });
      }
    }
    const PendingPair<together, Updates && !shares_sums> update(step, j);
    const auto whole_rows = static_cast<Index>(step.heights[j]);
    T x[together];
    TWILL_UNROLL
    for (int t = 0; t < together; ++t) x[t] = step.across[(j + t) * step.across_step];
    const auto add_rows = [&](Index i, Sums<T, together>& by_column) TWILL_INLINED {
      Rows entries[together];
      update.load(step, i, j, entries);
      if (i + Rows::width > whole_rows) weigh_at_diagonal(entries, i, j);
      const Rows x_rows = Rows::load(&step.vectors(i, 0));
      T* const row_sums = &step.partial_products(i, worker);
      Rows by_row = shares_sums ? Rows{} : Rows::load(row_sums);
      // The terms of x's imaginary parts are turned by i only once.
      [[maybe_unused]] Rows to_turn{};
      TWILL_UNROLL
      for (int t = 0; t < together; ++t) {
        add_conjugate_products(by_column.of[t], entries[t], x_rows);
        by_row.parts += entries[t].parts * real_part(x[t]);
        if constexpr (is_complex<T>) to_turn.parts += entries[t].parts * imaginary_part(x[t]);
      }
      if constexpr (is_complex<T>) by_row.parts += to_turn.times_i().parts;
      if constexpr (shares_sums) {
        deposit(*row_sums, by_row.parts);
      } else {
        by_row.store(row_sums);
      }
    };
    const auto sums =
        lanes.template sum_packs<together>(first, end, [&](Index i, Sums<T, together>& by_column) TWILL_INLINED {
          TWILL_UNROLL
          for (int row = 0; row < P::width; row += Rows::width) add_rows(i + row, by_column);
        });
    T totals[together];
    R quadratic = 0;
    TWILL_UNROLL
    for (int t = 0; t < together; ++t) {
      totals[t] = sums.of[t].sum();
      quadratic += real_part(conjugate(x[t]) * totals[t]);
    }
    lanes.once([&] {
      TWILL_UNROLL
      for (int t = 0; t < together; ++t) deposit(step.column_sums[step.places.product + j + t], totals[t]);
    });
    return quadratic;
  }

  /// Entries below the diagonal are finite but mean nothing, so a weight of 0 removes them.
  KOKKOS_FORCEINLINE_FUNCTION void weigh_at_diagonal(Rows (&entries)[together], Index i, Index j) const {
    TWILL_UNROLL
    for (int t = 0; t < together; ++t) entries[t] = entries[t].cut_off_at(step.heights[j + t] - static_cast<R>(i));
    if (step.last_column >= j && step.last_column < j + together && step.last_row >= i &&
        step.last_row < i + Rows::width) {
      step.column_sums[ColumnSums::corner] = real_part(step.triangle(step.last_row, step.last_column));
    }
  }

  KOKKOS_INLINE_FUNCTION void multiply_pair(const Lanes<T>& lanes, Index first, Index end, Index own) const {
    const Index v = step.v_of(own);
    const auto dots = lanes.template sum_packs<2>(first, end, [&](Index i, Sums<T, 2>& sums) {
      const P x = P::load(&step.vectors(i, 0));
      sums.of[0] += x * conj(P::load(&step.vectors(i, v)));
      sums.of[1] += x * conj(P::load(&step.vectors(i, v + 1)));
    });
    lanes.once([&] {
      for (int half = 0; half < 2; ++half) {
        deposit(step.sums_of(own)[half], dots.of[half].sum());
        deposit(step.sums_of(own)[2 + half], conjugate(last_entry(first, end, v + half)));
      }
    });
  }

  KOKKOS_INLINE_FUNCTION void measure_pivot(const Lanes<T>& lanes, Index first, Index end) const {
    const auto squares = lanes.template sum_packs<1>(first, end, [&](Index i, Sums<T, 1>& sums) {
      const P x = P::load(&step.vectors(i, 0));
      sums.of[0] += x * conj(x);
    });
    lanes.once([&] {
      deposit(step.column_sums[ColumnSums::squared_norm], squares.of[0].sum());
      deposit(step.column_sums[ColumnSums::pivot_last], last_entry(first, end, 0));
    });
  }
};

}  // namespace twill::detail::eigen
