#include <algorithm>
#include <numeric>
#include <twill/algorithms/data/detail/dyadic_grid.hpp>
#include <twill/algorithms/data/detail/stretch.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/merge_sort.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/views.hpp>

namespace twill::detail {
namespace {

constexpr const char* stretch_label = "twill::data::stretch";
constexpr int key_bits = 63;

struct KeyBit {
  int axis;
  /// The digit's worth is 2^place; sign_level for the sign.
  int place;
};

template <class T>
struct MakeKeys {
  Points<T> points;
  const KeyBit* bits;
  Keyed* keys;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    std::uint64_t key = 0;
    for (int bit = 0; bit < key_bits; ++bit) {
      const double x = points(i, bits[bit].axis);
      const bool digit = bits[bit].place == sign_level ? x >= 0 : BinaryDigits(x).at(bits[bit].place) != (x < 0);
      key = 2 * key + static_cast<std::uint64_t>(digit);
    }
    keys[i] = {key, i};
  }
};

/// The keys decide nearly always, but beside a far outlier they tell no other points apart.
template <class T>
struct IsEarlierOnCurve {
  Points<T> points;
  const int* shifts;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Keyed& a, const Keyed& b) const {
    if (a.key != b.key) return a.key < b.key;
    return meeting_of(points.point(a.index), points.point(b.index), shifts).is_before;
  }
};

/// How many of this rank's points come before the start of each rank's stretch. Equal points go by their index.
template <class T>
struct CutAtSplitters {
  Points<T> points;
  Index first;
  Points<T> sample;
  const Index* sampled;
  const Keyed* sample_order;
  const int* shifts;
  Index ranks;
  Index* cuts;

  KOKKOS_INLINE_FUNCTION void operator()(Index rank) const {
    const Index splitter = sample_order[rank * sample.count / ranks].index;
    cuts[rank] = rank == 0 ? 0 : first_where(0, points.count, [&](Index i) {
      const Meeting meeting = meeting_of(points.point(i), sample.point(splitter), shifts);
      return meeting.level == point_level ? first + i >= sampled[splitter] : !meeting.is_before;
    });
  }
};

std::vector<int> shifts_for(const std::vector<double>& length_scales) {
  const double shortest = std::log2(*std::min_element(length_scales.begin(), length_scales.end()));
  std::vector<int> shifts;
  shifts.reserve(length_scales.size());
  for (const double length : length_scales)
    shifts.push_back(std::min(most_shift, static_cast<int>(std::lround(std::log2(length) - shortest))));
  return shifts;
}

/// The highest digits in which points of this box can differ, in the order in which meeting_of weighs them.
std::vector<KeyBit> key_plan(const std::vector<Interval>& box, const std::vector<int>& shifts) {
  std::vector<int> levels;
  for (std::size_t axis = 0; axis < box.size(); ++axis)
    levels.push_back(shared_level(box[axis].least, box[axis].most, shifts[axis]));
  std::vector<KeyBit> bits(key_bits);
  for (KeyBit& bit : bits) {
    const auto axis = std::max_element(levels.begin(), levels.end()) - levels.begin();
    if (levels[axis] == sign_level) {
      bit = {static_cast<int>(axis), sign_level};
      levels[axis] = shared_level(0, std::max(-box[axis].least, box[axis].most), shifts[axis]);
    } else {
      bit = {static_cast<int>(axis), --levels[axis] + shifts[axis]};
    }
  }
  return bits;
}

/// Local and stable. The points lie in the box.
template <class T>
Array<const Keyed> curve_order(const Points<T>& points, const std::vector<Interval>& box,
                               const std::vector<int>& shifts) {
  if (points.count == 0) return {};
  const auto plan = uploaded(stretch_label, key_plan(box, shifts));
  const auto on_device = uploaded(stretch_label, shifts);
  const auto keys = allocate<Array<Keyed>>(stretch_label, points.count);
  for_each_index("twill::data::keys", points.count, MakeKeys<T>{points, plan.data(), keys.data()});
  return sorted_by(keys, IsEarlierOnCurve<T>{points, on_device.data()});
}

template <class T>
PointSet<T> after_exchange(const Exchange& exchange, const Points<T>& points) {
  PointSet<T> arrived(exchange.arriving(), points.axes);
  exchange.carry_points(points, arrived);
  return arrived;
}

/// Collective. How many of this rank's sorted points belong to each rank.
template <class T>
std::vector<Index> counts_for_stretches(const Stretch<T>& sorted) {
  const int ranks = sorted.communicator().size();
  // The shares then differ by a few percent.
  const auto samples = static_cast<Index>(64.0 * ranks * std::min(8.0, std::sqrt(ranks)));
  const std::vector<Index> sampled = spread_sample(sorted.points.count(), samples);
  const PointSet<T> sample = sorted.points.picked(sampled);
  const Array<const Keyed> order = curve_order(sample.all(), sorted.box, sorted.shifts);
  const auto indices = uploaded(stretch_label, sampled);
  const auto shifts = uploaded(stretch_label, sorted.shifts);
  const auto cuts = allocate<Array<Index>>(stretch_label, ranks);
  for_each_index(stretch_label, ranks,
                 CutAtSplitters<T>{sorted.points.own(), sorted.points.first(), sample.all(), indices.data(),
                                   order.data(), shifts.data(), ranks, cuts.data()});
  std::vector<Index> counts = downloaded(cuts);
  counts.push_back(sorted.points.own().count);
  std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
  return {counts.begin() + 1, counts.end()};
}

/// Whether this rank's box at most touches every other rank's.
bool lies_apart(const std::vector<Interval>& boxes, std::size_t axes, std::size_t rank) {
  for (std::size_t other = 0; other < boxes.size() / axes; ++other) {
    bool is_apart = other == rank;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const Interval& a = boxes[rank * axes + axis];
      const Interval& b = boxes[other * axes + axis];
      const bool are_flat = a.least == a.most && b.least == b.most && a.least == b.least;
      is_apart = is_apart || (!are_flat && (a.most <= b.least || b.most <= a.least));
    }
    if (!is_apart) return false;
  }
  return true;
}

}  // namespace

template <class T>
void Stretch<T>::sort(const LocalMatrix<const T>& given, const LocalMatrix<T>& sorted) const {
  for (Index j = 0; j < column_count(given); ++j)
    arrival.carry(column_range(given, j, 1).data(), column_range(sorted, j, 1).data());
}

template <class T>
void Stretch<T>::unsort(const LocalMatrix<const T>& sorted, const LocalMatrix<T>& given) const {
  for (Index j = 0; j < column_count(given); ++j)
    arrival.carry_back(column_range(sorted, j, 1).data(), column_range(given, j, 1).data());
}

template <class T>
Stretch<T> stretch_of(const SpreadPoints<T>& given, const std::vector<double>& length_scales, Regions regions) {
  const Region region(stretch_label);
  const Communicator& ranks = given.rows().communicator();
  const std::size_t axes = given.axes();
  const std::vector<Interval> boxes = all_gather_values(ranks, extents_of(given.own()));
  std::vector<Interval> box(boxes.begin(), boxes.begin() + given.axes());
  for (std::size_t i = axes; i < boxes.size(); ++i) box[i % axes] = hull_of(box[i % axes], boxes[i]);

  const std::vector<int> shifts = shifts_for(length_scales);
  Array<const Keyed> order = curve_order(given.own(), box, shifts);
  const Exchange local = Exchange::within_ranks(ranks, order);
  Stretch<T> sorted{SpreadPoints<T>(ranks, after_exchange(local, given.own())), order, local, shifts, box};
  if (ranks.size() == 1 || given.count() == 0) return sorted;

  const std::vector<Index> counts = counts_for_stretches(sorted);
  const Index own = given.own().count;
  const bool is_share = 4 * own * ranks.size() <= 5 * given.count();
  const bool is_region = 10 * counts[ranks.rank()] >= 9 * own || lies_apart(boxes, axes, ranks.rank());
  if (regions == Regions::kept && all_reduce_value(ranks, is_share && is_region ? 1 : 0, Reduction::min) == 1)
    return sorted;

  const Exchange exchange(ranks, local.leaving(), counts);
  const PointSet<T> arrived = after_exchange(exchange, given.own());
  order = curve_order(arrived.all(), box, shifts);
  return {SpreadPoints<T>(ranks, after_exchange(Exchange::within_ranks(ranks, order), arrived.all())), order,
          exchange.reordered(order), shifts, box};
}

#define TWILL_INSTANTIATE(T)  \
  template struct Stretch<T>; \
  template Stretch<T> stretch_of(const SpreadPoints<T>&, const std::vector<double>&, Regions);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
