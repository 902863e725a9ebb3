#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/algorithms/kronecker/detail/exchanges.hpp>
#include <twill/algorithms/kronecker/detail/grouping.hpp>
#include <twill/algorithms/kronecker/detail/plan.hpp>

namespace twill::detail::kronecker {
namespace {

/// Joins neighbouring identities, and multiplies out neighbours so small that a step would only move their entries.
template <class T>
std::vector<Axis<T>> merged_axes(const std::vector<Axis<T>>& axes) {
  std::vector<Axis<T>> merged;
  for (const Axis<T>& axis : axes) {
    const FactorShape& right = axis.factor->shape;
    if (!merged.empty() && merged.back().ranks == 1 && axis.ranks == 1 &&
        merged.back().factor->shape.kind == right.kind) {
      SharedFactor<T>& left = merged.back().factor;
      const FactorShape both{right.kind, left->shape.rows * right.rows, left->shape.columns * right.columns};
      const bool is_tiny = right.kind == FactorKind::dense && larger(both.rows, both.columns) <= merged_order;
      if (right.is_identity() || is_tiny) {
        left = shared(is_tiny ? left->densified().times(axis.factor->densified()) : FactorData<T>{both});
        continue;
      }
    }
    merged.push_back(axis);
  }
  return merged;
}

template <class T>
struct ProductPlanner {
  const Communicator& communicator;
  const KroneckerOptions& options;

  Link<T> link_of(const std::vector<Axis<T>>& axes, AxisGroup::Method method) const {
    const FactorData<T>& first = *axes.front().factor;
    if (method == AxisGroup::Method::skip) return {{first.shape.rows, first.shape.columns}};
    Pass<T> pass = method == AxisGroup::Method::tile ? tile_pass(axes) : wide_pass(first);
    int ranks = 1;
    for (const Axis<T>& axis : axes) {
      if (axis.ranks == 1) continue;
      pass = ring_pass(communicator, axis, pass, options.chunk_bytes);
      ranks = axis.ranks;
    }
    return {pass, growth({FactorKind::dense, pass.rows * ranks, pass.columns * ranks})};
  }

  /// `outer` and `inner` are estimates, and the same on every rank.
  std::vector<Link<T>> links_of(const std::vector<Axis<T>>& given, Index outer, Index inner) const {
    const std::vector<Axis<T>> axes = merged_axes(given);
    std::vector<FactorShape> shapes;
    std::vector<int> ranks;
    for (const Axis<T>& axis : axes) {
      shapes.push_back(axis.factor->shape);
      ranks.push_back(axis.ranks);
    }
    using Block = FibreBlock<T>;
    const TileLimits limits{Block::narrowest().most_rows(), Block{}.most_rows(), Block{}.fibres(), Block::width,
                            Block::most_dense_order};
    std::vector<Link<T>> links;
    for (const AxisGroup& group : group_axes(shapes, ranks, outer, inner, limits)) {
      links.push_back(link_of({axes.data() + group.first, axes.data() + group.end}, group.method));
    }
    return links;
  }

  std::vector<Link<T>> ring_links(const std::vector<SharedFactor<T>>& factors) const {
    std::vector<Axis<T>> axes;
    int rank_stride = communicator.size();
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const int ranks = options.grid[i];
      const FactorShape& shape = factors[i]->shape;
      rank_stride /= ranks;
      const Index rows = shape.rows / ranks;
      axes.push_back({ranks == 1
                          ? factors[i]
                          : shared(factors[i]->row_block(communicator.rank() / rank_stride % ranks * rows, rows)),
                      shape.is_identity() ? 1 : ranks, rank_stride});
    }
    return links_of(axes, 1, 1);
  }

  std::vector<Link<T>> all_to_all_links(const std::vector<SharedFactor<T>>& factors) const {
    std::vector<Axis<T>> leading;
    std::vector<Axis<T>> trailing;
    Index fibres = 1;
    bool needs_exchange = false;
    for (const SharedFactor<T>& factor : factors) {
      const bool leads = static_cast<int>(leading.size()) < options.leading_factors || communicator.size() == 1;
      (leads ? leading : trailing).push_back({factor});
      if (leads) needs_exchange = needs_exchange || !factor->shape.is_identity();
      if (!leads) fibres *= smaller(factor->shape.rows, factor->shape.columns);
    }
    const int ranks = communicator.size();
    if (ranks == 1) return links_of(leading, 1, 1);
    const Chain<T> whole(links_of(leading, 1, divide_up(fibres, ranks)));
    Pass<T> exchange = all_to_all_pass(communicator, whole, options.chunk_bytes);
    if (!needs_exchange) exchange.run = nullptr;
    std::vector<Link<T>> links = links_of(trailing, divide_up(smaller(whole.rows(), whole.columns()), ranks), 1);
    links.insert(links.begin(), {exchange, growth({FactorKind::dense, whole.rows(), whole.columns()})});
    return links;
  }
};

}  // namespace

template <class T>
Chain<T> plan_product(const Communicator& communicator, const std::vector<SharedFactor<T>>& factors,
                      const KroneckerOptions& options) {
  const ProductPlanner<T> planner{communicator, options};
  return Chain<T>(options.algorithm == KroneckerAlgorithm::ring ? planner.ring_links(factors)
                                                                : planner.all_to_all_links(factors));
}

#define TWILL_INSTANTIATE(T) \
  template Chain<T> plan_product<T>(const Communicator&, const std::vector<SharedFactor<T>>&, const KroneckerOptions&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kronecker
