#pragma once

#include <string>
#include <twill/core/types.hpp>
#include <vector>

// Checks of the sizes of tensors, and of the grids that cut them.
namespace twill::detail {

/// Throws an Error, which starts with `what`, if the product is negative or too large. Sizes of 0 do not hide that.
Index checked_product(const std::string& what, const std::vector<Index>& sizes);

/// Throws an Error unless the grid has a positive count for each of `axes` axes, and a place for each rank.
void check_grid_shape(const char* call, const std::vector<int>& grid, std::size_t axes, int ranks);

}  // namespace twill::detail
