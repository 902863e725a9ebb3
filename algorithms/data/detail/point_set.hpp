#pragma once

#include <twill/algorithms/data/detail/points.hpp>
#include <twill/comm/communicator.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/views.hpp>

namespace twill::detail {

/// Loops over packs may read so many finite numbers beyond the last point.
inline constexpr Index point_padding = 64;

/// Points that this rank keeps. It is a handle.
template <class T>
class PointSet {
 public:
  PointSet() = default;

  /// All at the origin.
  PointSet(Index count, Index axes);

  Index count() const { return points_.count; }
  const Points<T>& all() const { return points_; }

  /// A row for each point.
  LocalMatrix<T> matrix() const;

  /// The coordinates along one axis.
  T* axis(int which) const { return memory_.data() + which * points_.stride; }

 private:
  Array<T> memory_;
  Points<T> points_;
};

/// A row for each point.
template <class T>
LocalMatrix<const T> as_matrix(const Points<T>& points) {
  return row_range(LocalMatrix<const T>(points.data, points.stride, points.axes), 0, points.count);
}

/// They arrive from point `first` on.
template <class T>
void copy_points(const Points<T>& from, const PointSet<T>& to, Index first) {
  for (int axis = 0; axis < from.axes; ++axis) {
    copy_bytes(to.axis(axis) + first, place_of<MemorySpace>, from.data + axis * from.stride, place_of<MemorySpace>,
               from.count * sizeof(T));
  }
}

/// The points at `count` indices in the backend's memory.
template <class T>
PointSet<T> picked(const Points<T>& points, const Index* indices, Index count);

/// Collective. Throws an Error on every rank, which names the first entry that is not finite.
template <class T>
void require_finite(const char* call, const char* what, const Communicator& communicator,
                    const LocalMatrix<const T>& rows);

/// One index at random from each of `count` equal stretches below `size`, or all if there are no more.
std::vector<Index> spread_sample(Index size, Index count);

struct Interval {
  double least;
  double most;
};

/// Of `count` numbers in the backend's memory. Without any, least is above most.
template <class T>
Interval interval_of(const T* values, Index count);

/// The same for each axis.
template <class T>
std::vector<Interval> extents_of(const Points<T>& points) {
  std::vector<Interval> extents(points.axes);
  for (int axis = 0; axis < points.axes; ++axis)
    extents[axis] = interval_of(points.data + axis * points.stride, points.count);
  return extents;
}

inline Interval hull_of(const Interval& a, const Interval& b) {
  return {std::min(a.least, b.least), std::max(a.most, b.most)};
}

}  // namespace twill::detail
