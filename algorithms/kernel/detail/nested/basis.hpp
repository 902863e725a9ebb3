#pragma once

#include <twill/algorithms/kernel/detail/nested/far_field.hpp>

// The basis of one level, on the host. All calls are local.
namespace twill::detail::kernel {

/// For x in a cell and y far from it, k(x, y) ≈ Σⱼ uⱼ(x)·k(nodeⱼ, y). It is empty if no order serves.
struct Basis {
  /// The polynomials uⱼ have so many terms along each axis.
  int order = 0;
  /// In widths from the corner.
  std::vector<Position> nodes;
  /// A column for each product of Chebyshev polynomials, with the first axis the fastest, and a row for each node.
  std::vector<double> coefficients;
};

inline int most_order(int axes) {
  return axes < 3 ? 32 : 18;
}

inline Index terms_of(int order, int axes) {
  return Index{order} * (axes > 1 ? order : 1) * (axes > 2 ? order : 1);
}

/// The least that interpolates the field to within `allowed`, or one above most_order.
template <class T>
int order_for(const KernelEntries<T>& entries, const FarField& field, double allowed);

/// Its nodes are the whole grid of Chebyshev points, so it serves any kernel that is smooth enough.
Basis whole_grid(int order, int axes);

/// It keeps those nodes of the grid that the field needs, so it serves a kernel of x − y.
Basis skeleton_of_grid(const KernelEntries<double>& entries, const FarField& field, int order, double allowed);

}  // namespace twill::detail::kernel
