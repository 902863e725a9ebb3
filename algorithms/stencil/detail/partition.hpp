#pragma once

#include <twill/comm/detail/halo_plan.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/cuts.hpp>
#include <twill/core/pack.hpp>

// Arrays with their ghosts in place, for stencils. They always have three axes: planes, rows, and the points of a row,
// which lie together. A mesh of two dimensions has planes of one row.
namespace twill::detail::stencil {

/// Two sweeps in one pass need so many layers.
inline constexpr Index ghost_layers = 2;

/// A whole pack may be read wherever its first entry is a point, or lies within a pack of one in its row.
struct PaddedBlock {
  Index count[3];
  Index plane;
  Index pitch;

  KOKKOS_FORCEINLINE_FUNCTION Index at(Index i, Index j, Index l) const { return i * plane + j * pitch + l; }
  /// The same point in a Vector.
  KOKKOS_FORCEINLINE_FUNCTION Index flat(Index i, Index j, Index l) const { return (i * count[1] + j) * count[2] + l; }
  KOKKOS_FORCEINLINE_FUNCTION Index stride(int axis) const { return axis == 0 ? plane : axis == 1 ? pitch : 1; }
  KOKKOS_FORCEINLINE_FUNCTION bool has_middle_axis() const { return plane != pitch; }
  KOKKOS_FORCEINLINE_FUNCTION Index points() const { return count[0] * count[1] * count[2]; }
};

template <class T>
struct PaddedArray {
  Array<T> memory;
  /// The block's first point.
  T* data = nullptr;
};

/// Fills the ghosts of any array of one block and entry size. It does nothing where no rank has a ghost to fill.
class PaddedHalo {
 public:
  PaddedHalo() = default;
  explicit PaddedHalo(std::shared_ptr<HaloPlan> plan) : plan_(std::move(plan)) {}

  void exchange(void* data) const;

 private:
  std::shared_ptr<HaloPlan> plan_;
};

/// How a box of points is cut among the ranks, which fill the grid in C order. A range may be empty.
struct Partition {
  Communicator communicator;
  std::array<Cuts, 3> cuts;
  std::array<bool, 3> periodic;
  bool has_middle_axis;

  Index size(int axis) const { return cuts[axis].back(); }
  Index points() const { return size(0) * size(1) * size(2); }
  /// The ranges that hold something.
  Index parts(int axis) const;
  Index busy_ranks() const { return parts(0) * parts(1) * parts(2); }

  Box block_of(int rank) const;
  Box own() const { return block_of(communicator.rank()); }
  DomainDecomposition decomposition() const;

  PaddedBlock padded() const;
  Index padded_entries() const;

  /// Local. Its own points are unspecified, and all else holds `ghost`.
  template <class T>
  PaddedArray<T> array(T ghost = 0) const;

  /// Of an array that would start at `memory`.
  template <class T>
  T* first_point(T* memory) const;

  /// Collective. For all layers with their corners, or for one layer along one axis.
  PaddedHalo wide_halo(Index entry_bytes) const;
  PaddedHalo halo_along(int axis, Index entry_bytes) const;

 private:
  bool has_ghosts(int axis) const { return periodic[axis] || parts(axis) > 1; }
  Index leading_entries() const;
  PaddedHalo halo(const BoxPoint& width, Index entry_bytes) const;
};

}  // namespace twill::detail::stencil
