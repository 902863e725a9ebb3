#pragma once

#include <twill/algorithms/hierarchical/hierarchical_options.hpp>
#include <twill/algorithms/kernel/detail/system.hpp>

// A kernel system as a matrix with nested bases.
namespace twill::detail::kernel {

/// Whether nested bases serve the kernel in so many dimensions.
template <class T>
bool can_nest(const KernelSystem<T>& system) {
  return system.axes() <= most_nested_axes && system.entries.family() != KernelFamily::laplacian;
}

/// In three dimensions no basis reaches a tighter one, and a product would cost as much as an exact one.
inline double least_nested_tolerance(int axes) {
  return axes < 3 ? 0 : 1e-11;
}

template <class T>
double nested_tolerance(const HierarchicalOptions& options) {
  return options.tolerance.value_or(std::sqrt(std::numeric_limits<T>::epsilon()));
}

/// A system with its points in the order of the curve.
template <class T>
struct SortedSystem {
  KernelSystem<T> system;
  Stretch<T> sources;
  Stretch<T> targets;
  /// That the sort took.
  double seconds;
};

/// Collective.
template <class T>
SortedSystem<T> sorted_along_curve(const KernelSystem<T>& system);

template <class T>
struct NestedProduct {
  /// On the rows of the sorted system's points.
  RowMap<T> map;
  Compression compression;
};

/// Collective. Builds it, measures its error, and builds it tighter if that is too large. `row_norm` is
/// typical_row_norm(system). Throws an Error on every rank if the product is not finite.
template <class T>
NestedProduct<T> nested_product(const SortedSystem<T>& sorted, const HierarchicalOptions& options, double tolerance,
                                double row_norm);

}  // namespace twill::detail::kernel
