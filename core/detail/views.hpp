#pragma once

#include <twill/core/types.hpp>

// Windows on column-major Views.
namespace twill::detail {

template <class View>
Index row_count(const View& view) {
  return static_cast<Index>(view.extent(0));
}

template <class View>
Index column_count(const View& view) {
  return static_cast<Index>(view.extent(1));
}

template <class View>
Index leading_dimension(const View& view) {
  return static_cast<Index>(view.stride(1));
}

template <class View>
View part(const View& view, Index first_row, Index first_column, Index rows, Index columns) {
  // Kokkos's versions disagree on where an empty subview may start.
  if (rows == 0 || columns == 0) return View(typename View::pointer_type{}, rows, columns);
  return Kokkos::subview(view, Kokkos::make_pair(first_row, first_row + rows),
                         Kokkos::make_pair(first_column, first_column + columns));
}

template <class View>
View row_range(const View& view, Index first, Index count) {
  return part(view, first, 0, count, column_count(view));
}

template <class View>
View column_range(const View& view, Index first, Index count) {
  return part(view, 0, first, row_count(view), count);
}

template <class View>
bool is_contiguous(const View& view) {
  return view.size() == 0 || column_count(view) == 1 || leading_dimension(view) == row_count(view);
}

/// Whether two Views of one type share an entry. It errs towards true only if their leading dimensions differ.
template <class A, class B>
bool overlap(const A& a, const B& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  const auto start = [](const auto& view) {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(view.data()) / sizeof(*view.data()));
  };
  const auto end = [&](const auto& view) {
    return start(view) + (column_count(view) - 1) * leading_dimension(view) + row_count(view);
  };
  if (end(a) <= start(b) || end(b) <= start(a)) return false;
  const Index stride = leading_dimension(a);
  if (stride != leading_dimension(b)) return true;
  const Index row_of_b = ((start(b) - start(a)) % stride + stride) % stride;
  return row_of_b < row_count(a) || row_of_b + row_count(b) > stride;
}

}  // namespace twill::detail
