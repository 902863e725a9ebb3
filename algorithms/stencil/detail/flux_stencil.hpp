#pragma once

#include <twill/algorithms/data/field_view.hpp>
#include <twill/algorithms/stencil/detail/in_double.hpp>
#include <twill/algorithms/stencil/detail/row_sweep.hpp>

// ∇·(k∇u) − αu by finite volumes. Each point has the cell around it, of which a Neumann side cuts off half. The flux to
// a neighbour at distance h is (u′ − u)/h times the harmonic mean of k, which is 2/(ρ + ρ′) with ρ = 1/k. Beyond the
// mesh ρ is infinite, so nothing flows there. The fluxes into a cell, over its volume, approximate ∇·(k∇u) to second
// order. Times those volumes, the operator is symmetric.
namespace twill::detail::stencil {

/// A pack of a row's points, as the uses of the stencil see it.
struct MeshPack {
  /// In a Vector, and in a padded array.
  Index flat;
  Index padded;
  Index count;
  /// Of a whole cell. It is 0 on a Dirichlet side, and beyond the row.
  Doubles volume;

  KOKKOS_FORCEINLINE_FUNCTION Mask<double> is_unknown() const { return volume > Doubles{}; }
};

/// What is left of the cells along each axis: 1, ½ on a Neumann side, and 0 on a Dirichlet one.
struct CellShares {
  PaddedBlock block;
  const double* of[3];

  KOKKOS_FORCEINLINE_FUNCTION MeshPack pack(Index i, Index j, Index l, double row_share) const {
    return {block.flat(i, j, l), block.at(i, j, l), block.count[2] - l, Doubles::load(of[2] + l) * row_share};
  }
};

template <class T>
struct FluxStencil {
  CellShares shares;
  const T* resistivity;
  /// 2/h².
  double weight[3];
  double alpha;
};

/// A pack's values in a padded array, and those of its neighbours.
template <class T>
struct PaddedRow {
  const T* points;
  PaddedBlock block;

  KOKKOS_FORCEINLINE_FUNCTION PaddedRow in_row(Index i, Index j) const { return {points + block.at(i, j, 0), block}; }
  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(Index l, int axis, int step) const {
    return load_doubles(points + l + step * block.stride(axis));
  }
};

/// The same in a field, whose ghosts lie apart.
template <class T>
struct FieldRow {
  const T* points;
  /// The rows beside it along axes 0 and 1, and the ghosts at its ends.
  const T* before[3];
  const T* after[3];
  Index length;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(Index l, int axis, int step) const {
    if (axis < 2 && step != 0) return load_doubles((step < 0 ? before[axis] : after[axis]) + l, length - l);
    const Index first = l + step;
    if (first >= 0 && first + Doubles::width <= length) return load_doubles(points + first);
    return Doubles::generate([&](int e) {
      return first + e < 0 ? *before[2] : first + e < length ? points[first + e] : *after[2];
    });
  }
};

/// The same for a lane that takes one point of the row.
template <class T>
struct PointInField {
  const FieldView<const T>& field;
  Index i;
  Index j;

  KOKKOS_FORCEINLINE_FUNCTION Doubles operator()(Index l, int axis, int step) const {
    return static_cast<double>(field(axis == 0 ? i + step : i, axis == 1 ? j + step : j, axis == 2 ? l + step : l));
  }
};

template <class T>
struct FieldRows {
  FieldView<const T> field;
  Index middle_step;

  KOKKOS_FORCEINLINE_FUNCTION auto in_row(Index i, Index j) const {
    if constexpr (Machine::team_width > 1) {
      return PointInField<T>{field, i, j};
    } else {
      return whole_row(i, j);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION FieldRow<T> whole_row(Index i, Index j) const {
    return {&field(i, j, 0),
            {&field(i - 1, j, 0), &field(i, j - middle_step, 0), &field(i, j, -1)},
            {&field(i + 1, j, 0), &field(i, j + middle_step, 0), &field(i, j, field.count(2))},
            field.count(2)};
  }
};

/// Sums use(pack, x, A·x) over a row. A·x is 0 where the pack has no unknown.
template <class T, class Source, class Use>
struct ApplyInRow {
  static constexpr Index bytes_per_point = 5 * sizeof(T);
  FluxStencil<T> a;
  Source source;
  Use use;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const RowLane<double>& lanes, Index i, Index j, Index first,
                                                Index end) const {
    const auto x = source.in_row(i, j);
    const PaddedRow<T> rho = PaddedRow<T>{a.resistivity, a.shares.block}.in_row(i, j);
    const double share_i = a.shares.of[0][i];
    const double share_j = a.shares.of[1][j];
    const auto sums = lanes.sum_packs<1>(first, end, [&](Index l, Sums<double, 1>& sum) TWILL_INLINED {
      const Doubles centre = x(l, 2, 0);
      const Doubles own = rho(l, 2, 0);
      const auto inflow = [&](int axis) TWILL_INLINED {
        const Doubles share = axis == 2 ? Doubles::load(a.shares.of[2] + l) : Doubles(axis == 0 ? share_i : share_j);
        // 3 − 2s is 1/s for a share of 1 or ½.
        return ((x(l, axis, -1) - centre) / (own + rho(l, axis, -1)) +
                (x(l, axis, 1) - centre) / (own + rho(l, axis, 1))) *
               ((Doubles(3) - share * 2.0) * a.weight[axis]);
      };
      const bool has_middle = a.shares.block.has_middle_axis();
      Doubles product = centre * -a.alpha;
      if constexpr (Machine::team_width > 1) {
        // All the axes at once would not fit a lane's registers.
        for (int axis = 0; axis < 3; axis += has_middle ? 1 : 2) product += inflow(axis);
      } else {
        product += inflow(0) + inflow(2);
        if (has_middle) product += inflow(1);
      }
      const MeshPack pack = a.shares.pack(i, j, l, share_i * share_j);
      sum.of[0] += use(pack, centre, select(pack.is_unknown(), product, Doubles{}));
    });
    return sums.of[0].sum();
  }
};

/// Sums use(pack) over a row.
template <class Use>
struct VisitInRow {
  static constexpr Index bytes_per_point = 16;
  CellShares shares;
  Use use;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const RowLane<double>& lanes, Index i, Index j, Index first,
                                                Index end) const {
    const double row_share = shares.of[0][i] * shares.of[1][j];
    const auto on_pack = [&](Index l, Sums<double, 1>& sum)
                             TWILL_INLINED { sum.of[0] += use(shares.pack(i, j, l, row_share)); };
    return lanes.sum_packs<1>(first, end, on_pack).of[0].sum();
  }
};

/// For a body whose sum nobody needs.
template <class Body>
struct WithoutSum {
  static constexpr Index bytes_per_point = Body::bytes_per_point;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowLane<double>& lanes, Index i, Index j, Index first,
                                              Index end) const {
    body(lanes, i, j, first, end);
  }
};

template <class Use>
void for_each_pack(const char* label, const CellShares& shares, const Use& use) {
  for_each_row<double>(label, shares.block, WithoutSum<VisitInRow<Use>>{{shares, use}});
}

}  // namespace twill::detail::stencil
