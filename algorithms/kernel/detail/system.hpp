#pragma once

#include <functional>
#include <twill/algorithms/data/detail/stretch.hpp>
#include <twill/algorithms/data/operator.hpp>
#include <twill/algorithms/kernel/detail/entries.hpp>

namespace twill::detail::kernel {

/// k(targets, sources) + ridge·I.
template <class T>
struct KernelSystem {
  Communicator communicator;
  KernelEntries<T> entries;
  SpreadPoints<T> sources;
  /// The sources again, if it is symmetric.
  SpreadPoints<T> targets;
  bool is_symmetric;
  double ridge;

  Index size() const { return sources.count(); }
  int axes() const { return sources.axes(); }
  EvenRows rows() const { return {communicator, targets.count()}; }
  EvenRows columns() const { return {communicator, sources.count()}; }
};

/// Collective. y ← A·x, on ranges of rows that its maker names. y is not read.
template <class T>
using RowMap = std::function<void(const LocalMatrix<const T>& x, const LocalMatrix<T>& y)>;

/// One on EvenRows.
template <class T>
using EvenMap = RowMap<T>;

/// A map whose copies share one Object.
template <class T, class Object, class... Arguments>
RowMap<T> shared_map(Arguments&&... arguments) {
  return [object = std::make_shared<Object>(std::forward<Arguments>(arguments)...)](
             const LocalMatrix<const T>& x, const LocalMatrix<T>& y) { (*object)(x, y); };
}

// These are local.

/// map + shift·I, for vectors on any ranges of rows.
template <class T>
Operator<T> operator_of(EvenMap<T> map, double shift, const Distribution& domain, const Distribution& range);

/// The same for a map on just those ranges.
template <class T>
Operator<T> operator_in_place(RowMap<T> map, double shift, const Distribution& domain, const Distribution& range);

/// From a map on the rows of two stretches, the one on their points' rows as they were given.
template <class T>
RowMap<T> in_given_order(RowMap<T> map, const Stretch<T>& sources, const Stretch<T>& targets);

/// A matrix in a buffer that is kept between calls. Its entries are unspecified.
template <class T>
LocalMatrix<T> matrix_in(GrowingBuffer<T>& buffer, Index rows, Index columns) {
  return LocalMatrix<T>(buffer.at_least("twill::kernel::buffer", rows * columns), rows, columns);
}

}  // namespace twill::detail::kernel
