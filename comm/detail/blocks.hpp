#pragma once

#include <array>
#include <twill/comm/decomposition.hpp>

// What a DomainDecomposition is inside. Axes beyond its own have one point.
namespace twill::detail {

inline constexpr int box_axes = 3;

inline constexpr std::array<const char*, box_axes> axis_names{"axis 0", "axis 1", "axis 2"};

using BoxPoint = std::array<Index, box_axes>;

struct Box {
  BoxPoint first = {0, 0, 0};
  BoxPoint count = {1, 1, 1};

  Index size() const { return count[0] * count[1] * count[2]; }
};

struct DecompositionState {
  Communicator communicator;
  std::vector<Index> shape;
  std::vector<int> grid;
  /// Of every rank.
  std::vector<Box> blocks;

  const Box& own() const { return blocks[communicator.rank()]; }

  static const DecompositionState& of(const DomainDecomposition& decomposition) { return *decomposition.state_; }

  /// Local, and unchecked.
  DomainDecomposition decomposition() const { return DomainDecomposition(std::make_shared<DecompositionState>(*this)); }
};

/// Collective. Throws an Error on every rank unless all pass the same valid shape and grid. Returns that grid, or the
/// one with the smallest cuts if it is empty.
std::vector<int> agree_on_grid(const char* call, const Communicator& communicator, const std::vector<Index>& shape,
                               const std::vector<int>& grid);

}  // namespace twill::detail
