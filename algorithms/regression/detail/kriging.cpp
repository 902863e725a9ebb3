// Given its neighbours, a new observation has the variance 1 + ridge − kᵀA⁻¹k, for their small matrix A. Fewer
// neighbours can only raise it. In a gap, all of the nearest points may lie at one spot of its edge. So only half are
// the nearest, and the rest come from ever thinner levels of the curve, which reach round the gap.
#include <twill/algorithms/regression/detail/kriging.hpp>
#include <twill/algorithms/regression/detail/likelihood.hpp>
#include <twill/algorithms/regression/detail/local_factor.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail::regression {
namespace {

constexpr const char* kriging_label = "twill::regression::kriging";

/// Each level has so many times fewer points than the last.
constexpr Index thinning = 8;
constexpr std::size_t most_levels = 4;

/// Admits the places of a level that no thinner one has, outside the run that is held out.
struct OutsideRun {
  Index query;
  Index first;
  Index end;
  bool is_thinnest;

  KOKKOS_FORCEINLINE_FUNCTION bool admits(Index place) const {
    return (place < first || place >= end) && (is_thinnest || place % thinning != 0);
  }
};

/// Adds a level's nearest points to the lists, and fills them up with the query's own.
struct AppendNearest {
  LevelSearch<double> level;
  bool is_thinnest;
  Points<double> points;
  Index known;
  const Index* places;
  Index held_out;
  int wanted;
  int width;
  int* lists;
  int* sizes;
  double* distances;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index place = places[i];
    const Index run = place < known ? place / held_out * held_out : known;
    const OutsideRun rule{place < known ? place / level.step : -1, divide_up(run, level.step),
                          divide_up(run + held_out, level.step), is_thinnest};
    const int found = level.step > 1 ? sizes[i] - 1 : 0;
    NearestSoFar<double> nearest{distances + i * width, lists + i * width + found, wanted};
    level.search(points.point(place), rule, nearest);
    for (int j = found + nearest.size; j < width; ++j) lists[i * width + j] = static_cast<int>(place);
    sizes[i] = found + nearest.size + 1;
  }
};

struct KrigePoints {
  using P = Pack<double>;

  LocalFactors factors;
  LaneArrays arrays;
  double* deviations;
  double* errors;

  TWILL_HOT_FUNCTION void operator()(Index lane) const {
    // A copy, which the stores cannot alias.
    const LocalFactors copy = factors;
    const LaneArray own = arrays.of(lane);
    for (Index first = lane * P::width; first < copy.count; first += arrays.lanes * P::width) {
      copy.make(first, own, {nullptr});
      const P deviation = own[LocalFactors::row(copy.order) - 1];
      deviation.store(deviations + first, copy.count - first);
      for (int j = 0; j < copy.columns.axes; ++j)
        (copy.column(own, j)[copy.order - 1] * deviation).store(errors + first + j * copy.count, copy.count - first);
    }
  }
};

}  // namespace

Kriging::Kriging(KernelFamily family, double ridge, PointSet<double> points, Index known, int neighbours)
    : family_(family),
      ridge_(std::max(ridge, least_ridge_of_factor)),
      points_(std::move(points)),
      known_(known),
      neighbours_(static_cast<int>(smaller(neighbours, known))),
      scales_(uploaded(kriging_label, std::vector<double>(points_.all().axes, 1))) {
  const bool has_enough = neighbours_ >= 2 * static_cast<int>(most_levels);
  for (Index step = 1; step == 1 || (has_enough && levels_.size() < most_levels && known >= step * neighbours_ / 2);
       step *= thinning) {
    levels_.push_back(level_of(points_.all().some(0, known), 0, step, scales_.data()));
  }
}

NeighbourLists Kriging::neighbours_of(const Array<const Index>& places, Index held_out) const {
  const Index count = length(places);
  const int width = neighbours_ + 1;
  NeighbourLists lists{allocate<Array<int>>(kriging_label, count * width), width,
                       allocate<Array<int>>(kriging_label, count)};
  const auto distances = allocate<Array<double>>(kriging_label, count * width);
  const int thinner = static_cast<int>(levels_.size()) - 1;
  const int from_each = thinner > 0 ? neighbours_ / 2 / thinner : 0;
  for (int l = 0; l <= thinner; ++l) {
    for_each_index("twill::regression::nearest", count,
                   AppendNearest{levels_[l].search, l == thinner, points_.all(), known_, places.data(), held_out,
                                 l > 0 ? from_each : neighbours_ - thinner * from_each, width, lists.points.data(),
                                 lists.sizes.data(), distances.data()});
  }
  return lists;
}

Kriging::Result Kriging::operator()(const Array<const Index>& places, const Points<double>& values,
                                    Index held_out) const {
  const Region region(kriging_label);
  const Index count = length(places);
  const NeighbourLists lists = neighbours_of(places, held_out);
  const auto deviations = allocate<Array<double>>(kriging_label, count);
  const auto errors = allocate<LocalMatrix<double>>(kriging_label, count, values.axes);
  const LocalFactors factors{{family_},          ridge_,      points_.all(), values, lists.points.data(),
                             lists.sizes.data(), lists.width, count};
  const LaneArrays arrays = LaneArrays::in(buffer_, factors.size(), count);
  for_each_index(kriging_label, arrays.lanes, KrigePoints{factors, arrays, deviations.data(), errors.data()});
  return {deviations, errors};
}

}  // namespace twill::detail::regression
