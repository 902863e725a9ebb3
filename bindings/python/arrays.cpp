#include <twill/bindings/python/arrays.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::python {
namespace {

constexpr const char* python_label = "twill::python::array";

/// DLPack's number for the backend's memory.
constexpr int backend_device = vendor::device_api == DeviceApi::cuda         ? nb::device::cuda::value
                               : vendor::device_api == DeviceApi::rocm       ? nb::device::rocm::value
                               : vendor::device_api == DeviceApi::level_zero ? nb::device::oneapi::value
                                                                             : nb::device::cpu::value;

template <class T>
struct GatherStrided {
  const T* first;
  Index row_step;
  Index column_step;
  LocalMatrix<T> to;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    to(i, j) = read_at(first + i * row_step + j * column_step);
  }
};

void check_device(const Input& array) {
  const bool is_managed =
      backend_device == nb::device::cuda::value && array.device_type() == nb::device::cuda_managed::value;
  if (array.device_type() != backend_device && !is_managed) {
    throw Error(text("an array lies on a device of DLPack's type ", array.device_type(),
                     ", which this build of pytwill cannot use; copy it to the host"));
  }
  if (array.device_id() != vendor::current_device() && !is_managed)
    throw Error(text("an array lies on device ", array.device_id(), ", and pytwill uses ", vendor::current_device()));
}

}  // namespace

Place place_of_array(const Input& array) {
  return array.device_type() == nb::device::cpu::value ? Place::host : Place::device;
}

template <class T>
Borrowed<T> borrowed(const Input& array, bool in_columns) {
  if (array.dtype() != nb::dtype<StandardScalar<T>>() || array.ndim() < 1 || array.ndim() > 2)
    throw Error("an array must have one or two axes, and the same type as the others");
  const Place place = place_of_array(array);
  if (place == Place::device) check_device(array);
  const auto rows = static_cast<Index>(array.shape(0));
  const Index columns = array.ndim() == 2 ? static_cast<Index>(array.shape(1)) : 1;
  if (rows == 0 || columns == 0) return {LocalMatrix<const T>(static_cast<const T*>(nullptr), rows, columns), false};
  // The stride of an axis with one entry may be anything.
  const Index row_step = rows > 1 ? array.stride(0) : 1;
  const Index column_step = columns > 1 ? array.stride(1) : rows;
  const T* first = static_cast<const T*>(array.data());

  const bool is_in_reach = !gpu_shaped || place == Place::device;
  if (is_in_reach && reinterpret_cast<std::uintptr_t>(first) % least_alignment<T> == 0) {
    if (row_step == 1 && column_step >= rows)
      return {row_range(LocalMatrix<const T>(first, column_step, columns), 0, rows), false};
    if (column_step == 1 && row_step >= columns && !in_columns)
      return {row_range(LocalMatrix<const T>(first, row_step, rows), 0, columns), true};
  }
  Array<T> span;
  if (!is_in_reach || reinterpret_cast<std::uintptr_t>(first) % least_alignment<T> != 0) {
    const Index lowest = smaller(0, (rows - 1) * row_step) + smaller(0, (columns - 1) * column_step);
    span =
        allocate<Array<T>>(python_label, (rows - 1) * std::abs(row_step) + (columns - 1) * std::abs(column_step) + 1);
    copy_bytes(span.data(), place_of<MemorySpace>, first + lowest, place, span.size() * sizeof(T));
    first = span.data() - lowest;
  }
  const auto copy = allocate<LocalMatrix<T>>(python_label, rows, columns);
  if (column_step == 1 && row_step >= columns) {
    local_copy<T>(row_range(LocalMatrix<const T>(first, row_step, rows), 0, columns), op_transpose, copy);
  } else {
    for_each_entry(python_label, rows, columns, GatherStrided<T>{first, row_step, column_step, copy});
  }
  return {copy, false};
}

template <class T>
Operand<T> operand_of(const Input& array, const Shape* shape) {
  const auto [stored, is_transposed] = borrowed<T>(array, shape != nullptr);
  if (shape == nullptr) {
    const MatrixShape whole = new_shape(grid_of(nullptr), row_count(stored), column_count(stored), {});
    return {MatrixAccess::wrap(whole, stored), is_transposed};
  }
  const MatrixShape& dealt = **shape;
  const MatrixLayout layout{dealt.rows.block, dealt.columns.block};
  return Matrix<const T>::wrap(dealt.grid, dealt.rows.size, dealt.columns.size, layout, stored);
}

template <class T>
Output::Output(const LocalMatrix<T>& entries, Place place)
    : owner_(std::make_shared<LocalMatrix<T>>(entries)),
      data_(entries.data()),
      type_(nb::dtype<StandardScalar<T>>()),
      extents_{entries.extent(0), entries.extent(1)},
      strides_{1, larger(1, leading_dimension(entries))} {
  if (place == Place::device) device_ = vendor::current_device();
  if (!gpu_shaped || place == Place::device || entries.size() == 0) return;
  const auto copy = std::make_shared<std::vector<T>>(
      downloaded(entries.data(), (column_count(entries) - 1) * leading_dimension(entries) + row_count(entries)));
  owner_ = copy;
  data_ = copy->data();
}

Output Output::transposed() const {
  Output result = *this;
  std::swap(result.extents_[0], result.extents_[1]);
  std::swap(result.strides_[0], result.strides_[1]);
  return result;
}

nb::object Output::to_python() const {
  const nb::capsule owner(new std::shared_ptr<void>(owner_),
                          [](void* kept) noexcept { delete static_cast<std::shared_ptr<void>*>(kept); });
  nb::object array;
  if (device_) {
    array = nb::ndarray<nb::array_api>(data_, axes_, extents_, owner, strides_, type_, backend_device, *device_).cast();
  } else {
    array = nb::ndarray<nb::numpy>(data_, axes_, extents_, owner, strides_, type_).cast();
  }
  if (!shape_) return array;
  return nb::make_tuple(array, *shape_);
}

#define TWILL_INSTANTIATE(T)                                     \
  template Borrowed<T> borrowed<T>(const Input&, bool);          \
  template Operand<T> operand_of<T>(const Input&, const Shape*); \
  template Output::Output(const LocalMatrix<T>&, Place);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::python
