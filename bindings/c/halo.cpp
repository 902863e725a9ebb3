#include <twill/bindings/c/boundary.hpp>
#include <twill/comm/detail/halo_views.hpp>
#include <twill/core/detail/shapes.hpp>

namespace twill::detail::c {

/// A field without gaps, and where its ghosts are.
struct GhostedField {
  HaloView view;
  /// Of each of the view's axes; 0 for the components.
  std::array<Index, 4> width;

  Index size() const { return view.extents[0] * view.extents[1] * view.extents[2] * view.extents[3]; }

  /// Copies the ghosts between two fields on the host, from the axis that is `depth` from the slowest.
  void copy_ghosts(char* to, const char* from, int depth = 0) const {
    if (depth == view.axes) return;
    const int axis = view.layout == HaloView::Layout::right ? depth : view.axes - 1 - depth;
    const Index step = view.strides[axis] * view.element_bytes;
    const Index end = view.extents[axis] - width[axis];
    for (const Index first : {Index{0}, end}) std::copy_n(from + first * step, width[axis] * step, to + first * step);
    for (Index i = width[axis]; depth + 1 < view.axes && i < end; ++i)
      copy_ghosts(to + i * step, from + i * step, depth + 1);
  }
};

/// What lasts from beginning to finishing.
struct HaloExchangeState {
  void* field = nullptr;
  /// Where the kernels work, and the memory for that unless it is the field itself.
  char* data = nullptr;
  Lease copy = nullptr;
  std::string fault = {};
};

}  // namespace twill::detail::c

struct twill_halo_s {
  twill::Communicator ranks;
  twill::detail::c::Storage storage;
  twill::detail::c::GhostedField field;
  /// It outlives the plan, which may still be writing to its copy.
  std::shared_ptr<std::optional<twill::detail::c::HaloExchangeState>> exchange;
  twill::detail::ViewHalo plan;
};

namespace twill::detail::c {
namespace {

GhostedField describe_field(const Storage& storage, char order, const DomainDecomposition& box,
                            const std::vector<Index>& width, int components) {
  const auto axes = static_cast<int>(width.size());
  const bool is_left = bindings::capital(order) == 'F';
  GhostedField field{{nullptr, 0, 0, is_left ? HaloView::Layout::left : HaloView::Layout::right, axes + 1}, {}};
  HaloView& view = field.view;
  storage.with_type([&](auto zero) {
    view.element_bytes = sizeof(zero);
    view.alignment = sizeof(Real<decltype(zero)>);
  });
  for (int axis = 0; axis < axes; ++axis) {
    field.width[axis] = width[axis];
    view.extents[axis] = box.count(axis) + 2 * width[axis];
  }
  view.extents[axes] = components;
  checked_product("twill_halo_create: the field's sizes", {view.extents.begin(), view.extents.end()});
  Index stride = 1;
  for (int i = 0; i <= axes; ++i) {
    view.strides[is_left ? i : axes - i] = stride;
    stride *= view.extents[is_left ? i : axes - i];
  }
  return field;
}

/// A rank with a fault still takes part, on spare memory, so that no neighbour is left waiting.
void begin_exchange(const char* call, twill_halo_s& halo, void* field) {
  std::optional<HaloExchangeState>& state = *halo.exchange;
  if (state) {
    state->fault = text(call, ": the last exchange has not been finished");
    return;
  }
  HaloView view = halo.field.view;
  const std::size_t bytes = halo.field.size() * view.element_bytes;
  state = HaloExchangeState{field, static_cast<char*>(field)};
  if (field == nullptr && bytes > 0) state->fault = text(call, ": the field is NULL on rank ", halo.ranks.rank());
  abort_on_error(halo.ranks, [&] {
    require_guest_thread();
    if (field == nullptr || (gpu_shaped && halo.storage.place() == Place::host)) {
      state->copy = shared_workspace(halo.ranks).take_bytes(bytes);
      state->data = static_cast<char*>(state->copy.get());
      if (field != nullptr) copy_bytes(state->data, place_of<MemorySpace>, field, Place::host, bytes);
    }
    view.data = state->data;
    halo.plan.begin({view});
  });
}

void finish_exchange(const char* call, twill_halo_s& halo, void* field) {
  const std::optional<HaloExchangeState> state = std::exchange(*halo.exchange, std::nullopt);
  if (state) halo.plan.finish();
  finish_kernels();
  agree_as_guest(halo.ranks, call, {}, [&] {
    if (!state) throw Error(text(call, ": no exchange has begun"));
    if (!state->fault.empty()) throw Error(state->fault);
    if (state->field != field) throw Error(text(call, ": the field is not the one that the exchange began with"));
    if (!state->copy) return;
    // The caller may have changed other points meanwhile.
    const std::size_t bytes = halo.field.size() * halo.field.view.element_bytes;
    const Lease on_host = shared_workspaces(halo.ranks).host.take_bytes(bytes);
    copy_bytes(on_host.get(), Place::host, state->data, place_of<MemorySpace>, bytes);
    halo.field.copy_ghosts(static_cast<char*>(field), static_cast<const char*>(on_host.get()));
  });
}

}  // namespace

extern "C" {

int twill_halo_create(twill_context context, int type, int memory, char order, int axes, const int64_t* shape,
                      const int64_t* first, const int64_t* count, const int64_t* width, const int* periodic,
                      int fills_corners, int components, twill_halo* halo) {
  const char* call = "twill_halo_create";
  if (halo != nullptr) *halo = nullptr;
  return as_guest(call, [&] {
    const Communicator& ranks = non_null(call, "the context", context)->ranks;
    const Storage storage{type, memory};
    agree_as_guest(ranks, call, {{"the type", type}}, [&] {
      non_null(call, "the place for the handle", halo);
      storage.check(call);
      check_letter(call, "the order", order, "CF");
      if (axes < 1 || axes > 3) throw Error(text(call, ": there must be 1 to 3 axes, and there are ", axes));
      if (components < 1) throw Error(text(call, ": a point must have a component, and has ", components));
      for (const int64_t* list : {shape, first, count, width}) non_null(call, "shape, first, count or width", list);
      for (int axis = 0; axis < axes; ++axis) {
        if (width[axis] < 0 || width[axis] > largest_size) throw Error(text(call, ": a width is ", width[axis]));
      }
    });
    const auto per_axis = [&](const int64_t* list) { return std::vector<Index>(list, list + axes); };
    const auto box = DomainDecomposition::from_block(ranks, per_axis(shape), per_axis(first), per_axis(count));
    HaloOptions options{per_axis(width)};
    if (periodic != nullptr) options.periodic.assign(periodic, periodic + axes);
    options.corners = fills_corners != 0;
    GhostedField field{};
    on_every_rank(ranks, [&] { field = describe_field(storage, order, box, options.width, components); });
    const auto exchange = std::make_shared<std::optional<HaloExchangeState>>();
    *halo = new twill_halo_s{ranks, storage, field, exchange, ViewHalo(box, options, {field.view}, exchange)};
  });
}

int twill_halo_exchange(twill_halo halo, void* field) {
  const char* call = "twill_halo_exchange";
  return as_guest(call, [&] {
    begin_exchange(call, *non_null(call, "the halo", halo), field);
    finish_exchange(call, *halo, field);
  });
}

int twill_halo_begin(twill_halo halo, void* field) {
  const char* call = "twill_halo_begin";
  return as_guest(call, [&] { begin_exchange(call, *non_null(call, "the halo", halo), field); });
}

int twill_halo_finish(twill_halo halo, void* field) {
  const char* call = "twill_halo_finish";
  return as_guest(call, [&] { finish_exchange(call, *non_null(call, "the halo", halo), field); });
}

void twill_halo_destroy(twill_halo halo) {
  destroy(halo);
}
}

}  // namespace twill::detail::c
