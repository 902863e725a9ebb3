#pragma once

#include <twill/algorithms/data/detail/ghosts.hpp>

namespace twill {

/// A rank's points of a Field with their ghosts, for a kernel to capture. It keeps nothing alive.
template <class T>
class FieldView {
 public:
  FieldView() = default;
  FieldView(T* own, const detail::Ghosts& ghosts)
      : own_(own), ghosts_(static_cast<T*>(ghosts.data())), layout_(ghosts.layout()) {}

  /// This rank's points along an axis.
  KOKKOS_FORCEINLINE_FUNCTION Index count(int axis) const { return layout_.count[axis]; }

  /// Indices count from the block's first point, so ghosts lie below 0 and from count(axis) on.
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index i, Index j = 0, Index k = 0) const {
    const bool is_own = layout_.owns(0, i) && layout_.owns(1, j) && layout_.owns(2, k);
    return is_own ? own_[(i * count(1) + j) * count(2) + k] : ghosts_[layout_.offset(i, j, k)];
  }

 private:
  T* own_ = nullptr;
  T* ghosts_ = nullptr;
  detail::GhostLayout layout_ = {};
};

}  // namespace twill
