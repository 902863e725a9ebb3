#include <algorithm>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/kernel/detail/nested/nested_matrix.hpp>
#include <twill/algorithms/kernel/detail/nested_product.hpp>
#include <twill/algorithms/kernel/detail/sampled_rows.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/random.hpp>

namespace twill::detail::kernel {
namespace {

constexpr int most_builds = 3;

/// Of its product with a random vector, as a root mean square over sampled rows; NaN unless all rows are finite.
template <class T>
double error_of(const KernelSystem<T>& system, const NestedMatrix<T>& matrix) {
  const Vector<T> x(system.sources.rows());
  const Vector<T> y(system.targets.rows());
  x.fill(RandomEntries<T>(8));
  matrix(x.local(), y.local());
  if (std::isnan(norm(y) * 0)) return std::numeric_limits<double>::quiet_NaN();
  const SampledRows<T> sample(system, 256, RowsOf::points);
  return std::sqrt(3) * root_mean_square_gap(sample.of(y.local()), sample.product(x.local()));
}

}  // namespace

template <class T>
SortedSystem<T> sorted_along_curve(const KernelSystem<T>& system) {
  const Kokkos::Timer timer;
  const std::vector<double>& lengths = system.entries.length_scales();
  const Stretch<T> sources = stretch_of(system.sources, lengths);
  const Stretch<T> targets = system.is_symmetric ? sources : stretch_of(system.targets, lengths);
  return {{system.communicator, system.entries, sources.points, targets.points, system.is_symmetric, system.ridge},
          sources,
          targets,
          all_reduce_value(system.communicator, timer.seconds(), Reduction::max)};
}

template <class T>
NestedProduct<T> nested_product(const SortedSystem<T>& sorted, const HierarchicalOptions& options, double tolerance,
                                double row_norm) {
  const KernelSystem<T>& system = sorted.system;
  const Index leaf_size = options.nested_leaf_size > 0
                              ? options.nested_leaf_size
                              : nested_leaf_size(system.axes(), tolerance, system.entries.formula() == nullptr);
  const double goal = tolerance * row_norm;
  std::shared_ptr<const NestedMatrix<T>> matrix;
  double allowed = goal;
  double error = std::numeric_limits<double>::infinity();
  for (int build = 0; build < most_builds; ++build) {
    const double earlier = error;
    matrix.reset();
    abort_on_error(system.communicator, [&] {
      matrix = std::make_shared<NestedMatrix<T>>(system.entries, system.is_symmetric ? nullptr : &sorted.targets,
                                                 sorted.sources, leaf_size, allowed);
      error = error_of(system, *matrix);
    });
    if (std::isnan(error)) {
      throw Error(
          "nested bases need a kernel that is finite in the cells round the points, and this one is not; "
          "use the hierarchical method");
    }
    // An error that no longer falls is rounding.
    if (error <= 2 * goal || error > earlier / 2) break;
    allowed *= goal / error / 2;
  }
  Compression compression = matrix->survey();
  compression.tolerance = tolerance;
  compression.error = error == 0 ? 0 : error / row_norm;
  compression.seconds.order = sorted.seconds;
  return {[matrix](const LocalMatrix<const T>& x, const LocalMatrix<T>& y) { (*matrix)(x, y); }, compression};
}

#define TWILL_INSTANTIATE(T)                                           \
  template SortedSystem<T> sorted_along_curve(const KernelSystem<T>&); \
  template NestedProduct<T> nested_product(const SortedSystem<T>&, const HierarchicalOptions&, double, double);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
