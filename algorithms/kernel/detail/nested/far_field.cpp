// The far sources are not looked at. A few proxies stand for them, on shells round the cell, and most densely on the
// nearest, where the field is roughest. A proxy for m sources with random weights has a random weight √m times as
// large.
#include <algorithm>
#include <cmath>
#include <twill/algorithms/kernel/detail/nested/far_field.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/local_algebra.hpp>
#include <twill/core/random.hpp>

namespace twill::detail::kernel {
namespace {

constexpr double most_outer_shells = 12;

struct Proxies {
  std::vector<Position> places;
  std::vector<double> weights;
};

void add_shell(const FarField& field, double inner, double outer, Index count, Proxies& proxies) {
  const double cells = std::pow(2 * outer + 1, field.axes) - std::pow(2 * inner + 1, field.axes);
  const double weight = std::sqrt(std::min(field.sources, field.occupancy * cells) / static_cast<double>(count));
  const auto first = static_cast<Index>(proxies.places.size());
  for (Index i = 0; i < count; ++i) {
    const auto uniform = [&](Index which) { return (1 + RandomEntries<double>(5)(first + i, which)) / 2; };
    const double gap = inner * std::pow(outer / inner, uniform(most_nested_axes));
    Position place{};
    bool is_far = false;
    for (int axis = 0; axis < field.axes; ++axis) {
      const bool is_face = i / 2 % field.axes == axis;
      const double share = is_face ? static_cast<double>(i % 2) : uniform(axis);
      place[axis] = field.corner[axis] + field.widths[axis] * (share * (2 * gap + 1) - gap);
      if (!field.box.empty()) place[axis] = std::clamp(place[axis], field.box[axis].least, field.box[axis].most);
      is_far = is_far || std::abs((place[axis] - field.corner[axis]) / field.widths[axis] - 0.5) >= 1.499;
    }
    if (!is_far) continue;
    proxies.places.push_back(place);
    proxies.weights.push_back(weight);
  }
}

Proxies proxies_for(const FarField& field, Index columns) {
  const Index unit = std::max<Index>(columns, 24);
  Proxies proxies;
  add_shell(field, 1, 1.25, 2 * unit, proxies);
  add_shell(field, 1.25, 2, unit, proxies);
  const auto shells = static_cast<int>(std::min(most_outer_shells, std::ceil(std::log2(field.farthest / 2))));
  const auto edge = [&](int shell) { return 2 * std::pow(field.farthest / 2, static_cast<double>(shell) / shells); };
  for (int shell = 0; shell < shells; ++shell)
    add_shell(field, edge(shell), edge(shell + 1), std::max<Index>(24, unit / (2 + shell)), proxies);
  return proxies;
}

template <class T>
struct DrawProxyWeights {
  const double* sizes;
  LocalMatrix<T> weights;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    weights(i, j) = static_cast<T>(std::sqrt(3.0) * sizes[i] * RandomEntries<double>(6)(i, j));
  }
};

}  // namespace

template <class T>
PointSet<T> uploaded_points(const std::vector<Position>& positions, int axes) {
  PointSet<T> points(static_cast<Index>(positions.size()), axes);
  const Index stride = points.all().stride;
  std::vector<T> coordinates(stride * axes);
  for (int axis = 0; axis < axes; ++axis) {
    for (Index i = 0; i < points.count(); ++i) coordinates[i + axis * stride] = static_cast<T>(positions[i][axis]);
  }
  copy_bytes(points.axis(0), place_of<MemorySpace>, coordinates.data(), Place::host, coordinates.size() * sizeof(T));
  return points;
}

template <class T>
std::vector<double> random_far_fields(const KernelEntries<T>& entries, const FarField& field,
                                      const std::vector<Position>& positions, Index columns) {
  const char* label = "twill::nested::far_field";
  const Proxies proxies = proxies_for(field, columns);
  if (proxies.places.empty()) return std::vector<double>(positions.size() * columns);
  std::vector<Position> places = positions;
  for (Position& place : places) {
    for (int axis = 0; axis < field.axes; ++axis) place[axis] = field.corner[axis] + field.widths[axis] * place[axis];
  }
  const PointSet<T> targets = uploaded_points<T>(places, field.axes);
  const PointSet<T> sources = uploaded_points<T>(proxies.places, field.axes);
  const auto sizes = uploaded(label, proxies.weights);
  const auto weights = allocate<LocalMatrix<T>>(label, sources.count(), columns);
  for_each_entry(label, sources.count(), columns, DrawProxyWeights<T>{sizes.data(), weights});

  const Index height = std::min(targets.count(), Machine::gemm_depth);
  const auto room = allocate<LocalMatrix<T>>(label, height, sources.count());
  const auto fields = allocate<LocalMatrix<T>>(label, targets.count(), columns);
  for (Index first = 0; first < targets.count(); first += height) {
    const Index rows = std::min(height, targets.count() - first);
    entries.fill(targets.all().some(first, rows), sources.all(), row_range(room, 0, rows));
    local_gemm<T>(1, row_range(room, 0, rows), {}, weights, {}, 0, row_range(fields, first, rows));
  }
  const std::vector<T> found = downloaded(fields.data(), targets.count() * columns);
  return {found.begin(), found.end()};
}

#define TWILL_INSTANTIATE(T)                                                               \
  template PointSet<T> uploaded_points<T>(const std::vector<Position>&, int);              \
  template std::vector<double> random_far_fields(const KernelEntries<T>&, const FarField&, \
                                                 const std::vector<Position>&, Index);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
