#pragma once

#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/data/matrix.hpp>

// Dense matrices whose rows and columns belong to points.
namespace twill::detail {

/// Local. Of all the points, those that one process owns along an axis of a matrix.
template <class T>
PointSet<T> points_along(const Points<T>& all, const BlockCyclic& axis, int process) {
  std::vector<Index> indices(axis.local_size(process));
  for (Index i = 0; i < axis.local_size(process); ++i) indices[i] = axis.to_global(i, process);
  return picked(all, uploaded("twill::data::points_along", indices).data(), axis.local_size(process));
}

/// Collective. The log of the determinant of L·Lᵀ, from the diagonal of L.
template <class T>
double log_determinant_of_square(const Matrix<T>& factor);

/// Local. Each entry of the diagonal becomes (entry + shift)·growth.
template <class T>
void raise_diagonal(const Matrix<T>& a, double shift, double growth = 1);

}  // namespace twill::detail
