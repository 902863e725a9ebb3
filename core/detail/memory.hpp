#pragma once

#include <cstddef>
#include <string>
#include <twill/core/detail/free_memory.hpp>
#include <twill/core/launch.hpp>
#include <vector>

// Allocation, and the one way between host and device memory.
namespace twill::detail {

enum class Place { host, device };

template <class Space>
inline constexpr Place place_of = is_device_space<Space> ? Place::device : Place::host;

/// Returns once the bytes have arrived, unless both places are the device.
void copy_bytes(void* to, Place to_place, const void* from, Place from_place, std::size_t bytes);

/// The same in order with the kernels, without waiting. The host's side is pinned, and the host leaves it alone until
/// it next waits for the device.
void begin_copy(void* to, Place to_place, const void* from, Place from_place, std::size_t bytes);

/// For host memory that has not been touched yet.
void advise_huge_pages(void* data, std::size_t bytes);

/// Asks for huge pages on a CPU. Under gpu-shape it fills the memory with NaN.
void prepare_new_memory(void* data, std::size_t bytes);

/// The system clears a page of host memory at its first use. This lets all threads share that work.
void touch_pages(void* data, std::size_t bytes);

/// Throws an Error if the backend's memory is the host's, and has no room for so much more.
void require_room_for_array(const char* label, double bytes);

/// Bytes of the backend's memory that the processes which share it could still fill together.
double available_device_bytes();

/// A new View of the backend's memory, whose entries are unspecified.
template <class View, class... Extents>
View allocate(const char* label, Extents... extents) {
  require_room_for_array(label, (static_cast<double>(extents) * ... * sizeof(typename View::value_type)));
  View view(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), extents...);
  prepare_new_memory(view.data(), view.span() * sizeof(typename View::value_type));
  return view;
}

[[noreturn]] void refuse_copy(const char* reason);

/// Copies between host and device. Like CUDA, it takes only contiguous Views of one layout.
template <class To, class From>
void copy_across(const To& to, const From& from) {
  static_assert(std::is_same_v<typename To::value_type, typename From::non_const_value_type>,
                "copy_across needs Views of one value type");
  static_assert(
      static_cast<int>(To::rank) == 1 || std::is_same_v<typename To::array_layout, typename From::array_layout>,
      "a copy between host and device cannot change the layout");
  if (to.size() != from.size() || to.extent(0) != from.extent(0)) refuse_copy("the extents differ");
  if (to.size() == 0) return;
  // LayoutLeft's span() counts padding after the last column in some versions of Kokkos, and not in others.
  const auto has_gaps = [](const auto& view) {
    std::size_t reach = 1;
    for (int axis = 0; axis < static_cast<int>(To::rank); ++axis) reach += (view.extent(axis) - 1) * view.stride(axis);
    return reach != view.size();
  };
  if (has_gaps(to) || has_gaps(from)) refuse_copy("a View is strided");
  copy_bytes(to.data(), place_of<typename To::memory_space>, from.data(), place_of<typename From::memory_space>,
             to.size() * sizeof(typename To::value_type));
}

/// A new View of the backend's memory that holds a copy of the values.
template <class T>
Kokkos::View<const T*, MemorySpace> uploaded(const char* label, const std::vector<T>& values) {
  const auto view = allocate<Kokkos::View<T*, MemorySpace>>(label, values.size());
  copy_bytes(view.data(), place_of<MemorySpace>, values.data(), Place::host, values.size() * sizeof(T));
  return view;
}

}  // namespace twill::detail
