#include <twill/algorithms/stencil/detail/partition.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail::stencil {
namespace {

/// Before the first row and after the last.
constexpr Index padding_margin = in_whole_packs<float>(Pack<float>::width + ghost_layers);

/// Rows start on a multiple of so many entries. Whole packs of 16 would add 6% to a row of 257 points.
constexpr Index row_alignment = std::min(Pack<float>::width, 8);

/// An item is a row's worth of entries, which begins where a row's first point would. The first and last are longer.
template <class T>
struct FillGhosts {
  PaddedBlock block;
  T* first_row;
  Index rows;
  /// The rows before the block's first.
  Index leading_rows;
  T value;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index row) const {
    const Index rows_per_plane = block.plane / block.pitch;
    const Index own = row - leading_rows;
    const bool has_points = own >= 0 && own / rows_per_plane < block.count[0] && own % rows_per_plane < block.count[1];
    const Index first = has_points ? block.count[2] : row == 0 ? -padding_margin : 0;
    const Index end = block.pitch + (row == rows - 1 ? padding_margin : 0);
    lanes.for_each(end - first, [&](Index l) { first_row[row * block.pitch + first + l] = value; });
  }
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
  // Where nothing is exchanged, one layer can lie between the end of a row or plane and the start of the next.
  const auto with_ghosts = [&](int axis) { return count[axis] + (has_ghosts(axis) ? 2 * ghost_layers : 1); };
  const Index pitch = divide_up(with_ghosts(2), row_alignment) * row_alignment;
  return {{count[0], count[1], count[2]}, has_middle_axis ? pitch * with_ghosts(1) : pitch, pitch};
}

Index Partition::leading_entries() const {
  return padded().at(ghost_layers, has_middle_axis ? ghost_layers : 0, 0);
}

Index Partition::padded_entries() const {
  const PaddedBlock block = padded();
  return block.count[0] * block.plane + 2 * (leading_entries() + padding_margin);
}

template <class T>
T* Partition::first_point(T* memory) const {
  return memory + padding_margin + leading_entries();
}

template <class T>
PaddedArray<T> Partition::array(T ghost) const {
  const auto memory = allocate<Array<T>>("twill::stencil::grid", padded_entries());
  const PaddedBlock block = padded();
  const Index rows = (padded_entries() - 2 * padding_margin) / block.pitch;
  for_each_on_lanes<T>(
      "twill::stencil::clear", rows,
      FillGhosts<T>{block, memory.data() + padding_margin, rows, leading_entries() / block.pitch, ghost});
  return {memory, first_point(memory.data())};
}

PaddedHalo Partition::halo(const BoxPoint& width, Index entry_bytes) const {
  const auto exchanges = [&](int axis) { return width[axis] > 0 && has_ghosts(axis); };
  if (!exchanges(0) && !exchanges(1) && !exchanges(2)) return {};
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

#define TWILL_INSTANTIATE(T)                            \
  template PaddedArray<T> Partition::array<T>(T) const; \
  template T* Partition::first_point<T>(T*) const;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
