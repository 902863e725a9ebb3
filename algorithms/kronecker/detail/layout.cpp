#include <algorithm>
#include <numeric>
#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/algorithms/kronecker/detail/fibres.hpp>
#include <twill/algorithms/kronecker/detail/grid_search.hpp>
#include <twill/algorithms/kronecker/detail/layout.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill {
namespace detail::kronecker {
namespace {

void check_term_shapes(const char* call, const TermShapes& terms) {
  if (terms.empty() || terms.front().empty()) throw Error(text(call, ": there must be at least one factor"));
  const std::vector<FactorShape>& first = terms.front();
  for (std::size_t term = 1; term < terms.size(); ++term) {
    if (terms[term].size() != first.size()) {
      throw Error(
          text(call, ": term ", term + 1, " has ", terms[term].size(), " factors, but term 1 has ", first.size()));
    }
    for (std::size_t i = 0; i < first.size(); ++i) {
      const FactorShape& factor = terms[term][i];
      if (factor.rows == first[i].rows && factor.columns == first[i].columns) continue;
      throw Error(text(call, ": factor ", i + 1, " is ", factor.rows, 'x', factor.columns, " in term ", term + 1,
                       ", but ", first[i].rows, 'x', first[i].columns, " in term 1"));
    }
  }
  checked_product(text(call, ": the factors' row counts"), sizes_of(first, &FactorShape::rows));
  checked_product(text(call, ": the factors' column counts"), sizes_of(first, &FactorShape::columns));
}

void check_kronecker_options(const char* call, const std::vector<FactorShape>& factors, int ranks,
                             const KroneckerOptions& options) {
  if (options.chunk_bytes < 0) throw Error(text(call, ": chunk_bytes must be 0 or more, and is ", options.chunk_bytes));
  if (options.leading_factors < 0 || options.leading_factors > static_cast<int>(factors.size())) {
    throw Error(
        text(call, ": leading_factors must be from 0 to ", factors.size(), ", and is ", options.leading_factors));
  }
  if (options.leading_factors > 0 && (options.algorithm == KroneckerAlgorithm::ring || !options.grid.empty())) {
    throw Error(text(call, ": leading_factors belongs to the all-to-all form, not to the ring"));
  }
  if (options.grid.empty()) return;
  if (options.algorithm == KroneckerAlgorithm::all_to_all) {
    throw Error(text(call, ": a grid belongs to the ring, not to the all-to-all form"));
  }
  check_grid_shape(call, options.grid, factors.size(), ranks);
  for (std::size_t i = 0; i < factors.size(); ++i) {
    if (std::gcd(factors[i].rows, factors[i].columns) % options.grid[i] == 0) continue;
    throw Error(text(call, ": the grid ", shape_text(options.grid), " does not fit: factor ", i + 1, " is ",
                     factors[i].rows, 'x', factors[i].columns, ", and ", options.grid[i], " must divide both sizes"));
  }
}

/// The first of the last axes, which fit in one tile. A long vector's chunks lie together along it, so it wins a tie.
std::optional<std::size_t> axis_that_needs_no_packing(const std::vector<FactorShape>& factors) {
  constexpr Index most_tile_rows = FibreBlock<double>{}.most_rows();
  const auto order = [&](std::size_t i) { return std::max({factors[i].rows, factors[i].columns, Index{1}}); };
  std::size_t first = factors.size();
  Index rows = 1;
  while (first > 0 && order(first - 1) <= smaller(tiled_order, most_tile_rows / rows)) rows *= order(--first);
  // Shorter stretches would make redistribute() slow.
  return first > 0 && rows >= 64 ? std::optional(first) : std::nullopt;
}

/// Neighbouring factors as one. A size of 0 counts as 1, since nothing is sent then anyway.
FactorShape joined_shape(const std::vector<FactorShape>& factors, std::size_t first, std::size_t end) {
  FactorShape joined{FactorKind::identity, 1, 1};
  for (std::size_t i = first; i < end; ++i) {
    joined.rows *= larger(factors[i].rows, 1);
    joined.columns *= larger(factors[i].columns, 1);
    if (!factors[i].is_identity()) joined.kind = FactorKind::dense;
  }
  return joined;
}

/// For each factor, the entries of all the vectors that it is applied to. Their length depends on the factors before
/// it.
std::vector<double> entries_multiplied(const TermShapes& terms) {
  const auto factor = [&](std::size_t i) { return joined_shape(terms.front(), i, i + 1); };
  std::vector<std::size_t> order(terms.front().size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return growth(factor(a)) < growth(factor(b)); });
  std::vector<double> entries(order.size());
  auto length = static_cast<double>(joined_shape(terms.front(), 0, order.size()).columns);
  for (const std::size_t i : order) {
    for (const std::vector<FactorShape>& term : terms) entries[i] += term[i].is_identity() ? 0 : length;
    length = length / static_cast<double>(factor(i).columns) * static_cast<double>(factor(i).rows);
  }
  return entries;
}

/// The entries that a rank sends.
double ring_traffic(const TermShapes& terms, const std::vector<int>& grid, int ranks) {
  const std::vector<double> entries = entries_multiplied(terms);
  double traffic = 0;
  for (std::size_t i = 0; i < grid.size(); ++i) traffic += (grid[i] - 1) * entries[i] / ranks;
  return traffic;
}

std::optional<std::vector<int>> ring_grid(const TermShapes& terms, int ranks, KroneckerGridSearch search) {
  std::vector<Index> sizes;
  for (const FactorShape& factor : terms.front()) sizes.push_back(std::gcd(factor.rows, factor.columns));
  std::vector<double> weights = entries_multiplied(terms);
  if (const std::optional<std::size_t> axis = axis_that_needs_no_packing(terms.front())) weights[*axis] *= 1 - 1e-6;
  return search_grid(sizes, weights, ranks, search);
}

struct AllToAllEstimate {
  int leading_factors = 0;
  /// The entries that the busiest rank sends, and those that it works on.
  double traffic = 0;
  double load = 0;
};

AllToAllEstimate estimate_all_to_all(const TermShapes& terms, int leading_factors, int ranks) {
  AllToAllEstimate estimate{leading_factors};
  for (const std::vector<FactorShape>& term : terms) {
    const FactorShape leading = joined_shape(term, 0, leading_factors);
    const FactorShape trailing = joined_shape(term, leading_factors, term.size());
    const auto own_rows = static_cast<double>(divide_up(leading.columns, ranks) + divide_up(leading.rows, ranks));
    estimate.load += own_rows * static_cast<double>(larger(trailing.rows, trailing.columns));
    if (leading.is_identity()) continue;
    const Index width = growth(leading) <= growth(trailing) ? trailing.columns : trailing.rows;
    const double gathered =
        static_cast<double>(leading.columns + leading.rows) * static_cast<double>(divide_up(width, ranks));
    estimate.load += gathered;
    estimate.traffic += std::max(gathered, own_rows * static_cast<double>(width)) * (ranks - 1) / ranks;
  }
  return estimate;
}

AllToAllEstimate best_all_to_all(const TermShapes& terms, int ranks) {
  AllToAllEstimate best = estimate_all_to_all(terms, 1, ranks);
  for (int leading = 2; leading <= static_cast<int>(terms.front().size()); ++leading) {
    const AllToAllEstimate other = estimate_all_to_all(terms, leading, ranks);
    // Fewer leading factors make longer rows, which is worth a little imbalance.
    if (other.traffic + other.load < 0.98 * (best.traffic + best.load)) best = other;
  }
  return best;
}

}  // namespace

std::vector<Index> sizes_of(const std::vector<FactorShape>& factors, Index FactorShape::*side) {
  std::vector<Index> sizes(factors.size());
  std::transform(factors.begin(), factors.end(), sizes.begin(), std::mem_fn(side));
  return sizes;
}

KroneckerOptions settled_options(const char* call, const TermShapes& terms, int ranks, KroneckerOptions options) {
  check_term_shapes(call, terms);
  check_kronecker_options(call, terms.front(), ranks, options);
  if (options.grid.empty() && options.leading_factors == 0) {
    const std::optional<std::vector<int>> grid = ring_grid(terms, ranks, options.search);
    const AllToAllEstimate all_to_all = best_all_to_all(terms, ranks);
    if (options.algorithm == KroneckerAlgorithm::ring && !grid) {
      throw Error(text(call, ": no grid of ", ranks, " ranks divides both the factors' rows, ",
                       shape_text(sizes_of(terms.front(), &FactorShape::rows)), ", and their columns, ",
                       shape_text(sizes_of(terms.front(), &FactorShape::columns)), "; the all-to-all form needs none"));
    }
    // The ring packs once instead of twice, so it takes a tie.
    if (grid && (options.algorithm == KroneckerAlgorithm::ring ||
                 (options.algorithm == KroneckerAlgorithm::automatic &&
                  ring_traffic(terms, *grid, ranks) <= all_to_all.traffic * (1 + 1e-9)))) {
      options.grid = *grid;
    } else {
      options.leading_factors = all_to_all.leading_factors;
    }
  }
  options.algorithm = options.grid.empty() ? KroneckerAlgorithm::all_to_all : KroneckerAlgorithm::ring;
  return options;
}

Distribution tensor_layout(const Communicator& communicator, const std::vector<Index>& sizes,
                           const KroneckerOptions& options) {
  std::vector<Cuts> axes;
  Index leading = 1;
  for (int i = 0; i < options.leading_factors; ++i) leading *= sizes[i];
  if (options.leading_factors > 0) axes.push_back(ceiling_cuts(leading, communicator.size()));
  for (std::size_t i = options.leading_factors; i < sizes.size(); ++i) {
    axes.push_back(ceiling_cuts(sizes[i], options.grid.empty() ? 1 : options.grid[i]));
  }
  return DistributionAccess::make(communicator, axes);
}

}  // namespace detail::kronecker

const char* name(KroneckerAlgorithm algorithm) {
  if (algorithm == KroneckerAlgorithm::automatic) return "auto";
  return algorithm == KroneckerAlgorithm::ring ? "ring" : "all-to-all";
}

}  // namespace twill
