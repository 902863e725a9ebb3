#pragma once

#include <twill/algorithms/kernel/detail/formula.hpp>

namespace twill::detail::kernel {

/// The entries of MultiplyGroups for a built-in kernel. Its measures are the formula's a.
template <class T>
struct GroupEntriesByFormula {
  struct Pairs {
    const Formula<T>& formula;
    Points<T> sources;
    /// Large coordinates cancel before a node's small one is added: the targets are moved to the sources' origin if
    /// those are nodes, and else the sources to the targets'.
    Pack<T> x[most_nested_axes];
    const T* origin;

    template <int Count>
    KOKKOS_FORCEINLINE_FUNCTION void measure(int j, Pack<T> (&a)[Count]) const {
      const auto add_over_axes = [&](const auto& difference) TWILL_INLINED {
        TWILL_UNROLL
        for (int axis = 0; axis < most_nested_axes; ++axis) {
          if (axis > 0 && axis >= sources.axes) continue;
          TWILL_UNROLL
          for (int c = 0; c < Count; ++c) {
            const Pack<T> step = difference(sources(j + c, axis), axis);
            a[c] = axis == 0 ? step * step : a[c] + step * step;
          }
        }
      };
      if (origin == nullptr && formula.sum == Formula<T>::Sum::squares) {
        add_over_axes([&](T y, int axis) { return x[axis] - y; });
        TWILL_UNROLL
        for (int c = 0; c < Count; ++c) a[c] *= formula.factor;
      } else {
        add_over_axes([&](T y, int axis) {
          return (x[axis] - (origin == nullptr ? y : y - origin[axis])) * formula.scales[axis];
        });
      }
      if (formula.takes_root) {
        TWILL_UNROLL
        for (int c = 0; c < Count; ++c) a[c] = sqrt(a[c]);
      }
    }
  };

  Formula<T> formula;

  KOKKOS_FORCEINLINE_FUNCTION Pairs between(const Pack<T> (&at)[most_nested_axes], Index /*rows*/,
                                            const Group<T>& target, const Group<T>& source,
                                            const Points<T>& places) const {
    Pairs pairs{formula,
                places.some(source.first, source.count),
                {},
                target.are_nodes && !source.are_nodes ? target.origin : nullptr};
    TWILL_UNROLL
    for (int axis = 0; axis < most_nested_axes; ++axis)
      pairs.x[axis] = source.are_nodes ? at[axis] + (target.origin[axis] - source.origin[axis]) : at[axis];
    return pairs;
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void evaluate(const Pack<T> (&a)[Count], Pack<T> (&values)[Count]) const {
    formula.evaluate(a, values);
  }
};

}  // namespace twill::detail::kernel
