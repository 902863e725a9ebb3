#include <twill/algorithms/stencil/detail/multigrid/coarse_network.hpp>
#include <twill/algorithms/stencil/detail/multigrid/hierarchy.hpp>
#include <twill/algorithms/stencil/detail/row_sweep.hpp>
#include <twill/core/detail/scalar.hpp>

// A V-cycle smooths the error on a level, restricts its residual to the next, where that smooth error is rough again,
// and on the way back adds the interpolated correction and smooths once more. The way up is the transpose of the way
// down, so the cycle is symmetric, as CG needs.
namespace twill::detail::stencil {
namespace {

template <class P>
std::array<P*, 4> arrays_of(const Network<P>& network) {
  return {network.face[0], network.face[1], network.face[2], network.mass};
}

struct AxisTables {
  std::vector<KeptPoint> kept;
  std::vector<FinePoint> origins;
};

AxisTables own_tables(const StageShape& shape, const Partition& coarse_partition) {
  const int axis = shape.axis;
  const Box fine = shape.partition.own();
  const Box coarse = coarse_partition.own();
  const std::vector<Index>& kept = shape.kept;
  const auto count = static_cast<Index>(kept.size());
  const auto drops_after = [&](Index i) {
    return (i + 1 < count ? kept[i + 1] : shape.partition.size(axis)) > kept[i] + 1;
  };
  AxisTables tables;
  for (Index i = coarse.first[axis]; i < coarse.first[axis] + coarse.count[axis]; ++i) {
    const bool drops_before = (i > 0 || shape.partition.periodic[axis]) && drops_after((i + count - 1) % count);
    tables.kept.push_back({kept[i] - fine.first[axis], drops_before, drops_after(i)});
  }
  for (Index i = fine.first[axis]; i < fine.first[axis] + fine.count[axis]; ++i) {
    const Index before = std::upper_bound(kept.begin(), kept.end(), i) - kept.begin() - 1;
    tables.origins.push_back({before - coarse.first[axis], kept[before] != i});
  }
  return tables;
}

/// Counted from the block's first point. A Dirichlet side stays one on every level.
Box own_unknowns(const MeshState& mesh, const Partition& partition) {
  Box box = partition.own();
  for (int a = 0; a < 3; ++a) {
    const MeshAxis& axis = mesh.padded_axes[a];
    const Index before = box.first[a] == 0 && axis.lower == Boundary::dirichlet ? 1 : 0;
    const Index after = box.first[a] + box.count[a] == partition.size(a) && axis.upper == Boundary::dirichlet ? 1 : 0;
    box.first[a] = before;
    box.count[a] = larger(0, box.count[a] - before - after);
  }
  return box;
}

}  // namespace

template <class P>
P* Hierarchy<P>::new_array(const Partition& partition, std::vector<Array<P>>& owner) {
  const PaddedArray<P> array = partition.array<P>();
  owner.push_back(array.memory);
  return array.data;
}

template <class P>
void Hierarchy<P>::allocate_network(Stage& stage, const Partition& partition, bool has_mass) {
  stage.level.block = partition.padded();
  stage.wide_halo = partition.wide_halo(sizeof(P));
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != 1 || partition.has_middle_axis) stage.level.face[axis] = new_array(partition, stage.coefficients);
  }
  if (has_mass) stage.level.mass = new_array(partition, stage.coefficients);
}

template <class P>
void Hierarchy<P>::link(Stage& fine, Stage& coarse, const StageShape& shape, const Partition& coarse_partition) {
  if (shape.kept.empty()) {
    fine.moves = {{shape.partition, coarse_partition, sizeof(P)}, {coarse_partition, shape.partition, sizeof(P)}};
    const std::array<P*, 4> from = arrays_of(fine.level);
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (from[i] != nullptr) fine.moves.front().run(from[i], arrays_of(coarse.level)[i]);
    }
    return;
  }
  const AxisTables tables = own_tables(shape, coarse_partition);
  fine.kept = uploaded("twill::stencil::transfer", tables.kept);
  fine.origins = uploaded("twill::stencil::transfer", tables.origins);
  P* const weight = new_array(coarse_partition, arrays_);
  fine.transfer = {fine.level.block, coarse.level.block, shape.axis, fine.kept.data(), fine.origins.data(), weight};
  fine.fine_halo = shape.partition.halo_along(shape.axis, sizeof(P));
  fine.coarse_halo = coarse_partition.halo_along(shape.axis, sizeof(P));
  find_weights(fine.transfer, fine.level, weight);
  coarse.wide_halo.exchange(weight);
  coarsen_network(fine.transfer, fine.level, coarse.level, shape.kept.size() > 1, stiffening_);
}

template <class P>
void Hierarchy<P>::allocate_vectors(const MeshState& mesh, const std::vector<StageShape>& shapes) {
  P* finest_spare = nullptr;
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    const Partition& partition = shapes[s].partition;
    Stage& stage = stages_[s];
    Level<P>& level = stage.level;
    // The finest residual is spent one stage on, so its memory can serve the stage after that. Only an axis that has
    // shrunk to one point would read the ghosts, which are not zeros there.
    const bool borrows = s == 2 && first_in_tail_ > 0 && !shapes[1].is_level && !shapes[2].is_level &&
                         shapes[1].kept.size() > 1 &&
                         partition.padded_entries() <= shapes[0].partition.padded_entries();
    stage.result = level.iterate = level.spare = level.b =
        borrows ? partition.first_point(finest_spare) : new_array(partition, arrays_);
    if (!shapes[s].is_level) continue;
    level.iterate = new_array(partition, arrays_);
    level.spare = new_array(partition, arrays_);
    if (s == 0) finest_spare = arrays_.back().data();
    stage.result = s < first_in_tail_ ? level.spare : level.iterate;
    P* const inverse = new_array(partition, arrays_);
    invert_diagonal(level, own_unknowns(mesh, partition), inverse);
    stage.wide_halo.exchange(inverse);
    level.inverse_diagonal = inverse;
  }
}

template <class P>
void Hierarchy<P>::prepare_tail(const std::vector<StageShape>& shapes, bool is_singular) {
  if (shapes.back().partition.own().size() == 0) return;
  std::vector<TailStage<P>> stages;
  for (std::size_t s = first_in_tail_; s < stages_.size(); ++s)
    stages.push_back({stages_[s].level, stages_[s].transfer});
  tail_stages_ = uploaded("twill::stencil::coarse_levels", stages);
  tail_parts_ = allocate<Array<double>>("twill::stencil::coarse_levels", Index{Machine::team_width});
  // Never the finest level, so that one rank takes the same steps as several.
  std::size_t solved = std::min<std::size_t>(std::max<std::size_t>(first_in_tail_, 1), shapes.size() - 1);
  while (!shapes[solved].is_level || shapes[solved].partition.points() > solved_points) ++solved;
  const Partition& partition = shapes[solved].partition;
  tail_ = {tail_stages_.data(),
           static_cast<int>(stages.size()),
           {partition.periodic[0], partition.periodic[1], partition.periodic[2]},
           is_singular,
           static_cast<int>(solved - first_in_tail_),
           new_array(partition, arrays_),
           new_array(partition, arrays_),
           tail_parts_.data()};
}

template <class P>
Hierarchy<P>::Hierarchy(const MeshState& mesh, bool has_mass, double stiffening,
                        const std::function<void(const Network<P>&)>& fill)
    : stiffening_(stiffening) {
  const std::vector<StageShape> shapes = multigrid_stages(mesh);
  const auto starts_tail = [](const StageShape& shape) {
    return shape.is_level && shape.partition.points() < tail_points && shape.partition.busy_ranks() == 1;
  };
  first_in_tail_ = std::find_if(shapes.begin(), shapes.end(), starts_tail) - shapes.begin();
  stages_.resize(shapes.size());
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    Stage& stage = stages_[s];
    allocate_network(stage, shapes[s].partition, has_mass);
    s == 0 ? fill(stage.level) : link(stages_[s - 1], stage, shapes[s - 1], shapes[s].partition);
    for (P* array : arrays_of(stage.level)) {
      if (array != nullptr) stage.wide_halo.exchange(array);
    }
    if (s == 0 || shapes[s - 1].is_level) continue;
    // Only a level needs its coefficients again.
    Stage& passed = stages_[s - 1];
    passed.level = {{passed.level.block, {}, nullptr}, nullptr, nullptr, nullptr, nullptr};
    passed.coefficients.clear();
    passed.wide_halo = {};
  }
  allocate_vectors(mesh, shapes);
  prepare_tail(shapes, !has_mass && mesh.floats());
}

template <class P>
const P* Hierarchy<P>::cycle() const {
  for (std::size_t s = 0; s < first_in_tail_; ++s) {
    const Stage& stage = stages_[s];
    P* const next = stages_[s + 1].level.b;
    if (!stage.moves.empty()) {
      stage.moves.front().run(stage.level.b, next);
      continue;
    }
    if (stage.level.inverse_diagonal != nullptr) {
      stage.wide_halo.exchange(stage.level.b);
      smooth_on_way_down(stage.level);
    }
    stage.fine_halo.exchange(stage.level.spare);
    for_each_point<P>("twill::stencil::restrict", stage.transfer.coarse,
                      AtKeptPoints<P, Restrict<P>>{stage.transfer, {stage.level.spare, next}});
  }
  if (tail_.count > 0) cycle_in_tail(tail_);
  for (std::size_t s = first_in_tail_; s-- > 0;) {
    const Stage& stage = stages_[s];
    P* const correction = stages_[s + 1].result;
    if (!stage.moves.empty()) {
      stage.moves.back().run(correction, stage.result);
      continue;
    }
    const bool is_level = stage.level.inverse_diagonal != nullptr;
    stage.coarse_halo.exchange(correction);
    for_each_point<P>("twill::stencil::interpolate", stage.transfer.fine,
                      Interpolate<P>{stage.transfer, correction, stage.level.iterate, is_level});
    if (!is_level) continue;
    stage.wide_halo.exchange(stage.level.iterate);
    smooth_on_way_up(stage.level);
  }
  return stages_.front().result;
}

#define TWILL_INSTANTIATE(P) template class Hierarchy<P>;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
