#pragma once

#include <twill/core/detail/memory.hpp>
#include <twill/core/launch.hpp>
#include <vector>

// Flat arrays in the backend's memory, and scans over them.
namespace twill::detail {

template <class T>
using Array = Kokkos::View<T*, MemorySpace>;

template <class T>
Index length(const Array<T>& array) {
  return static_cast<Index>(array.extent(0));
}

template <class T>
std::vector<std::remove_const_t<T>> downloaded(T* data, Index count) {
  std::vector<std::remove_const_t<T>> values(count);
  copy_bytes(values.data(), Place::host, data, place_of<MemorySpace>, values.size() * sizeof(T));
  return values;
}

template <class T>
std::vector<std::remove_const_t<T>> downloaded(const Array<T>& array) {
  return downloaded(array.data(), length(array));
}

template <class T>
Array<T> array_of(const char* label, const T& only) {
  auto array = allocate<Array<T>>(label, 1);
  copy_bytes(array.data(), place_of<MemorySpace>, &only, Place::host, sizeof(T));
  return array;
}

template <class T>
Array<std::remove_const_t<T>> joined(const char* label, const std::vector<Array<T>>& parts) {
  Index total = 0;
  for (const Array<T>& part : parts) total += length(part);
  auto whole = allocate<Array<std::remove_const_t<T>>>(label, total);
  auto* end = whole.data();
  for (const Array<T>& part : parts) {
    copy_bytes(end, place_of<MemorySpace>, part.data(), place_of<MemorySpace>, part.size() * sizeof(T));
    end += part.size();
  }
  return whole;
}

template <class T>
struct TakeAt {
  const T* values;
  const Index* indices;
  T* chosen;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { chosen[i] = values[indices[i]]; }
};

template <class T>
Array<T> taken(const char* label, const T* values, const Array<const Index>& indices) {
  auto chosen = allocate<Array<T>>(label, length(indices));
  for_each_index(label, length(indices), TakeAt<T>{values, indices.data(), chosen.data()});
  return chosen;
}

template <class SizeOf>
struct RunningSizes {
  SizeOf size_of;
  Index count;
  Index* starts;

  using value_type = Index;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& sum, bool is_final) const {
    if (is_final) starts[i] = sum;
    if (i < count) sum += size_of(i);
  }
};

/// Where each of `count` pieces starts when they lie one after another, and then where the last ends.
struct Starts {
  Array<const Index> of;
  Index total = 0;
};

template <class SizeOf>
Starts starts_of(const char* label, Index count, const SizeOf& size_of) {
  const auto starts = allocate<Array<Index>>(label, count + 1);
  Kokkos::parallel_scan(label, indices_below(count + 1), RunningSizes<SizeOf>{size_of, count, starts.data()});
  return {starts, downloaded(starts.data() + count, 1)[0]};
}

struct ListChosen {
  const Index* starts;
  Index* chosen;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (starts[i + 1] > starts[i]) chosen[starts[i]] = i;
  }
};

/// The indices below `count` at which is_chosen(i) is 1, and not 0.
template <class IsChosen>
Array<const Index> indices_where(const char* label, Index count, const IsChosen& is_chosen) {
  const Starts starts = starts_of(label, count, is_chosen);
  const auto chosen = allocate<Array<Index>>(label, starts.total);
  for_each_index(label, count, ListChosen{starts.of.data(), chosen.data()});
  return chosen;
}

}  // namespace twill::detail
