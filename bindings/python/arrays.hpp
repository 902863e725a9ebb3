#pragma once

#include <nanobind/ndarray.h>

#include <complex>
#include <twill/algorithms/data/operand.hpp>
#include <twill/algorithms/data/vector.hpp>
#include <twill/bindings/python/runtime.hpp>
#include <twill/core/detail/memory.hpp>

// Python's arrays as the library's matrices, and back.
namespace twill::detail::python {

/// Of one or two axes, where one is a column. The Python side has given it a type that Twill has, and whole strides.
using Input = nb::ndarray<nb::ro>;

/// The same type as DLPack names it.
template <class T>
using StandardScalar = std::conditional_t<is_complex<T>, std::complex<Real<T>>, T>;

/// Returns work(zero), with a zero of the array's type.
template <class Work>
auto with_real(const Input& array, const Work& work) {
  return array.dtype() == nb::dtype<float>() ? work(0.0F) : work(0.0);
}

template <class Work>
auto with_scalar(const Input& array, const Work& work) {
  if (array.dtype() == nb::dtype<std::complex<float>>()) return work(Kokkos::complex<float>());
  if (array.dtype() == nb::dtype<std::complex<double>>()) return work(Kokkos::complex<double>());
  return with_real(array, work);
}

Place place_of_array(const Input& array);

// The rest, up to Output::to_python, is for a visit.

template <class T>
struct Borrowed {
  LocalMatrix<const T> stored;
  bool is_transposed;
};

/// The array itself or its transpose, if kernels can work on that, and otherwise a copy. With `in_columns` it is never
/// the transpose.
template <class T>
Borrowed<T> borrowed(const Input& array, bool in_columns = false);

template <class T>
LocalMatrix<const T> columns_of(const Input& array) {
  return borrowed<T>(array, true).stored;
}

/// Collective. The ranks' rows, in rank order.
template <class T>
Vector<const T> rows_of(const Input& array, const Communicator& ranks) {
  const LocalMatrix<const T> own = columns_of<T>(array);
  return Vector<const T>::wrap(Distribution::from_local_size(ranks, row_count(own)), own);
}

/// How a distributed matrix is dealt.
using Shape = Held<MatrixShape>;

/// With a shape, the array is this rank's part. Without one it is a whole matrix of this process alone.
template <class T>
Operand<T> operand_of(const Input& array, const Shape* shape);

/// A result, which Python will own.
class Output {
 public:
  /// It shares the entries, unless they must leave a device.
  template <class T>
  Output(const LocalMatrix<T>& entries, Place place);

  template <class T>
  Output(const Matrix<T>& matrix, Place place, bool is_distributed) : Output(matrix.local(), place) {
    if (is_distributed) shape_.emplace(MatrixShape{matrix.grid(), matrix.row_map(), matrix.column_map()});
  }

  /// Of numbers on the host.
  template <class T>
  explicit Output(const std::vector<T>& list) : Output(std::make_shared<std::vector<T>>(list)) {}

  Output transposed() const;

  /// With the GIL. A NumPy array or, on a device, an object for from_dlpack. A distributed matrix is a pair of that and
  /// its Shape.
  nb::object to_python() const;

 private:
  template <class T>
  explicit Output(const std::shared_ptr<std::vector<T>>& list)
      : owner_(list), data_(list->data()), type_(nb::dtype<T>()), axes_(1), extents_{list->size()}, strides_{1} {}

  std::shared_ptr<void> owner_;
  void* data_;
  nb::dlpack::dtype type_;
  std::size_t axes_ = 2;
  std::size_t extents_[2];
  std::int64_t strides_[2];
  /// None for the host.
  std::optional<int> device_;
  std::optional<Shape> shape_;
};

/// The value that has this name, among the first `count` of an enumeration.
template <class Choice>
Choice choice_of(const char* what, const std::string& word, int count) {
  std::string names;
  for (int value = 0; value < count; ++value) {
    if (word == name(static_cast<Choice>(value))) return static_cast<Choice>(value);
    names += std::string(value == 0 ? "'" : ", '") + name(static_cast<Choice>(value)) + '\'';
  }
  throw Error(std::string(what) + " must be one of " + names + ", and is '" + word + '\'');
}

}  // namespace twill::detail::python
