#include <algorithm>
#include <cstring>
#include <twill/bindings/detail/staging.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail::bindings {

template <class T>
StagedArray<T>::StagedArray(const CallerArray& array, Access access, const WorkspacePair& workspace)
    : array_(array), host_pool_(&workspace.host), view_(static_cast<T*>(nullptr), array.rows, array.columns) {
  if (array.rows == 0 || array.columns == 0) return;
  T* const entries = static_cast<T*>(const_cast<void*>(array.data));
  original_ = row_range(LocalMatrix<T>(entries, array.leading_dimension, array.columns), 0, array.rows);
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(array.data) % least_alignment<T> == 0;
  if (gpu_shaped && array.place == Place::device && !is_aligned) {
    throw Error(text("the address of an array on the device must be a multiple of ", least_alignment<T>));
  }
  if (is_aligned && (!gpu_shaped || array.place == Place::device)) {
    view_ = original_;
    return;
  }
  const BorrowedMatrix<T> room = workspace.device.take<T>(array.rows, array.columns);
  copy_ = room.lease;
  view_ = room.view;
  if (access != Access::write) copy(array.columns, false);
}

template <class T>
void StagedArray<T>::write_back(Index columns) const {
  if (copy_) copy(columns, true);
  finish_kernels();
}

template <class T>
void StagedArray<T>::copy(Index columns, bool to_caller) const {
  const auto across = [&](void* host, Index first, Index count) {
    T* const staged = view_.data() + first * array_.rows;
    const std::size_t bytes = count * array_.rows * sizeof(T);
    if (to_caller) return copy_bytes(host, Place::host, staged, place_of<MemorySpace>, bytes);
    copy_bytes(staged, place_of<MemorySpace>, host, Place::host, bytes);
  };
  char* const callers = static_cast<char*>(const_cast<void*>(array_.data));
  if (array_.leading_dimension == array_.rows) return across(callers, 0, columns);

  // Columns with gaps are packed, a megabyte or so at a time, since each copy to a device is a wait.
  const std::size_t column_bytes = array_.rows * sizeof(T);
  const Index most = std::min(columns, divide_up(lowered_for_tests(1 << 20, 4096), static_cast<Index>(column_bytes)));
  const Lease buffer = host_pool_->take_bytes(most * column_bytes);
  for (Index first = 0; first < columns; first += most) {
    const Index count = std::min(most, columns - first);
    if (to_caller) across(buffer.get(), first, count);
    for (Index j = 0; j < count; ++j) {
      char* const packed = static_cast<char*>(buffer.get()) + j * column_bytes;
      char* const column = callers + (first + j) * array_.leading_dimension * sizeof(T);
      std::memcpy(to_caller ? column : packed, to_caller ? packed : column, column_bytes);
    }
    if (!to_caller) across(buffer.get(), first, count);
  }
}

#define TWILL_INSTANTIATE(T) template class StagedArray<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::bindings
