#pragma once

#include <twill/algorithms/kernel/detail/nested/basis_tree.hpp>

// Between the values at the places in a cell, and a Chebyshev series on it. A team takes a cell.
namespace twill::detail::kernel {

/// The cells of one level. A leaf's places are its points, and a parent's are its children's nodes or, for a child
/// without a basis, its points.
template <class T>
struct CellSeries {
  const Cell* cells;
  const Keyed* list;
  const Group<T>* groups;
  Points<T> places;
  /// 2 over the cells' widths.
  T scales[most_nested_axes];
  int order;
  /// A column for each cell.
  T* series;
  Index terms;
  T* values;

  KOKKOS_FORCEINLINE_FUNCTION int order_along(int axis) const { return axis < places.axes ? order : 1; }

  /// Calls body(group, is_first), where the group's origin counts from the cell's corner.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_group(Index listed, const Body& body) const {
    const Index own = list[listed].index;
    const Cell& cell = cells[own];
    for (int child = 0; child == 0 || child < cell.children; ++child) {
      const Index holder = cell.children == 0 ? own : cell.child + child;
      Group<T> group = groups[group_number(holder, holder != own && cells[holder].basis >= 0)];
      TWILL_UNROLL
      for (int axis = 0; axis < most_nested_axes; ++axis) group.origin[axis] -= static_cast<T>(cell.corner[axis]);
      body(group, child == 0);
    }
  }

  /// From -1 to 1 across the cell, for a pack of a group's places. Beyond the group's end it is 0.
  KOKKOS_FORCEINLINE_FUNCTION Pack<T> position(const Group<T>& group, int i, int axis) const {
    if (axis >= places.axes) return {};
    const Pack<T> x = Pack<T>::load(places.data + axis * places.stride + group.first + i);
    return select(Mask<T>::first(group.count - i), (x + group.origin[axis]) * scales[axis] - 1, 0);
  }
};

/// Each term gets the sum over the places of the value times its polynomial. Scratch memory holds the polynomials of
/// each axis at a chunk of places.
template <class T>
struct SumMoments {
  static constexpr int width = Pack<T>::width;
  static constexpr int chunk = 64;
  static constexpr int pitch = chunk + (Machine::scratch_banks > 1 ? 1 : 0);
  static constexpr int terms_at_once = Machine::packs_in_flight;

  CellSeries<T> level;

  KOKKOS_FORCEINLINE_FUNCTION Index table_size() const { return Index{level.places.axes} * level.order * pitch; }

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    T* const table = team.scratch<T>(table_size());
    T* const moments = level.series + team.index() * level.terms;
    const int blocks = (level.order + terms_at_once - 1) / terms_at_once;
    level.for_each_group(team.index(), [&](const Group<T>& group, bool is_first) {
      for (int first = 0; first < group.count; first += chunk) {
        const auto packs = static_cast<int>(divide_up(smaller(chunk, group.count - first), width));
        team.for_each(level.places.axes, packs, [&](int axis, int pack) {
          tabulate(group, first + pack * width, axis, table + Index{pack} * width);
        });
        team.barrier();
        team.for_each(level.order_along(2), level.order_along(1), blocks, [&](int k, int j, int block) {
          add_terms(table, packs, block * terms_at_once, j, k, is_first && first == 0, moments);
        });
        team.barrier();
      }
    });
  }

  /// The first axis's polynomials are multiplied by the values.
  KOKKOS_FORCEINLINE_FUNCTION void tabulate(const Group<T>& group, int i, int axis, T* table) const {
    const Pack<T> u = level.position(group, i, axis);
    Pack<T> now = axis == 0 ? Pack<T>::load(level.values + group.values + i, group.count - i) : Pack<T>(1);
    Pack<T> before = now * u;
    table += Index{axis} * level.order * pitch;
    for (int degree = 0; degree < level.order; ++degree, table += pitch) {
      now.store(table);
      const Pack<T> next = (u + u) * now - before;
      before = now;
      now = next;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_terms(const T* table, int packs, int i, int j, int k, bool is_new,
                                             T* moments) const {
    const int order = level.order;
    const int axes = level.places.axes;
    Pack<T> sums[terms_at_once] = {};
    for (int pack = 0; pack < packs; ++pack, table += width) {
      Pack<T> factor = axes > 1 ? Pack<T>::load(table + Index{order + j} * pitch) : Pack<T>(1);
      if (axes > 2) factor *= Pack<T>::load(table + Index{2 * order + k} * pitch);
      TWILL_UNROLL
      for (int c = 0; c < terms_at_once; ++c)
        sums[c] += factor * Pack<T>::load(table + smaller(i + c, order - 1) * pitch);
    }
    moments += i + order * (j + order * k);
    TWILL_UNROLL
    for (int c = 0; c < terms_at_once; ++c) {
      if (i + c < order) moments[c] = (is_new ? 0 : moments[c]) + sums[c].sum();
    }
  }
};

/// Each place gets the series' value there added, by Clenshaw's recurrence along one axis after another.
template <class T>
struct AddSeries {
  static constexpr int width = Pack<T>::width;
  static constexpr int packs = Machine::packs_in_flight;

  CellSeries<T> level;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    const T* const series = level.series + team.index() * level.terms;
    level.for_each_group(team.index(), [&](const Group<T>& group, bool /*is_first*/) {
      team.for_each(static_cast<int>(divide_up(group.count, Index{packs} * width)),
                    [&](int piece) { add(series, group, piece * packs * width); });
    });
  }

  /// coefficient(degree, values) sets the values.
  template <class Coefficient>
  KOKKOS_FORCEINLINE_FUNCTION static void clenshaw(int order, const Pack<T> (&twice)[packs], Pack<T> (&result)[packs],
                                                   const Coefficient& coefficient) {
    Pack<T> now[packs] = {};
    Pack<T> before[packs] = {};
    for (int degree = order - 1; degree >= 0; --degree) {
      coefficient(degree, result);
      TWILL_UNROLL
      for (int c = 0; c < packs; ++c) {
        const Pack<T> next = twice[c] * now[c] + (result[c] - before[c]);
        before[c] = now[c];
        now[c] = next;
      }
    }
    TWILL_UNROLL
    for (int c = 0; c < packs; ++c) result[c] = now[c] - twice[c] * before[c] * T(0.5);
  }

  TWILL_HOT_FUNCTION void add(const T* series, const Group<T>& group, int first) const {
    Pack<T> twice[most_nested_axes][packs];
    TWILL_UNROLL
    for (int axis = 0; axis < most_nested_axes; ++axis) {
      TWILL_UNROLL
      for (int c = 0; c < packs; ++c) twice[axis][c] = level.position(group, first + c * width, axis) * T(2);
    }
    const int order = level.order;
    Pack<T> sums[packs];
    clenshaw(level.order_along(2), twice[2], sums, [&](int k, Pack<T>(&plane)[packs]) {
      clenshaw(level.order_along(1), twice[1], plane, [&](int j, Pack<T>(&line)[packs]) {
        clenshaw(order, twice[0], line, [&](int i, Pack<T>(&term)[packs]) {
          TWILL_UNROLL
          for (Pack<T>& each : term) each = series[i + order * (j + order * k)];
        });
      });
    });
    TWILL_UNROLL
    for (int c = 0; c < packs; ++c) {
      const int left = group.count - first - c * width;
      if (left <= 0) continue;
      T* const values = level.values + group.values + first + Index{c} * width;
      (Pack<T>::load(values, left) + sums[c]).store(values, left);
    }
  }
};

}  // namespace twill::detail::kernel
