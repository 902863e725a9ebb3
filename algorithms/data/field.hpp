#pragma once

#include <twill/algorithms/data/blocks.hpp>
#include <twill/algorithms/data/field_view.hpp>
#include <twill/algorithms/data/vector.hpp>

namespace twill {

namespace detail {

void check_field_points(const Distribution& given, Index columns, const Distribution& wanted);

template <class Body>
struct AtEachPoint {
  Body body;
  Index middle;
  /// A block of fewer axes has its last one in the place of the third, so that neighbouring lanes run along it.
  int axes;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index last, Index row) const {
    if (axes == 3) return body(row / middle, row % middle, last);
    body(axes == 2 ? row : last, axes == 2 ? last : Index{0}, Index{0});
  }
};

template <class T, class Value>
struct FillFieldPoint {
  FieldView<T> points;
  Index first[3];
  Value value;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    points(i, j, k) = static_cast<T>(value(first[0] + i, first[1] + j, first[2] + k));
  }
};

}  // namespace detail

/// A distributed array of 1 to 3 axes, with ghosts and the plan that fills them. Its own points are a Vector of one
/// column on distribution_of(its blocks), so solvers take it as it is. It is a handle: copies share all of it.
template <class T>
class Field : public Vector<T> {
  static_assert(!std::is_const_v<T>, "a field whose ghosts are filled cannot be const");

 public:
  /// Collective. Zeros, in the ghosts too.
  explicit Field(const DomainDecomposition& blocks, const HaloOptions& options = {})
      : Field(Vector<T>(distribution_of(blocks)), blocks, options) {}

  /// Collective. Gives ghosts to the points of a vector, which it shares.
  Field(const Vector<T>& points, const DomainDecomposition& blocks, const HaloOptions& options = {})
      : Vector<T>(points),
        blocks_(blocks),
        ghosts_(std::make_shared<detail::Ghosts>("Field", blocks, options, sizeof(T))) {
    detail::check_field_points(points.distribution(), points.columns(), distribution_of(blocks));
  }

  const DomainDecomposition& decomposition() const { return blocks_; }

  FieldView<T> view() const { return {this->local().data(), *ghosts_}; }

  /// Collective. Fills the ghosts. Those beyond the end of an axis that is not periodic are left as they are.
  void exchange() const { (void)exchange(*this); }

  /// Collective, but it checks only locally. Fills this field's ghosts from another vector on the same blocks, such as
  /// an operator's argument, and shows that vector's points with them.
  [[nodiscard]] FieldView<const T> exchange(const Vector<const T>& points) const {
    const FieldView<const T> result = begin(points);
    finish();
    return result;
  }

  /// The same in parts, as for HaloExchange. The ghosts are valid after finish().
  void begin() const { (void)begin(*this); }
  [[nodiscard]] FieldView<const T> begin(const Vector<const T>& points) const {
    detail::check_field_points(points.distribution(), points.columns(), this->distribution());
    ghosts_->begin(points.local().data(), std::make_shared<LocalMatrix<const T>>(points.local()));
    return {points.local().data(), *ghosts_};
  }
  bool test() const { return ghosts_->test(); }
  void finish() const { ghosts_->finish(); }

  /// Local. Calls body(i, j, k) on the device for each of this rank's points, with the indices of a FieldView. Those of
  /// axes that the field lacks are 0.
  template <class Body>
  void for_each_point(const char* label, const Body& body) const {
    const auto axes = static_cast<int>(blocks_.shape().size());
    const Index length = blocks_.count(axes - 1);
    if (length == 0) return;
    for_each_entry(label, length, this->distribution().local_size() / length,
                   detail::AtEachPoint<Body>{body, ghosts_->layout().count[1], axes});
  }

  /// Local. Sets each point to value(i, j, k), which runs on the device and gets global indices.
  template <class Value>
  void fill_points(const Value& value) const {
    detail::FillFieldPoint<T, Value> body{view(), {0, 0, 0}, value};
    for (int axis = 0; axis < static_cast<int>(blocks_.shape().size()); ++axis) body.first[axis] = blocks_.first(axis);
    for_each_point("twill::data::fill", body);
  }

 private:
  DomainDecomposition blocks_;
  std::shared_ptr<detail::Ghosts> ghosts_;
};

}  // namespace twill
