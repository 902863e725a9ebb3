#pragma once

#include <functional>
#include <twill/algorithms/stencil/detail/multigrid/block_move.hpp>
#include <twill/algorithms/stencil/detail/multigrid/stages.hpp>
#include <twill/algorithms/stencil/detail/multigrid/tail.hpp>

namespace twill::detail::stencil {

/// The levels of a network, in the precision P, and a V-cycle through them.
template <class P>
class Hierarchy {
 public:
  /// Collective. `fill` writes the faces and masses of a rank's own points. For `stiffening`, see coarsen_network.
  Hierarchy(const MeshState& mesh, bool has_mass, double stiffening,
            const std::function<void(const Network<P>&)>& fill);

  const Level<P>& finest() const { return stages_.front().level; }
  const PaddedHalo& finest_halo() const { return stages_.front().wide_halo; }

  /// Collective. Approximates A⁻¹b for the finest level's b. The result lasts until the next
  /// one.
  const P* cycle() const;

 private:
  struct Stage {
    Level<P> level = {};
    /// Where the stage's result is, on the way up.
    P* result = nullptr;
    PaddedHalo wide_halo;
    /// The way to the next stage is either a transfer, with a halo on each side, or a move there and one back.
    Transfer<P> transfer = {};
    PaddedHalo fine_halo;
    PaddedHalo coarse_halo;
    std::vector<BlockMove> moves;
    /// What the pointers point into.
    std::vector<Array<P>> coefficients;
    Array<const KeptPoint> kept;
    Array<const FinePoint> origins;
  };

  P* new_array(const Partition& partition, std::vector<Array<P>>& owner);
  void allocate_network(Stage& stage, const Partition& partition, bool has_mass);
  void link(Stage& fine, Stage& coarse, const StageShape& shape, const Partition& coarse_partition);
  void allocate_vectors(const MeshState& mesh, const std::vector<StageShape>& shapes);
  void prepare_tail(const std::vector<StageShape>& shapes, bool is_singular);

  double stiffening_;
  std::vector<Stage> stages_;
  std::vector<Array<P>> arrays_;
  std::size_t first_in_tail_ = 0;
  Array<const TailStage<P>> tail_stages_;
  Array<double> tail_parts_;
  Tail<P> tail_ = {};
};

}  // namespace twill::detail::stencil
