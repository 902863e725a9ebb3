#pragma once

#include <numeric>
#include <twill/core/detail/memory.hpp>
#include <vector>

// One-dimensional Views in the backend's memory, from and to std::vector.
namespace twill::test {

template <class T>
using List = Kokkos::View<T*, MemorySpace>;

template <class T>
List<T> to_device(const std::vector<T>& values) {
  List<T> list("list", values.size());
  detail::copy_across(list, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return list;
}

template <class T>
std::vector<T> to_vector(const List<T>& list) {
  std::vector<T> values(list.size());
  detail::copy_across(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()), list);
  return values;
}

/// first, first + 1, ...
inline std::vector<int> counting(int first, int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace twill::test
