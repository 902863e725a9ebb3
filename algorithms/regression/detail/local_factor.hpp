#pragma once

#include <twill/algorithms/data/detail/neighbours.hpp>
#include <twill/algorithms/regression/detail/correlation.hpp>
#include <twill/core/machine.hpp>

// The Cholesky factor L of a point's neighbours, with the point itself last. The last entry of L is the point's
// deviation given the neighbours, and the last of L⁻¹y is its error in units of that. The factors are too small to
// share out, so each element of a pack has its own point, and each lane its own packs.
namespace twill::detail::regression {

/// One lane's array of packs. Those of neighbouring lanes interleave, so that a warp reads whole cache lines.
struct LaneArray {
  using P = Pack<double>;
  static constexpr int lanes_together = Machine::team_width > 1 ? Machine::cache_line_bytes / int{sizeof(double)} : 1;
  static constexpr Index stride = Index{lanes_together} * P::width;

  double* first;

  KOKKOS_FORCEINLINE_FUNCTION P operator[](int i) const { return P::load(first + i * stride); }
  KOKKOS_FORCEINLINE_FUNCTION void set(int i, const P& value) const { value.store(first + i * stride); }
  KOKKOS_FORCEINLINE_FUNCTION void add(int i, const P& value) const { set(i, (*this)[i] + value); }
  KOKKOS_FORCEINLINE_FUNCTION LaneArray from(int i) const { return {first + i * stride}; }
};

/// An array of `size` packs for each of `lanes` lanes.
struct LaneArrays {
  double* memory;
  Index size;
  Index lanes;

  KOKKOS_FORCEINLINE_FUNCTION LaneArray of(Index lane) const {
    constexpr Index together = LaneArray::lanes_together;
    return {memory + lane / together * size * LaneArray::stride + lane % together};
  }

  /// Enough lanes to fill the machine, as far as the points and a modest memory allow. The buffer keeps them.
  static LaneArrays in(GrowingBuffer<double>& buffer, Index size, Index points) {
    constexpr Index most_numbers = Index{1} << 27U;
    const Machine here = machine();
    const Index wanted =
        smaller(Machine::team_width > 1 ? here.filling_lanes() : here.workers, divide_up(points, Pack<double>::width));
    const Index groups =
        larger(1, smaller(divide_up(wanted, LaneArray::lanes_together), most_numbers / (size * LaneArray::stride)));
    return {buffer.at_least("twill::regression::local_factors", groups * size * LaneArray::stride), size,
            groups * LaneArray::lanes_together};
  }
};

/// The neighbourhoods of `count` points.
struct LocalFactors {
  using P = Pack<double>;
  /// The rows that are worked on together, to share loads and hide latency.
  static constexpr int rows_together = 4;

  Correlation kernel;
  double ridge;
  /// In length scales.
  Points<double> points;
  /// Each axis is a column y, for the same points.
  Points<double> columns;
  const int* lists;
  const int* sizes;
  int order;
  Index count;

  /// Triangles lie row by row, with room to work on their entries in whole groups.
  KOKKOS_FORCEINLINE_FUNCTION static int row(int i) { return i * (i + 1) / 2; }
  KOKKOS_FORCEINLINE_FUNCTION int triangle() const { return row(order) + Machine::packs_in_flight; }

  // The parts of a lane's array. Coordinates and columns have `order` entries each.
  KOKKOS_FORCEINLINE_FUNCTION LaneArray inverse_pivots(const LaneArray& own) const { return own.from(triangle()); }
  KOKKOS_FORCEINLINE_FUNCTION LaneArray axis(const LaneArray& own, int which) const {
    return own.from(triangle() + (1 + which) * order);
  }
  KOKKOS_FORCEINLINE_FUNCTION LaneArray column(const LaneArray& own, int which) const {
    return axis(own, points.axes + which);
  }
  KOKKOS_FORCEINLINE_FUNCTION int size() const { return triangle() + (1 + points.axes + columns.axes) * order; }

  /// Leaves L at the start of `own`, and L⁻¹y in its columns, for the pack of points from `first` on. `slopes` gets the
  /// kernel's derivatives, unless it is null.
  KOKKOS_FORCEINLINE_FUNCTION void make(Index first, const LaneArray& own, const LaneArray& slopes) const {
    gather(first, own);
    fill(own, slopes);
    factor(own);
    substitute(own, column(own, 0), columns.axes);
  }

  /// Multiplies `vectors` consecutive ones by L⁻¹.
  KOKKOS_FORCEINLINE_FUNCTION void substitute(const LaneArray& own, const LaneArray& first, int vectors) const {
    for (int start = 0; start < vectors; start += rows_together) {
      for (int j = 0; j < order; ++j) {
        eliminate(own, j, [&](int r) { return first.from((start + r < vectors ? start + r : start) * order); });
      }
    }
  }

 private:
  /// A short list is filled up with points so far away that they change nothing.
  KOKKOS_FORCEINLINE_FUNCTION void gather(Index first, const LaneArray& own) const {
    for (int element = 0; element < P::width; ++element) {
      const Index point = smaller(first + element, count - 1);
      for (int i = 0; i < order; ++i) {
        const bool is_filler = i >= sizes[point] - 1 && i + 1 < order;
        const int index = lists[point * order + i];
        for (int a = 0; a < points.axes; ++a)
          axis(own, a).from(i).first[element] = is_filler ? 1e100 * (i + 1) : points(index, a);
        for (int c = 0; c < columns.axes; ++c) column(own, c).from(i).first[element] = columns(index, c);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void fill(const LaneArray& own, const LaneArray& slopes) const {
    for (int i = 0; i < order; ++i) {
      const LaneArray sums = own.from(row(i));
      for (int a = 0; a < points.axes; ++a) {
        const LaneArray x = axis(own, a);
        const P here = x[i];
        for (int j = 0; j <= i; ++j) sums.set(j, (a > 0 ? sums[j] : P{}) + kernel.term(here - x[j]));
      }
    }
    constexpr int group = Machine::packs_in_flight;
    for (int i = row(order); i < triangle(); ++i) own.set(i, P{});
    for (int start = 0; start < row(order); start += group) {
      P sums[group];
      P values[group];
      P derivatives[group];
      TWILL_UNROLL
      for (int c = 0; c < group; ++c) sums[c] = own[start + c];
      kernel.evaluate(sums, values, derivatives);
      TWILL_UNROLL
      for (int c = 0; c < group; ++c) {
        own.set(start + c, values[c]);
        if (slopes.first != nullptr) slopes.set(start + c, derivatives[c]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void factor(const LaneArray& own) const {
    for (int j = 0; j < order; ++j) {
      const LaneArray pivot_row = own.from(row(j));
      P pivot(1 + ridge);
      for (int k = 0; k < j; ++k) pivot -= pivot_row[k] * pivot_row[k];
      // Only rounding can take a pivot below the ridge.
      const P root = sqrt(max(pivot, P(ridge)));
      pivot_row.set(j, root);
      inverse_pivots(own).set(j, P(1) / root);
      for (int start = j + 1; start < order; start += rows_together)
        eliminate(own, j, [&](int r) { return own.from(row(start + r < order ? start + r : start)); });
    }
  }

  /// The step of forward substitution that makes entry j of some rows, which may repeat.
  template <class RowOf>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(const LaneArray& own, int j, const RowOf& row_of) const {
    const LaneArray pivot_row = own.from(row(j));
    LaneArray rows[rows_together];
    P sums[rows_together];
    TWILL_UNROLL
    for (int r = 0; r < rows_together; ++r) {
      rows[r] = row_of(r);
      sums[r] = rows[r][j];
    }
    for (int k = 0; k < j; ++k) {
      const P entry = pivot_row[k];
      TWILL_UNROLL
      for (int r = 0; r < rows_together; ++r) sums[r] -= rows[r][k] * entry;
    }
    const P inverse = inverse_pivots(own)[j];
    TWILL_UNROLL
    for (int r = 0; r < rows_together; ++r) rows[r].set(j, sums[r] * inverse);
  }
};

}  // namespace twill::detail::regression
