#pragma once

#include <twill/algorithms/regression/regression.hpp>

// The offsets and scales of a table's columns.
namespace twill::detail::regression {

struct Moments {
  double mean;
  /// Of the population. It is 0 if the values differ by no more than rounding.
  double deviation;
};

/// Collective.
template <class T>
Moments moments_of(const Vector<const T>& column);

/// Collective. With `centers` a column's offset is its mean. With `scales` too, its scale is its population deviation,
/// or 1 if it is constant.
template <class T>
std::vector<ModelColumn> describe_columns(const Vector<const T>& table, Index first_position, bool centers,
                                          bool scales);

enum class Units { of_system, of_table };

/// Collective. A copy, in the other units.
template <class T>
Vector<T> in_units(Units wanted, const std::vector<ModelColumn>& columns, const LocalMatrix<const T>& from,
                   const Distribution& rows);

/// Collective. Each rank's rows in turn, as a KernelMatrix has them.
template <class T>
Distribution in_rank_order(const Vector<const T>& vector) {
  return Distribution::from_local_size(vector.distribution().communicator(), row_count(vector.local()));
}

template <class T>
struct SameEverywhere {
  T value;

  KOKKOS_INLINE_FUNCTION T operator()(Index /*row*/, Index /*column*/) const { return value; }
};

/// Local. Copies entries into a matrix that may have the other precision.
template <class To, class From>
struct ConvertEntries {
  LocalMatrix<const From> from;
  LocalMatrix<To> to;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const { to(i, j) = static_cast<To>(from(i, j)); }
};

template <class From>
void widen(const LocalMatrix<const From>& from, const LocalMatrix<double>& to) {
  for_each_entry("twill::regression::widen", row_count(from), column_count(from),
                 ConvertEntries<double, From>{from, to});
}

}  // namespace twill::detail::regression
