#include <algorithm>
#include <twill/algorithms/data/detail/curve.hpp>
#include <twill/algorithms/data/detail/gaps.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/comm/gather.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail {
namespace {

constexpr int code_bits = 63;

/// Coordinates are halved first, so that no difference overflows.
struct AxisMap {
  double half_least;
  double to_unit;

  KOKKOS_FORCEINLINE_FUNCTION double from_corner(double coordinate) const { return coordinate / 2 - half_least; }
};

struct CodeBit {
  int axis;
  /// Which bit of that axis's fraction, from the highest.
  int depth;
};

template <class T>
struct MakeCodes {
  Points<T> points;
  const AxisMap* axes;
  const CodeBit* bits;
  Keyed* codes;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    std::uint64_t code = 0;
    for (int bit = 0; bit < code_bits; ++bit) {
      const int axis = bits[bit].axis;
      const double unit = axes[axis].from_corner(points(i, axis)) * axes[axis].to_unit;
      const auto fraction = static_cast<std::uint64_t>(static_cast<Index>(unit * 0x1p63));
      code = 2 * code + (fraction >> static_cast<unsigned>(62 - bits[bit].depth) & 1U);
    }
    codes[i] = {code, i};
  }
};

template <class T>
struct SortPoints {
  Points<T> given;
  const Keyed* order;
  LocalMatrix<T> sorted;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index axis) const {
    sorted(i, axis) = given(order[i].index, static_cast<int>(axis));
  }
};

template <class T>
struct Reorder {
  const Keyed* order;
  T* sorted;
  T* unsorted;
  bool sorts;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (sorts) {
      sorted[i] = unsorted[order[i].index];
    } else {
      unsorted[order[i].index] = sorted[i];
    }
  }
};

}  // namespace

template <class T>
Curve<T> along_curve(const PointSet<T>& points, const std::vector<double>& length_scales) {
  const Region region("twill::data::curve");
  const Points<T>& given = points.all();
  std::vector<Interval> extents = extents_of(given);
  const PointSet<T> closed = with_gaps_closed(points, length_scales, extents);
  if (closed.all().data != given.data) extents = extents_of(closed.all());
  std::vector<AxisMap> axes;
  std::vector<double> sides;
  for (int axis = 0; axis < given.axes; ++axis) {
    const Interval& interval = extents[axis];
    const double half_width = interval.most / 2 - interval.least / 2;
    const bool has_width = half_width >= std::numeric_limits<double>::min();
    // The sides must stay finite.
    const double to_lengths = has_width ? std::min({2 / length_scales[axis], 1e15 / half_width, 1e300}) : 0;
    axes.push_back({interval.least / 2, has_width ? (1 - 0x1p-40) / half_width : 0});
    sides.push_back(has_width ? half_width * to_lengths : 0);
  }
  std::vector<CodeBit> bits(code_bits);
  std::vector<int> depths(given.axes);
  for (CodeBit& bit : bits) {
    const auto axis = std::max_element(sides.begin(), sides.end()) - sides.begin();
    bit = {static_cast<int>(axis), depths[axis]++};
    sides[axis] /= 2;
  }

  const auto axis_maps = uploaded("twill::data::axes", axes);
  const auto plan = uploaded("twill::data::code_bits", bits);
  const auto codes = allocate<Array<Keyed>>("twill::data::codes", given.count);
  for_each_index("twill::data::codes", given.count,
                 MakeCodes<T>{closed.all(), axis_maps.data(), plan.data(), codes.data()});
  Curve<T> curve{sorted_by_key(codes), {given.count, given.axes}};
  for_each_entry("twill::data::sort_points", given.count, given.axes,
                 SortPoints<T>{given, curve.order.data(), curve.points.matrix()});
  return curve;
}

template <class T>
CurveVector<T>::CurveVector(const Communicator& communicator, const Curve<T>& curve)
    : communicator_(communicator),
      rows_(communicator, length(curve.order)),
      order_(curve.order),
      unsorted_(allocate<LocalMatrix<T>>("twill::data::whole_vector", length(order_), 1)),
      sorted_("twill::data::whole_vector", length(order_) + point_padding) {}

template <class T>
void CurveVector<T>::gather(const LocalMatrix<const T>& x, Index column) const {
  std::vector<Index> counts(communicator_.size());
  for (int rank = 0; rank < communicator_.size(); ++rank) counts[rank] = rows_.count(rank);
  begin_gather(communicator_, buffer_of(column_range(x, column, 1)), buffer_of(unsorted_), counts, every_rank).finish();
  for_each_index("twill::data::reorder", length(order_), Reorder<T>{order_.data(), data(), unsorted_.data(), true});
}

template <class T>
void CurveVector<T>::sum_into(const LocalMatrix<T>& y, Index column) const {
  for_each_index("twill::data::reorder", length(order_), Reorder<T>{order_.data(), data(), unsorted_.data(), false});
  sum_over_ranks(communicator_, unsorted_.data(), length(order_));
  copy_block(whole(column_range(y, column, 1)), whole<const T>(row_range(unsorted_, rows_.first(), rows_.count())));
}

#define TWILL_INSTANTIATE(T)     \
  template class CurveVector<T>; \
  template Curve<T> along_curve(const PointSet<T>&, const std::vector<double>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
