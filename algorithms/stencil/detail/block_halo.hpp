#pragma once

#include <twill/algorithms/data/detail/ghosts.hpp>
#include <twill/algorithms/stencil/rectangle.hpp>

// A row has one x, and lies together in memory. Rows and columns count from a block's first point.
namespace twill::detail::stencil {

struct Patch {
  Index first_row;
  Index rows;
  Index first_column;
  Index columns;
};

/// Where a rank's block lies in the rectangle.
inline Patch own_patch(const DomainDecomposition& blocks) {
  return {blocks.first(0), blocks.count(0), blocks.first(1), blocks.count(1)};
}

/// A GhostLayout of two axes, which takes a kernel fewer registers.
struct PlaneLayout {
  Index rows;
  Index columns;
  Index ghost_rows;
  Index ghost_columns;

  KOKKOS_FORCEINLINE_FUNCTION Index offset(Index i, Index j) const {
    return GhostLayout{{rows, columns, 1}, {ghost_rows, ghost_columns, 0}}.offset(i, j, 0);
  }
};

template <class T>
struct GhostedBlock {
  const T* own;
  const T* ghosts;
  PlaneLayout layout;

  KOKKOS_FORCEINLINE_FUNCTION const T* at(Index i, Index j) const {
    const bool is_own = i >= 0 && i < layout.rows && j >= 0 && j < layout.columns;
    return is_own ? own + i * layout.columns + j : ghosts + layout.offset(i, j);
  }
};

/// The ghosts of one column of a Vector at a time.
template <class T>
class BlockHalo {
 public:
  /// Collective. An axis with one rank gets no ghosts.
  BlockHalo(const DomainDecomposition& blocks, const std::vector<int>& grid, Index depth, bool corners,
            ThreadLevel thread_level = ThreadLevel::single) {
    const auto width = [&](int axis) { return grid[axis] > 1 ? smaller(depth, blocks.shape()[axis]) : 0; };
    ghosts_ = std::make_unique<Ghosts>("Helmholtz", blocks,
                                       HaloOptions{{width(0), width(1)}, {false}, corners, thread_level}, sizeof(T));
  }

  /// The result's ghosts are valid after finish().
  GhostedBlock<T> begin(const T* own) {
    ghosts_->begin(own);
    const GhostLayout& layout = ghosts_->layout();
    return {own,
            static_cast<const T*>(ghosts_->data()),
            {layout.count[0], layout.count[1], layout.width[0], layout.width[1]}};
  }
  void poll() { ghosts_->test(); }
  void finish() { ghosts_->finish(); }

 private:
  std::unique_ptr<Ghosts> ghosts_;
};

}  // namespace twill::detail::stencil
