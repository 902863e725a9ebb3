#pragma once

#include <twill/algorithms/kronecker/detail/factor_data.hpp>
#include <twill/algorithms/kronecker/detail/sizes.hpp>

namespace twill::detail::kronecker {

/// Neighbouring axes that one pass takes.
struct AxisGroup {
  enum class Method { skip, tile, wide };

  std::size_t first;
  std::size_t end;
  Method method;
};

/// For a tile to take a dense factor beyond tiled_order.
inline constexpr Index least_fibres_of_large_factor = 4096;

struct TileLimits {
  Index most_rows;
  /// Beyond these rows, a tile's blocks are narrower than usual.
  Index usual_rows;
  Index block_fibres;
  Index pack_width;
  Index most_dense_order;
};

/// The cheapest way to cover the axes, in their order. `shapes` are this rank's blocks of rows, and `ranks` counts the
/// blocks. The tensor has further axes of the sizes `outer` and `inner`.
std::vector<AxisGroup> group_axes(const std::vector<FactorShape>& shapes, const std::vector<int>& ranks, Index outer,
                                  Index inner, const TileLimits& limits);

}  // namespace twill::detail::kronecker
