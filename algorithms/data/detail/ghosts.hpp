#pragma once

#include <memory>
#include <twill/comm/decomposition.hpp>
#include <twill/comm/halo_options.hpp>

namespace twill::detail {

/// A Vector has no room for ghosts, so they lie apart: first the whole planes before and after the block, then the
/// whole rows that lie beside its own planes, and then the ends of its own rows. Points count from the block's first.
struct GhostLayout {
  Index count[3];
  Index width[3];

  KOKKOS_FORCEINLINE_FUNCTION bool owns(int axis, Index i) const { return i >= 0 && i < count[axis]; }
  KOKKOS_FORCEINLINE_FUNCTION Index whole(int axis) const { return count[axis] + 2 * width[axis]; }

  KOKKOS_FORCEINLINE_FUNCTION Index offset(Index i, Index j, Index k) const {
    if (!owns(0, i)) return (layer(0, i) * whole(1) + width[1] + j) * whole(2) + width[2] + k;
    if (!owns(1, j)) return first_row() + (i * 2 * width[1] + layer(1, j)) * whole(2) + width[2] + k;
    return first_end() + (i * count[1] + j) * 2 * width[2] + layer(2, k);
  }

  Index size() const { return first_end() + count[0] * count[1] * 2 * width[2]; }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Index layer(int axis, Index i) const {
    return width[axis] + (i < 0 ? i : i - count[axis]);
  }
  KOKKOS_FORCEINLINE_FUNCTION Index first_row() const { return 2 * width[0] * whole(1) * whole(2); }
  KOKKOS_FORCEINLINE_FUNCTION Index first_end() const { return first_row() + count[0] * 2 * width[1] * whole(2); }
};

class HaloPlan;

/// The ghosts of one block of entries at a time, which start as zeros, and the plan that fills them.
class Ghosts {
 public:
  /// Collective. An Error about the options starts with `call`.
  Ghosts(const char* call, const DomainDecomposition& blocks, const HaloOptions& options, Index entry_bytes);
  ~Ghosts();
  Ghosts(const Ghosts&) = delete;
  Ghosts& operator=(const Ghosts&) = delete;

  const GhostLayout& layout() const { return layout_; }
  void* data() const { return memory_.data(); }

  /// Keeps `owner` until the exchange has finished.
  void begin(const void* own, std::shared_ptr<void> owner = nullptr);
  bool test();
  void finish();

 private:
  const char* call_;
  GhostLayout layout_ = {};
  Kokkos::View<char*, MemorySpace> memory_;
  std::shared_ptr<std::shared_ptr<void>> in_flight_;
  std::unique_ptr<HaloPlan> plan_;
};

}  // namespace twill::detail
