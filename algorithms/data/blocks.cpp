#include <optional>
#include <twill/algorithms/data/blocks.hpp>
#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/blocks.hpp>
#include <twill/core/detail/shapes.hpp>
#include <twill/core/detail/text.hpp>

namespace twill {
namespace detail {
namespace {

/// The cuts of each axis, if the blocks fill a grid of these counts in C order.
std::optional<std::vector<Cuts>> cuts_on_grid(const std::vector<Box>& blocks, const BoxPoint& grid) {
  const BoxPoint strides{grid[1] * grid[2], grid[2], 1};
  std::vector<Cuts> axes(box_axes, Cuts{0});
  for (int axis = 0; axis < box_axes; ++axis) {
    // An empty block says nothing about its sides.
    Cuts lengths(grid[axis], 0);
    for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
      if (blocks[rank].size() > 0) lengths[rank / strides[axis] % grid[axis]] = blocks[rank].count[axis];
    }
    for (const Index length : lengths) axes[axis].push_back(axes[axis].back() + length);
  }
  for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
    Box wanted;
    for (int axis = 0; axis < box_axes; ++axis) {
      const std::size_t place = rank / strides[axis] % grid[axis];
      wanted.first[axis] = axes[axis][place];
      wanted.count[axis] = axes[axis][place + 1] - wanted.first[axis];
    }
    const Box& given = blocks[rank];
    if (given.size() + wanted.size() > 0 && (given.first != wanted.first || given.count != wanted.count))
      return std::nullopt;
  }
  return axes;
}

/// The block that this rank's rows fill, if they fill one.
std::optional<Box> block_of_rows(const Distribution& distribution, const BoxPoint& shape) {
  const Index rows = distribution.local_size();
  if (rows == 0) return Box{{0, 0, 0}, {0, 0, 0}};
  const IndexMap map = distribution.index_map();
  const BoxPoint strides{shape[1] * shape[2], shape[2], 1};
  Box block;
  for (int axis = 0; axis < box_axes; ++axis) {
    block.first[axis] = map.to_global(0) / strides[axis] % shape[axis];
    block.count[axis] = larger(0, map.to_global(rows - 1) / strides[axis] % shape[axis] + 1 - block.first[axis]);
  }
  if (block.size() != rows) return std::nullopt;
  // Rows rise, so a line of the block is whole if both its ends are right.
  for (Index line = 0, length = block.count[2]; line < rows / length; ++line) {
    const Index start = map.to_global(0) + line / block.count[1] * strides[0] + line % block.count[1] * strides[1];
    if (map.to_global(line * length) != start || map.to_global((line + 1) * length - 1) != start + length - 1)
      return std::nullopt;
  }
  return block;
}

}  // namespace

std::vector<Cuts> grid_cuts(const char* call, const DomainDecomposition& decomposition) {
  const DecompositionState& state = DecompositionState::of(decomposition);
  const Index ranks = state.communicator.size();
  for (Index first = ranks; first >= 1; --first) {
    for (Index second = ranks / first; ranks % first == 0 && second >= 1; --second) {
      if (ranks / first % second != 0) continue;
      if (const auto axes = cuts_on_grid(state.blocks, {first, second, ranks / first / second})) return *axes;
    }
  }
  throw Error(text(call, ": the blocks must form a grid that the ranks fill in C order, and do not"));
}

DomainDecomposition blocks_of_tensor(const Communicator& communicator, const std::vector<Index>& shape,
                                     const std::vector<int>& grid) {
  std::vector<Index> first(shape.size());
  std::vector<Index> count(shape.size());
  int rank = communicator.rank();
  for (std::size_t axis = shape.size(); axis-- > 0; rank /= grid[axis]) {
    first[axis] = ceiling_cut(shape[axis], grid[axis], rank % grid[axis]);
    count[axis] = ceiling_cut(shape[axis], grid[axis], rank % grid[axis] + 1) - first[axis];
  }
  return DomainDecomposition::from_block(communicator, shape, first, count);
}

}  // namespace detail

Distribution distribution_of(const DomainDecomposition& decomposition) {
  return detail::DistributionAccess::make(decomposition.communicator(),
                                          detail::grid_cuts("distribution_of", decomposition));
}

DomainDecomposition decomposition_of(const Distribution& distribution, const std::vector<Index>& shape) {
  const char* call = "decomposition_of";
  const Communicator& communicator = distribution.communicator();
  detail::agree_on_grid(call, communicator, shape, {});
  detail::Box own;
  on_every_rank(communicator, [&] {
    if (detail::checked_product(call, shape) != distribution.size()) {
      throw Error(detail::text(call, ": ", distribution.size(), " rows are not the points of a ",
                               detail::shape_text(shape), " box"));
    }
    // Leading axes of one point keep a line of the block as long as it can be.
    detail::BoxPoint padded{1, 1, 1};
    std::copy_backward(shape.begin(), shape.end(), padded.end());
    const std::optional<detail::Box> block = detail::block_of_rows(distribution, padded);
    if (!block) {
      throw Error(detail::text(call, ": the rows of rank ", communicator.rank(), " are no block of a ",
                               detail::shape_text(shape), " box"));
    }
    own = *block;
  });
  const std::size_t skipped = detail::box_axes - shape.size();
  return DomainDecomposition::from_block(communicator, shape, {own.first.begin() + skipped, own.first.end()},
                                         {own.count.begin() + skipped, own.count.end()});
}

}  // namespace twill
