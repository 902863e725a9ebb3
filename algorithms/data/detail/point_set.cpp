#include <numeric>
#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <twill/core/random.hpp>

namespace twill::detail {
namespace {

template <class T>
struct FirstNotFiniteInRows {
  LocalMatrix<const T> rows;
  Index columns;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& first) const {
    for (Index j = 0; j < columns; ++j) {
      if (rows(i, j) * 0 != 0) first = smaller(first, i * columns + j);
    }
  }
};

template <class T>
struct WidenInterval {
  const T* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Kokkos::MinMaxScalar<double>& interval) const {
    if (values[i] < interval.min_val) interval.min_val = values[i];
    if (values[i] > interval.max_val) interval.max_val = values[i];
  }
};

}  // namespace

template <class T>
PointSet<T>::PointSet(Index count, Index axes) {
  // An odd multiple, so that the axes of a point fall into different sets of a cache.
  const Index stride = divide_up(count, 32) * 32 + 16;
  memory_ = Array<T>("twill::data::points", stride * axes + point_padding);
  points_ = {memory_.data(), count, stride, static_cast<int>(axes)};
}

template <class T>
LocalMatrix<T> PointSet<T>::matrix() const {
  return row_range(LocalMatrix<T>(memory_.data(), points_.stride, points_.axes), 0, points_.count);
}

template <class T>
void require_finite(const char* call, const char* what, const Communicator& communicator,
                    const LocalMatrix<const T>& rows) {
  const Index columns = column_count(rows);
  Index first = 0;
  Kokkos::parallel_reduce("twill::data::check", indices_below(row_count(rows)), FirstNotFiniteInRows<T>{rows, columns},
                          Kokkos::Min<Index>(first));
  const std::vector<Index> counts = all_gather_value(communicator, row_count(rows));
  on_every_rank(communicator, [&] {
    if (first >= static_cast<Index>(rows.size())) return;
    const Index row = std::accumulate(counts.begin(), counts.begin() + communicator.rank(), first / columns);
    throw Error(text(call, ": ", what, " must be finite, and entry (", row, ", ", first % columns, ") is not"));
  });
}

template <class T>
PointSet<T> picked(const Points<T>& points, const Index* indices, Index count) {
  PointSet<T> chosen(count, points.axes);
  copy_block(whole(chosen.matrix()), Submatrix<const T>{LocalMatrix<const T>(points.data, points.stride, points.axes),
                                                        {count, 0, indices},
                                                        range(0, points.axes)});
  return chosen;
}

std::vector<Index> spread_sample(Index size, Index count) {
  std::vector<Index> indices(std::min(size, count));
  count = static_cast<Index>(indices.size());
  for (Index i = 0; i < count; ++i) {
    const Index first = i * size / count;
    const Index end = (i + 1) * size / count;
    indices[i] =
        first + static_cast<Index>(static_cast<double>(end - first) * (1.0 + RandomEntries<float>(2)(i, 0)) / 2);
  }
  return indices;
}

template <class T>
Interval interval_of(const T* values, Index count) {
  Kokkos::MinMaxScalar<double> found{};
  Kokkos::parallel_reduce("twill::data::interval", indices_below(count), WidenInterval<T>{values},
                          Kokkos::MinMax<double>(found));
  return {found.min_val, found.max_val};
}

#define TWILL_INSTANTIATE(T)                                                                                \
  template class PointSet<T>;                                                                               \
  template void require_finite(const char*, const char*, const Communicator&, const LocalMatrix<const T>&); \
  template PointSet<T> picked(const Points<T>&, const Index*, Index);                                       \
  template Interval interval_of(const T*, Index);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
