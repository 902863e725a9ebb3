#include <twill/comm/checks.hpp>
#include <twill/comm/detail/halo_plan.hpp>
#include <twill/comm/detail/halo_views.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail {
namespace {

constexpr const char* halo_call = "HaloExchange";

static_assert(most_halo_fields <= Bases::most - HaloPlan::first_field_slot);

std::string per_axis_text(const HaloView& field, const std::array<Index, 4>& values) {
  return shape_text(std::vector<Index>(values.begin(), values.begin() + field.axes));
}

void agree_on_field(const DomainDecomposition& decomposition, const HaloPattern& pattern, const HaloView& field,
                    std::size_t number) {
  const Communicator& communicator = decomposition.communicator();
  const int axes = static_cast<int>(decomposition.shape().size());
  const std::string name = text("field ", number);
  agree(communicator, halo_call,
        {{"the entry size", field.element_bytes, name.c_str()},
         {"the alignment", field.alignment, name.c_str()},
         {"the layout (0 is left, 1 right, 2 strided)", field.layout, name.c_str()},
         {"the components", field.extents[axes], name.c_str()}},
        [&] {
          if (field.axes != axes && field.axes != axes + 1) {
            throw Error(text(halo_call, ": ", name, " has ", field.axes, " axes, but the decomposition has ", axes));
          }
          std::array<Index, 4> wanted = field.extents;
          for (int axis = 0; axis < axes; ++axis) wanted[axis] = decomposition.count(axis) + 2 * pattern.width[axis];
          if (field.extents != wanted) {
            throw Error(text(halo_call, ": on rank ", communicator.rank(), ", ", name, " is ",
                             per_axis_text(field, field.extents), ", but the block with its ghosts is ",
                             per_axis_text(field, wanted)));
          }
        });
}

/// Components that lie together travel as one point, and others as fields of their own.
void add_layouts(std::vector<FieldLayout>& layouts, const HaloView& field, int slot, int axes, const BoxPoint& width) {
  const Index components = field.extents[axes];
  const Index together = field.layout == HaloView::Layout::right ? components : 1;
  for (Index component = 0; component < components; component += together) {
    RegionLayout region{slot, component * field.strides[axes] * field.element_bytes};
    for (int axis = 0; axis < axes; ++axis) {
      region.strides[axis] = field.strides[axis] * field.element_bytes;
      region.origin += width[axis] * region.strides[axis];
    }
    FieldLayout& layout = layouts.emplace_back(
        FieldLayout{together * field.element_bytes, field.alignment, field.layout == HaloView::Layout::left});
    layout.regions.fill(region);
  }
}

}  // namespace

HaloPattern agree_on_pattern(const char* call, const DomainDecomposition& decomposition, const HaloOptions& options,
                             std::size_t fields) {
  const std::size_t axes = decomposition.shape().size();
  const auto on_axis = [](const auto& values, std::size_t axis) {
    return values.size() == 1 ? values[0] : axis < values.size() ? values[axis] : decltype(values[0] + 0){};
  };
  HaloPattern pattern{{}, {}, options.corners};
  std::vector<CollectiveArgument> arguments{{"the field count", fields},
                                            {"whether corners are filled", options.corners},
                                            {"the thread level", options.thread_level}};
  for (std::size_t axis = 0; axis < box_axes; ++axis) {
    pattern.width[axis] = axis < axes ? on_axis(options.width, axis) : 0;
    pattern.periodic[axis] = axis < axes && on_axis(options.periodic, axis) != 0;
    arguments.emplace_back("the width", pattern.width[axis], axis_names[axis]);
    arguments.emplace_back("the periodicity", pattern.periodic[axis], axis_names[axis]);
  }
  agree(decomposition.communicator(), call, arguments, [&] {
    for (const auto& [name, count] :
         {std::pair("width", options.width.size()), std::pair("periodic", options.periodic.size())}) {
      if (count == 1 || count == axes) continue;
      throw Error(text(call, ": `", name, "` has ", count, " values, but there are ", axes, " axes"));
    }
    for (const Index width : options.width) {
      if (width < 0 || width > largest_size) throw Error(text(call, ": a width of ", width, " is not possible"));
    }
    require_thread_level(call, options.thread_level);
  });
  return pattern;
}

ViewHalo::ViewHalo(const DomainDecomposition& decomposition, const HaloOptions& options, std::vector<HaloView> fields,
                   Lease fields_in_flight)
    : communicator_(decomposition.communicator()), planned_(std::move(fields)) {
  const HaloPattern pattern = agree_on_pattern(halo_call, decomposition, options, planned_.size());
  std::vector<FieldLayout> layouts;
  for (std::size_t i = 0; i < planned_.size(); ++i) {
    agree_on_field(decomposition, pattern, planned_[i], i + 1);
    add_layouts(layouts, planned_[i], HaloPlan::first_field_slot + static_cast<int>(i),
                static_cast<int>(decomposition.shape().size()), pattern.width);
  }
  plan_ =
      std::make_unique<HaloPlan>(decomposition, pattern, layouts, options.thread_level, std::move(fields_in_flight));
}

ViewHalo::~ViewHalo() = default;
ViewHalo::ViewHalo(ViewHalo&& other) noexcept = default;
ViewHalo& ViewHalo::operator=(ViewHalo&& other) noexcept = default;

void ViewHalo::begin(std::initializer_list<HaloView> fields) {
  if (plan_->in_flight()) throw Error(text(halo_call, "::begin: the last exchange has not been finished"));
  std::size_t i = 0;
  for (const HaloView& field : fields) {
    const HaloView& planned = planned_[i];
    if (field.extents != planned.extents || field.strides != planned.strides) {
      // Other ranks may have the right Views, and would wait for this one.
      abort_on_error(communicator_, [&] {
        throw Error(text(halo_call, "::begin: field ", i + 1, " is ", per_axis_text(field, field.extents),
                         " with strides ", per_axis_text(field, field.strides), ", but the plan is for ",
                         per_axis_text(planned, planned.extents), " with strides ",
                         per_axis_text(planned, planned.strides)));
      });
    }
    plan_->field_address(static_cast<int>(i++)) = field.data;
  }
  plan_->begin();
}

bool ViewHalo::test() {
  return plan_->test();
}

void ViewHalo::finish() {
  plan_->finish();
}

}  // namespace twill::detail
