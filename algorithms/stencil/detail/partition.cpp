#include <twill/algorithms/stencil/detail/partition.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::stencil {
namespace {

/// Before the first row and after the last.
constexpr Index padding_margin = in_whole_packs<float>(Pack<float>::width + ghost_layers);

template <class T>
struct FillPadded {
  T* entries;
  T value;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i) const { entries[i] = value; }
};

}  // namespace

void PaddedHalo::exchange(void* data) const {
  if (!plan_) return;
  plan_->field_address(0) = static_cast<char*>(data);
  plan_->begin();
  plan_->finish();
}

Index Partition::parts(int axis) const {
  Cuts distinct = cuts[axis];
  return std::unique(distinct.begin(), distinct.end()) - distinct.begin() - 1;
}

Box Partition::block_of(int rank) const {
  Box block;
  for (int axis = 2; axis >= 0; --axis) {
    const auto ranges = static_cast<int>(cuts[axis].size()) - 1;
    block.first[axis] = cuts[axis][rank % ranges];
    block.count[axis] = cuts[axis][rank % ranges + 1] - block.first[axis];
    rank /= ranges;
  }
  return block.size() > 0 ? block : Box{{0, 0, 0}, {0, 0, 0}};
}

DomainDecomposition Partition::decomposition() const {
  DecompositionState state{communicator, {size(0), size(1), size(2)}, {}, {}};
  for (int rank = 0; rank < communicator.size(); ++rank) state.blocks.push_back(block_of(rank));
  return state.decomposition();
}

PaddedBlock Partition::padded() const {
  const BoxPoint count = own().count;
  const Index pitch = in_whole_packs<float>(count[2] + 2 * ghost_layers);
  return {{count[0], count[1], count[2]}, has_middle_axis ? pitch * (count[1] + 2 * ghost_layers) : pitch, pitch};
}

Index Partition::padded_entries() const {
  const PaddedBlock block = padded();
  return (block.count[0] + 2 * ghost_layers) * block.plane + 2 * padding_margin;
}

template <class T>
PaddedArray<T> Partition::array(T value) const {
  const auto memory = allocate<Array<T>>("twill::stencil::grid", padded_entries());
  if (own().size() > 0) for_each_index("twill::stencil::clear", length(memory), FillPadded<T>{memory.data(), value});
  return {memory, memory.data() + padding_margin + padded().at(ghost_layers, has_middle_axis ? ghost_layers : 0, 0)};
}

PaddedHalo Partition::halo(const BoxPoint& width, Index entry_bytes) const {
  bool has_ghosts = false;
  for (int axis = 0; axis < 3; ++axis)
    has_ghosts = has_ghosts || (width[axis] > 0 && (periodic[axis] || parts(axis) > 1));
  if (!has_ghosts) return {};
  const PaddedBlock block = padded();
  FieldLayout field{entry_bytes, entry_bytes, false};
  field.regions.fill(
      {HaloPlan::first_field_slot, 0, {block.plane * entry_bytes, block.pitch * entry_bytes, entry_bytes}});
  return PaddedHalo(std::make_shared<HaloPlan>(decomposition(), HaloPattern{width, periodic, true}, std::vector{field},
                                               ThreadLevel::single));
}

PaddedHalo Partition::wide_halo(Index entry_bytes) const {
  return halo({ghost_layers, has_middle_axis ? ghost_layers : 0, ghost_layers}, entry_bytes);
}

PaddedHalo Partition::halo_along(int axis, Index entry_bytes) const {
  BoxPoint width{0, 0, 0};
  width[axis] = 1;
  return halo(width, entry_bytes);
}

#define TWILL_INSTANTIATE(T) template PaddedArray<T> Partition::array<T>(T) const;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
