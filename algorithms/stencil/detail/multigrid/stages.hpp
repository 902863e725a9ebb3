#pragma once

#include <twill/algorithms/stencil/detail/mesh_state.hpp>

// The shapes of a multigrid hierarchy, which the ranks each work out alike. Its *levels* are smoothed. From one to the
// next it passes through *stages*, each of which halves one axis or moves the points onto fewer ranks. Which points a
// level has does not depend on the ranks.
namespace twill::detail::stencil {

/// A level with fewer points lies on one rank, where one launch serves it and all the coarser ones.
inline constexpr Index tail_points = Index{32} * 32 * 32;

struct StageShape {
  Partition partition;
  bool is_level = false;
  /// The points along this axis that the next stage keeps. With none, the next stage only has them on other ranks.
  int axis = 0;
  std::vector<Index> kept = {};
};

/// From the mesh itself down to a level with one unknown.
std::vector<StageShape> multigrid_stages(const MeshState& mesh);

}  // namespace twill::detail::stencil
