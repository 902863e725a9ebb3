#include <numeric>
#include <twill/algorithms/stencil/detail/multigrid/stages.hpp>

namespace twill::detail::stencil {
namespace {

/// With fewer points than this, a rank would spend its time on messages.
constexpr Index least_points_per_rank = 8192;

/// One axis, as far as it has been coarsened.
struct CoarsenedAxis {
  MeshAxis mesh;
  /// The mesh's index of each point.
  std::vector<Index> points;

  Index size() const { return static_cast<Index>(points.size()); }
  Index intervals() const { return mesh.is_periodic() ? size() : size() - 1; }
  Index interval(Index i) const { return (i + 1 < size() ? points[i + 1] : mesh.points) - points[i]; }
  double spacing() const { return (mesh.max - mesh.min) / static_cast<double>(intervals()); }
  bool can_coarsen() const {
    return size() - (mesh.is_dirichlet(0) ? 1 : 0) - (mesh.is_dirichlet(mesh.points - 1) ? 1 : 0) > 1;
  }

  /// Joins the intervals in pairs, and returns the points that remain. If one is left over it is a long one, so that
  /// none stays short for ever. Two points between Neumann sides become one.
  std::vector<Index> coarsen() {
    Index single = -1;
    for (Index i = 0; intervals() % 2 == 1 && i < intervals(); i += 2) {
      if (single < 0 || interval(i) > interval(single)) single = i;
    }
    std::vector<Index> kept{0};
    for (Index i = single == 0 ? 1 : 2; size() > 2 && i < size(); i += i == single ? 1 : 2) kept.push_back(i);
    for (std::size_t i = 0; i < kept.size(); ++i) points[i] = points[kept[i]];
    points.resize(kept.size());
    return kept;
  }
};

/// A point stays with its rank.
Cuts cuts_of_kept(Cuts cuts, const std::vector<Index>& kept) {
  for (Index& cut : cuts) cut = std::lower_bound(kept.begin(), kept.end(), cut) - kept.begin();
  return cuts;
}

/// A range that would keep nothing could not interpolate, so it goes to the range before it. The first point is kept.
Cuts without_vanishing_ranges(Cuts cuts, const std::vector<Index>& kept) {
  const Cuts coarse = cuts_of_kept(cuts, kept);
  for (std::size_t part = cuts.size() - 1; part-- > 0;) {
    if (coarse[part] == coarse[part + 1]) cuts[part] = cuts[part + 1];
  }
  return cuts;
}

Partition gathered(Partition partition) {
  const Index most_ranks = partition.points() < tail_points ? 1 : partition.points() / least_points_per_rank;
  while (partition.busy_ranks() > most_ranks) {
    int axis = 0;
    for (const int other : {1, 2}) axis = partition.parts(other) >= partition.parts(axis) ? other : axis;
    // Every second range that holds something goes to the one before it.
    const Cuts before = partition.cuts[axis];
    Index later = partition.parts(axis);
    for (std::size_t part = before.size() - 1; part-- > 0;) {
      if (before[part] == before[part + 1] || --later % 2 == 1)
        partition.cuts[axis][part] = partition.cuts[axis][part + 1];
    }
  }
  return partition;
}

void add_coarsening(std::vector<StageShape>& stages, int axis, std::vector<Index> kept) {
  Partition coarse = stages.back().partition;
  coarse.cuts[axis] = cuts_of_kept(coarse.cuts[axis], kept);
  stages.back().axis = axis;
  stages.back().kept = std::move(kept);
  stages.push_back({coarse});
}

void add_move(std::vector<StageShape>& stages, const Partition& moved) {
  if (moved.cuts == stages.back().partition.cuts) return;
  if (stages.back().is_level) {
    // A level adds its correction, which a move cannot do, but a coarsening that keeps every point can.
    std::vector<Index> all(moved.size(0));
    std::iota(all.begin(), all.end(), 0);
    add_coarsening(stages, 0, all);
  }
  stages.push_back({moved});
}

}  // namespace

std::vector<StageShape> multigrid_stages(const MeshState& mesh) {
  std::vector<CoarsenedAxis> axes;
  for (const MeshAxis& axis : mesh.padded_axes) {
    axes.push_back({axis, std::vector<Index>(axis.points)});
    std::iota(axes.back().points.begin(), axes.back().points.end(), 0);
  }
  std::vector<StageShape> stages{{mesh.partition}};
  while (true) {
    stages.back().is_level = true;
    double finest = HUGE_VAL;
    for (const CoarsenedAxis& axis : axes) finest = axis.can_coarsen() ? std::min(finest, axis.spacing()) : finest;
    if (finest == HUGE_VAL && stages.back().partition.busy_ranks() == 1) return stages;
    for (int a = 0; a < 3; ++a) {
      // Relaxation smooths the error only along the axes whose coupling is at least half of the strongest.
      if (!axes[a].can_coarsen() || axes[a].spacing() > M_SQRT2 * finest) continue;
      const std::vector<Index> kept = axes[a].coarsen();
      Partition able = stages.back().partition;
      able.cuts[a] = without_vanishing_ranges(able.cuts[a], kept);
      add_move(stages, able);
      add_coarsening(stages, a, kept);
    }
    add_move(stages, gathered(stages.back().partition));
  }
}

}  // namespace twill::detail::stencil
