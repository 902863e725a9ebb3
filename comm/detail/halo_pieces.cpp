#include <twill/comm/detail/halo_pieces.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail {
namespace {

struct AxisStretch {
  int side;
  Index in_receiver;
  Index in_owner;
  Index count;
};

std::vector<AxisStretch> stretches_along(int axis, Index size, const HaloPattern& pattern, const Box& receiver,
                                         const Box& owner) {
  const Index first = receiver.first[axis];
  const Index end = first + receiver.count[axis];
  const Index width = pattern.width[axis];
  const Index bounds[] = {first - width, first, end, end + width};
  const Index farthest_image = pattern.periodic[axis] ? divide_up(width, size) : 0;
  std::vector<AxisStretch> stretches;
  for (int side = 0; side < 3; ++side) {
    for (Index image = -farthest_image; image <= farthest_image; ++image) {
      const Index start = owner.first[axis] + image * size;
      const Index from = larger(bounds[side], start);
      const Index to = smaller(bounds[side + 1], start + owner.count[axis]);
      if (from < to) stretches.push_back({side, from - first, from - start, to - from});
    }
  }
  return stretches;
}

}  // namespace

std::vector<HaloPiece> halo_pieces(const std::vector<Index>& shape, const HaloPattern& pattern, const Box& receiver,
                                   const Box& owner) {
  if (receiver.size() == 0 || owner.size() == 0) return {};
  std::array<std::vector<AxisStretch>, box_axes> along;
  for (int axis = 0; axis < box_axes; ++axis) {
    along[axis] =
        stretches_along(axis, axis < static_cast<int>(shape.size()) ? shape[axis] : 1, pattern, receiver, owner);
    if (along[axis].empty()) return {};
  }
  std::vector<HaloPiece> pieces;
  for (const AxisStretch& a : along[0]) {
    for (const AxisStretch& b : along[1]) {
      for (const AxisStretch& c : along[2]) {
        const int axes_outside = (a.side != 1 ? 1 : 0) + (b.side != 1 ? 1 : 0) + (c.side != 1 ? 1 : 0);
        if (axes_outside == 0 || (axes_outside > 1 && !pattern.corners)) continue;
        pieces.push_back({region_at(a.side, b.side, c.side),
                          {a.in_receiver, b.in_receiver, c.in_receiver},
                          {a.in_owner, b.in_owner, c.in_owner},
                          {a.count, b.count, c.count}});
      }
    }
  }
  return pieces;
}

}  // namespace twill::detail
