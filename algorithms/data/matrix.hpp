#pragma once

#include <twill/algorithms/data/detail/matrix_shape.hpp>
#include <twill/algorithms/data/layout.hpp>
#include <twill/comm/grid.hpp>
#include <twill/core/block_cyclic.hpp>
#include <twill/core/detail/unaligned.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/launch.hpp>
#include <twill/core/types.hpp>

namespace twill {

namespace detail {

struct MatrixAccess;

template <class T, class Entry>
struct FillEntry {
  LocalMatrix<T> local;
  BlockCyclic rows;
  BlockCyclic columns;
  int row_index;
  int column_index;
  Entry entry;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    write_at(address_of(local, i, j),
             static_cast<T>(entry(rows.to_global(i, row_index), columns.to_global(j, column_index))));
  }
};

}  // namespace detail

/// A dense matrix, dealt block-cyclically over a grid as in ScaLAPACK. It is a handle, as a View is: copies and windows
/// share the entries, and `Matrix<const T>` can only read them. A rank may own nothing.
template <class T>
class Matrix {
  static_assert(is_scalar<T>, "a Matrix holds float, double, or Kokkos::complex of either");

 public:
  using value_type = T;

  /// Collective. A matrix of zeros.
  Matrix(const Grid& grid, Index rows, Index columns, const MatrixLayout& layout = {})
      : shape_(detail::new_shape(grid, rows, columns, layout)), local_(detail::allocate_zeros<Value>(shape_)) {}

  /// Collective. Uses this rank's column-major array, in the backend's memory, without a copy. The layout must give
  /// both block sizes, and the caller keeps the memory alive.
  static Matrix wrap(const Grid& grid, Index rows, Index columns, const MatrixLayout& layout, T* data,
                     Index leading_dimension) {
    const detail::MatrixShape shape = detail::wrapped_shape(
        grid, rows, columns, layout, {data, leading_dimension, detail::unknown_extent, detail::least_alignment<T>});
    return Matrix(shape, LocalMatrix<T>(data, leading_dimension, shape.local_columns()));
  }

  /// Collective. The same for std::complex. A device needs it aligned as Kokkos::complex is.
  template <class U, std::enable_if_t<detail::is_standard_form_of<T, U>, int> = 0>
  static Matrix wrap(const Grid& grid, Index rows, Index columns, const MatrixLayout& layout, U* data,
                     Index leading_dimension) {
    return wrap(grid, rows, columns, layout, reinterpret_cast<T*>(data), leading_dimension);
  }

  /// Collective. The same for a View, which may be larger than this rank's part, and which the matrix keeps alive.
  static Matrix wrap(const Grid& grid, Index rows, Index columns, const MatrixLayout& layout,
                     const LocalMatrix<T>& local) {
    return Matrix(detail::wrapped_shape(grid, rows, columns, layout,
                                        {local.data(), detail::row_count(local), detail::column_count(local),
                                         detail::least_alignment<T>}),
                  local);
  }

  template <class U, std::enable_if_t<std::is_same_v<T, const U> && !std::is_const_v<U>, int> = 0>
  Matrix(const Matrix<U>& other) : shape_(other.shape_), local_(other.local_) {}

  const Grid& grid() const { return shape_.grid; }
  Index rows() const { return shape_.rows.size; }
  Index columns() const { return shape_.columns.size; }

  /// How rows are dealt to the grid's rows, and columns to its columns.
  const BlockCyclic& row_map() const { return shape_.rows; }
  const BlockCyclic& column_map() const { return shape_.columns; }

  /// This rank's entries.
  const LocalMatrix<T>& local() const { return local_; }

  /// Local. The `rows` x `columns` entries from (first_row, first_column) on, as a matrix that shares them.
  Matrix window(Index first_row, Index first_column, Index rows, Index columns) const {
    const detail::MatrixShape shape = detail::window_shape(shape_, first_row, first_column, rows, columns);
    return Matrix(shape, detail::part(local_, row_map().count_below(first_row, grid().row_index()),
                                      column_map().count_below(first_column, grid().column_index()), shape.local_rows(),
                                      shape.local_columns()));
  }

  /// Collective. A copy of the entries, in the same layout.
  Matrix<std::remove_const_t<T>> clone() const { return {shape_, detail::allocate_copy<Value>(shape_, local_)}; }

  /// Local. Sets each entry to entry(row, column), which runs on the device and gets global indices from 0.
  template <class Entry>
  void fill(const Entry& entry) const {
    static_assert(!std::is_const_v<T>, "a Matrix<const T> cannot be filled");
    for_each_entry(
        "twill::data::fill", shape_.local_rows(), shape_.local_columns(),
        detail::FillEntry<T, Entry>{local_, row_map(), column_map(), grid().row_index(), grid().column_index(), entry});
  }

 private:
  template <class>
  friend class Matrix;
  friend struct detail::MatrixAccess;
  using Value = std::remove_const_t<T>;

  Matrix(const detail::MatrixShape& shape, const LocalMatrix<T>& storage)
      : shape_(shape), local_(detail::part(storage, 0, 0, shape.local_rows(), shape.local_columns())) {}

  detail::MatrixShape shape_;
  LocalMatrix<T> local_;
};

struct detail::MatrixAccess {
  /// Local, and unchecked.
  template <class T>
  static Matrix<T> wrap(const MatrixShape& shape, const LocalMatrix<T>& local) {
    return Matrix<T>(shape, local);
  }
};

}  // namespace twill
