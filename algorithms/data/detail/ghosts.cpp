#include <twill/algorithms/data/detail/ghosts.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/halo_plan.hpp>
#include <twill/core/detail/memory.hpp>
#include <twill/core/detail/shapes.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail {
namespace {

FieldLayout field_with_ghosts_apart(const GhostLayout& layout, Index entry_bytes) {
  FieldLayout field{entry_bytes, entry_bytes, false};
  for (int region = 0; region < region_count; ++region) {
    const int sides[] = {region / 9, region / 3 % 3, region % 3};
    BoxPoint corner;
    for (int axis = 0; axis < box_axes; ++axis) corner[axis] = sides[axis] < 2 ? sides[axis] - 1 : layout.count[axis];
    const Index row = sides[0] == 1 && sides[1] == 1 ? 2 * layout.width[2] : layout.whole(2);
    const Index plane = row * (sides[0] != 1 ? layout.whole(1) : sides[1] != 1 ? 2 * layout.width[1] : layout.count[1]);
    const Index origin =
        layout.offset(corner[0], corner[1], corner[2]) - corner[0] * plane - corner[1] * row - corner[2];
    field.regions[region] = {
        HaloPlan::first_field_slot + 1, origin * entry_bytes, {plane * entry_bytes, row * entry_bytes, entry_bytes}};
  }
  const Index row_bytes = layout.count[2] * entry_bytes;
  field.regions[own_region] = {HaloPlan::first_field_slot, 0, {layout.count[1] * row_bytes, row_bytes, entry_bytes}};
  return field;
}

struct ClearGhostBytes {
  char* bytes;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { bytes[i] = 0; }
};

}  // namespace

Ghosts::Ghosts(const char* call, const DomainDecomposition& blocks, const HaloOptions& options, Index entry_bytes)
    : call_(call), in_flight_(std::make_shared<std::shared_ptr<void>>()) {
  const HaloPattern pattern = agree_on_pattern(call, blocks, options, 1);
  for (int axis = 0; axis < box_axes; ++axis) {
    layout_.count[axis] = DecompositionState::of(blocks).own().count[axis];
    layout_.width[axis] = pattern.width[axis];
  }
  on_every_rank(blocks.communicator(), [&] {
    checked_product(text(call, ": the sizes with ghosts"),
                    {layout_.whole(0), layout_.whole(1), layout_.whole(2), entry_bytes});
    memory_ = allocate<Kokkos::View<char*, MemorySpace>>("twill::data::ghosts", layout_.size() * entry_bytes);
    for_each_index("twill::data::clear", layout_.size() * entry_bytes, ClearGhostBytes{memory_.data()});
  });
  plan_ = std::make_unique<HaloPlan>(blocks, pattern, std::vector{field_with_ghosts_apart(layout_, entry_bytes)},
                                     options.thread_level, in_flight_);
  plan_->field_address(1) = memory_.data();
}

Ghosts::~Ghosts() = default;

void Ghosts::begin(const void* own, std::shared_ptr<void> owner) {
  if (plan_->in_flight()) throw Error(text(call_, "::begin: the last exchange has not been finished"));
  // Messages may outlive an exchange that is dropped, and must find both arrays.
  *in_flight_ = std::make_shared<std::pair<std::shared_ptr<void>, decltype(memory_)>>(std::move(owner), memory_);
  plan_->field_address(0) = static_cast<char*>(const_cast<void*>(own));
  plan_->begin();
}

bool Ghosts::test() {
  return plan_->test();
}

void Ghosts::finish() {
  plan_->finish();
  in_flight_->reset();
}

}  // namespace twill::detail
