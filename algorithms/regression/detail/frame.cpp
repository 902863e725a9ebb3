#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/regression/detail/columns.hpp>
#include <twill/algorithms/regression/detail/frame.hpp>
#include <twill/algorithms/regression/detail/small_matrix.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail::regression {
namespace {

template <class T>
struct PlaceOnSphere {
  LocalMatrix<const T> features;
  Sphere sphere;
  Index last;
  LocalMatrix<T> points;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    constexpr double radius = 180 / M_PI;
    // Exactly, so that 190° east and 170° west are one place.
    const double east = features(i, sphere.longitude);
    const double longitude = (east - 360 * std::floor(east / 360 + 0.5)) / radius;
    const double latitude = features(i, sphere.latitude) / radius;
    for (Index axis = 0; axis < last; ++axis) points(i, axis) = features(i, axis);
    points(i, sphere.longitude) = static_cast<T>(radius * std::cos(latitude) * std::cos(longitude));
    points(i, sphere.latitude) = static_cast<T>(radius * std::cos(latitude) * std::sin(longitude));
    points(i, last) = static_cast<T>(radius * std::sin(latitude));
  }
};

}  // namespace

template <class T>
void require_latitudes(const char* call, const std::optional<Sphere>& sphere, const Vector<const T>& points) {
  if (!sphere) return;
  const Communicator& ranks = points.distribution().communicator();
  const Interval own = interval_of(points.column_window(sphere->latitude).local().data(), row_count(points.local()));
  const double least = all_reduce_value(ranks, own.least, Reduction::min);
  const double most = all_reduce_value(ranks, own.most, Reduction::max);
  if (least >= -90 && most <= 90) return;
  throw Error(text(call, ": a latitude must lie from -90 to 90 degrees, and one is ", least < -90 ? least : most,
                   "; the longitude is named first"));
}

template <class T>
Vector<T> placed(const std::vector<ModelColumn>& features, const ModelFrame& frame, const Vector<const T>& points,
                 const Distribution& rows) {
  Vector<T> result = in_units(Units::of_system, features, points.local(), rows);
  if (frame.sphere) {
    const Vector<T> angles = std::exchange(result, Vector<T>(rows, points.columns() + 1));
    for_each_index("twill::regression::sphere", rows.local_size(),
                   PlaceOnSphere<T>{angles.local(), *frame.sphere, points.columns(), result.local()});
  }
  if (frame.center.empty()) return result;
  std::vector<ModelColumn> shifts;
  shifts.reserve(frame.center.size());
  for (const double center : frame.center) shifts.push_back({"", 0, center, 1});
  return in_units<T>(Units::of_system, shifts, result.local(), rows);
}

template <class T>
Vector<T> rotated(const ModelFrame& frame, const Vector<T>& points) {
  if (frame.rotation.empty()) return points;
  Vector<T> result(points.distribution(), points.columns());
  multiply_rows<T>(1, points.local(), {points.columns(), points.columns(), frame.rotation}, 0, result.local());
  return result;
}

#define TWILL_INSTANTIATE(T)                                                                            \
  template void require_latitudes(const char*, const std::optional<Sphere>&, const Vector<const T>&);   \
  template Vector<T> placed(const std::vector<ModelColumn>&, const ModelFrame&, const Vector<const T>&, \
                            const Distribution&);                                                       \
  template Vector<T> rotated(const ModelFrame&, const Vector<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::regression
