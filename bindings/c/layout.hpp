#pragma once

#include <twill/bindings/c/boundary.hpp>

struct twill_grid_s {
  twill::Grid grid;
};

struct twill_layout_s {
  twill::detail::c::Storage storage;
  twill::detail::MatrixShape shape;
  twill::Index leading_dimension;
  /// Where a window starts in this rank's array.
  twill::Index first_entry = 0;

  const twill::Communicator& ranks() const { return shape.grid.communicator(); }
};

namespace twill::detail::c {

template <class T>
using CallerMatrix = std::optional<bindings::StagedMatrix<T>>;

/// Local. A caller's matrix, which must have the type of the call's `leading` one.
template <class T>
CallerMatrix<T> stage(const char* call, const char* name, const void* data, twill_layout layout,
                      const twill_layout_s& leading, Access access) {
  non_null(call, text("the layout of ", name).c_str(), layout);
  if (layout->storage.type != leading.storage.type) {
    throw Error(text(call, ": the type of ", name, " differs from that of another matrix"));
  }
  const char* first = nullptr;
  if (layout->shape.local_rows() > 0 && layout->shape.local_columns() > 0) {
    first = static_cast<const char*>(non_null(call, name, data)) + layout->first_entry * sizeof(T);
  }
  return bindings::StagedMatrix<T>(layout->shape, first, layout->leading_dimension, layout->storage.place(), access,
                                   shared_workspaces(leading.ranks()));
}

/// Calls work(zero, layout) for the first layout that is not NULL, so that a rank which lacks another can still tell
/// the others.
template <class Work>
int with_matrices(const char* call, std::initializer_list<twill_layout> layouts, const Work& work) {
  return as_guest(call, [&] {
    const auto found = std::find_if(layouts.begin(), layouts.end(), [](twill_layout one) { return one != nullptr; });
    if (found == layouts.end()) throw Error(text(call, ": the layout is NULL"));
    const twill_layout_s& leading = **found;
    leading.storage.with_type([&](auto zero) { work(zero, leading); });
    trim_shared_workspace(leading.ranks());
  });
}

}  // namespace twill::detail::c
