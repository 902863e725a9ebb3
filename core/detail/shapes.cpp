#include <algorithm>
#include <twill/core/detail/shapes.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail {

Index checked_product(const std::string& what, const std::vector<Index>& sizes) {
  Index product = 1;
  for (const Index size : sizes) {
    if (size < 0) throw Error(text(what, " must be 0 or more, and one is ", size));
    if (size > largest_size / product) {
      throw Error(text(what, ", ", shape_text(sizes), ", overflow: their product must be at most 2^60"));
    }
    product *= std::max<Index>(size, 1);
  }
  return std::count(sizes.begin(), sizes.end(), 0) > 0 ? 0 : product;
}

void check_grid_shape(const char* call, const std::vector<int>& grid, std::size_t axes, int ranks) {
  const std::string start = text(call, ": the grid ", shape_text(grid));
  if (grid.size() != axes) throw Error(text(start, " has ", grid.size(), " counts, and needs ", axes));
  double places = 1;
  for (const int count : grid) {
    if (count < 1) throw Error(start + " needs counts of 1 or more");
    places *= count;
  }
  if (places != ranks) {
    throw Error(text(start, " needs ", std::setprecision(16), places, " ranks, and there ", ranks == 1 ? "is " : "are ",
                     ranks));
  }
}

}  // namespace twill::detail
