#pragma once

#include <twill/algorithms/stencil/detail/partition.hpp>
#include <twill/algorithms/stencil/mesh.hpp>

namespace twill::detail::stencil {

struct MeshState {
  std::vector<MeshAxis> axes;
  DomainDecomposition blocks;
  Distribution distribution;
  /// The same blocks and axes as planes, rows and the points of a row.
  Partition partition;
  std::array<MeshAxis, 3> padded_axes;

  const std::vector<Index>& shape() const { return blocks.shape(); }

  /// Whether no side holds u in place.
  bool floats() const;

  static const MeshState& of(const Mesh& mesh) { return *mesh.state_; }
};

}  // namespace twill::detail::stencil
