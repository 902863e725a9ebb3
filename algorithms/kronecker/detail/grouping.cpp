#include <algorithm>
#include <limits>
#include <twill/algorithms/kronecker/detail/grouping.hpp>
#include <twill/algorithms/kronecker/detail/pass.hpp>

namespace twill::detail::kronecker {
namespace {

/// Costs are in passes over the vector. They depend on nothing that differs between the ranks of a ring.
struct GroupCosts {
  static constexpr double impossible = std::numeric_limits<double>::infinity();

  const std::vector<FactorShape>& shapes;
  const std::vector<int>& ranks;
  Index outer;
  Index inner;
  const TileLimits& limits;

  /// The least that some axes hold, whichever factors have been applied.
  Index least_size(std::size_t first, std::size_t end) const {
    Index size = 1;
    for (std::size_t i = first; i < end; ++i) size *= smaller(shapes[i].rows, shapes[i].columns / ranks[i]);
    return size;
  }

  double of_tile(std::size_t first, std::size_t end) const {
    Index rows = 1;
    int steps = 0;
    int rings = 0;
    bool has_large_factor = false;
    for (std::size_t i = first; i < end; ++i) {
      const Index order = larger(shapes[i].rows, shapes[i].columns);
      if (order > limits.most_rows / rows || (shapes[i].kind == FactorKind::dense && order > limits.most_dense_order)) {
        return impossible;
      }
      rows *= order;
      has_large_factor = has_large_factor || (shapes[i].kind == FactorKind::dense && order > tiled_order);
      steps += shapes[i].is_identity() ? 0 : 1;
      rings += ranks[i] > 1 ? 1 : 0;
    }
    if (steps == 0 || steps > most_tile_steps || rings > 1) return impossible;
    const Index stride = inner * least_size(end, shapes.size());
    const Index fibres = outer * least_size(0, first) * stride;
    // BLAS shares out a short product better.
    if (has_large_factor && fibres < least_fibres_of_large_factor) return impossible;
    const double padding =
        static_cast<double>(divide_up(fibres, limits.block_fibres) * limits.block_fibres) / static_cast<double>(fibres);
    const bool breaks_packs = stride > 1 && stride < 4 * limits.pack_width && stride % limits.pack_width != 0;
    // Of two ways with as many passes, the one with smaller tiles leaves more of the cache for what comes next.
    const double fullness = static_cast<double>(rows) / static_cast<double>(limits.most_rows);
    // Narrow blocks use memory less well, but at their narrowest still cost less than a second pass.
    const double narrowing = std::max(0.0, static_cast<double>(rows) / static_cast<double>(limits.usual_rows) - 1);
    return padding * (breaks_packs ? 2 : 1) + std::min(0.1 * narrowing, 0.5) + 0.25 * fullness * fullness;
  }

  double of(const AxisGroup& group) const {
    if (group.method == AxisGroup::Method::tile) return of_tile(group.first, group.end);
    if (group.end != group.first + 1 ||
        shapes[group.first].is_identity() != (group.method == AxisGroup::Method::skip)) {
      return impossible;
    }
    return group.method == AxisGroup::Method::skip ? 0 : 4;
  }
};

}  // namespace

std::vector<AxisGroup> group_axes(const std::vector<FactorShape>& shapes, const std::vector<int>& ranks, Index outer,
                                  Index inner, const TileLimits& limits) {
  const GroupCosts costs{shapes, ranks, outer, inner, limits};
  // The cheapest way to cover the axes from each one on, and the group that it starts with.
  std::vector<double> cheapest(shapes.size() + 1, 0);
  std::vector<AxisGroup> starts(shapes.size());
  for (std::size_t first = shapes.size(); first-- > 0;) {
    cheapest[first] = GroupCosts::impossible;
    for (std::size_t end = first + 1; end <= shapes.size(); ++end) {
      for (const auto method : {AxisGroup::Method::skip, AxisGroup::Method::tile, AxisGroup::Method::wide}) {
        const double cost = costs.of({first, end, method}) + cheapest[end];
        if (cost >= cheapest[first]) continue;
        cheapest[first] = cost;
        starts[first] = {first, end, method};
      }
    }
  }
  std::vector<AxisGroup> groups;
  for (std::size_t first = 0; first < shapes.size(); first = groups.back().end) groups.push_back(starts[first]);
  return groups;
}

}  // namespace twill::detail::kronecker
