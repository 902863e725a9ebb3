#pragma once

#include <array>
#include <twill/comm/halo.hpp>
#include <twill/tests/support/lists.hpp>
#include <twill/tests/support/world.hpp>

namespace twill::test {

/// A field for a halo exchange, and what a serial loop says that it must hold.
template <class View>
class HaloField {
  using Value = typename View::value_type;
  static constexpr int view_axes = static_cast<int>(View::rank);

 public:
  HaloField(const DomainDecomposition& blocks, const HaloOptions& options, int seed, Index components = 1)
      : blocks_(blocks), options_(options), seed_(seed) {
    const int axes = static_cast<int>(blocks.shape().size());
    if (options.width.size() == 1) options_.width.assign(axes, options.width[0]);
    if (options.periodic.size() == 1) options_.periodic.assign(axes, options.periodic[0]);
    extents_[axes] = components;
    for (int axis = 0; axis < axes; ++axis) extents_[axis] = blocks.count(axis) + 2 * options_.width[axis];
    typename View::array_layout layout;
    Index size = 1;
    for (int axis = 0; axis < view_axes; ++axis) {
      layout.dimension[axis] = extents_[axis];
      if constexpr (std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>) {
        layout.stride[axis] = 2 * size;
        size *= extents_[axis] + 1;
      } else {
        size *= extents_[axis];
      }
    }
    memory_ = List<Value>("field", 2 * size);
    view = View(memory_.data(), layout);
    reset();
  }

  void reset() const { detail::copy_across(memory_, to_device(expected(false))); }

  /// The gaps of a strided View count too.
  testing::AssertionResult is_filled() const {
    const std::vector<Value> found = to_vector(memory_);
    const std::vector<Value> wanted = expected(true);
    const auto place = std::mismatch(found.begin(), found.end(), wanted.begin()).first - found.begin();
    if (place == static_cast<Index>(found.size())) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "entry " << place << " of field " << seed_ << " is " << found[place]
                                       << ", not " << wanted[place];
  }

  View view;

 private:
  std::vector<Value> expected(bool after_exchange) const {
    const int axes = static_cast<int>(blocks_.shape().size());
    std::vector<Value> values(memory_.size(), static_cast<Value>(-1 - blocks_.communicator().rank()));
    for (Index entry = 0; entry < static_cast<Index>(view.size()); ++entry) {
      Index offset = 0;
      Index code = seed_;
      int axes_outside = 0;
      bool exists = true;
      Index rest = entry;
      for (int axis = 0; axis < view_axes; rest /= extents_[axis++]) {
        Index i = rest % extents_[axis];
        offset += i * static_cast<Index>(view.stride(axis));
        if (axis < axes) {
          const Index n = std::max<Index>(blocks_.shape()[axis], 1);
          i -= options_.width[axis];
          axes_outside += i < 0 || i >= blocks_.count(axis) ? 1 : 0;
          i += blocks_.first(axis);
          if (options_.periodic[axis]) i = (i % n + n) % n;
          exists = exists && i >= 0 && i < n && blocks_.count(axis) > 0;
        }
        code = code * 101 + i;
      }
      const int reach = !after_exchange ? 0 : options_.corners ? axes : 1;
      if (exists && axes_outside <= reach)
        values[offset] = static_cast<Value>(code % (sizeof(Value) < 4 ? 113 : 9999991));
    }
    return values;
  }

  DomainDecomposition blocks_;
  HaloOptions options_;
  int seed_;
  std::array<Index, 4> extents_{1, 1, 1, 1};
  List<Value> memory_;
};

template <class Data>
using RightField = HaloField<Kokkos::View<Data, Kokkos::LayoutRight, MemorySpace>>;
template <class Data>
using LeftField = HaloField<Kokkos::View<Data, Kokkos::LayoutLeft, MemorySpace>>;
template <class Data>
using StridedField = HaloField<Kokkos::View<Data, Kokkos::LayoutStride, MemorySpace>>;

/// One plan for all the fields, used both ways.
template <class... Fields>
void expect_serial_fill(const DomainDecomposition& blocks, const HaloOptions& options, const Fields&... fields) {
  const auto expect_filled_and_reset = [](const auto& field) {
    EXPECT_TRUE(field.is_filled());
    field.reset();
  };
  HaloExchange halo(blocks, options, fields.view...);
  halo.exchange(fields.view...);
  (expect_filled_and_reset(fields), ...);
  halo.begin(fields.view...);
  while (!halo.test()) {
  }
  halo.finish();
  (expect_filled_and_reset(fields), ...);
}

}  // namespace twill::test
