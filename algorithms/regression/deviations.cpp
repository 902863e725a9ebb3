// A new observation at x has the variance σ²·(1 + ridge − kᵀA⁻¹k), where k holds the kernel between x and the model's
// points. For few points A = L·Lᵀ is factored, and kᵀA⁻¹k is the squared norm of L⁻¹k. For many, x is kriged from some
// of them. Either way every rank has all of the model's points, and the work is in double.
#include <twill/algorithms/data/detail/curve.hpp>
#include <twill/algorithms/data/detail/spread_points.hpp>
#include <twill/algorithms/dense/triangular.hpp>
#include <twill/algorithms/regression/detail/call_checks.hpp>
#include <twill/algorithms/regression/detail/columns.hpp>
#include <twill/algorithms/regression/detail/dense_covariance.hpp>
#include <twill/algorithms/regression/detail/kriging.hpp>
#include <twill/algorithms/regression/detail/process_options.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/region.hpp>

namespace twill {
namespace detail::regression {
namespace {

constexpr const char* deviations_label = "twill::regression::deviations";

template <class T>
struct DivideByLengths {
  LocalMatrix<const T> points;
  Points<double> origin;
  const double* lengths;
  LocalMatrix<double> scaled;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index axis) const {
    scaled(i, axis) = (points(i, axis) - origin(0, static_cast<int>(axis))) / lengths[axis];
  }
};

/// Adds this rank's part of each row's squared norm.
struct AddRowSquares {
  LocalMatrix<const double> local;
  BlockCyclic rows;
  int my_row;
  Index columns;
  double* sums;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    double sum = 0;
    for (Index j = 0; j < columns; ++j) sum += local(i, j) * local(i, j);
    sums[rows.to_global(i, my_row)] = sum;
  }
};

struct DeviationFromSquares {
  const double* explained;
  double ridge;
  double* deviations;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    deviations[i] = std::sqrt(ridge + (explained[i] < 1 ? 1 - explained[i] : 0));
  }
};

struct CountFrom {
  Index first;
  Index* places;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { places[i] = first + i; }
};

template <class T>
struct ScaleByAmplitudes {
  const double* deviations;
  const double* amplitudes;
  LocalMatrix<T> scaled;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    scaled(i, j) = static_cast<T>(deviations[i] * amplitudes[j]);
  }
};

/// Collective. For this rank's queries, and a variance of 1. Returns false if the matrix has no factor.
bool find_exactly(KernelFamily family, double ridge, const Points<double>& known, const SpreadPoints<double>& queries,
                  double* deviations) {
  const Communicator& ranks = queries.rows().communicator();
  const Grid grid(ranks);
  const Matrix<double> factor(grid, known.count, known.count);
  const double rounding = static_cast<double>(known.count) * std::numeric_limits<double>::epsilon();
  if (!factor_covariance(family, std::max(ridge, 4 * rounding), known, factor)) return false;

  const Index batch = std::min(queries.count(), lowered_for_tests(2048, 64) * grid.rows());
  const Matrix<double> room(grid, batch, known.count);
  const auto explained = allocate<LocalMatrix<double>>(deviations_label, batch, 1);
  for (Index first = 0; first < queries.count(); first += batch) {
    std::vector<Index> indices(std::min(batch, queries.count() - first));
    std::iota(indices.begin(), indices.end(), first);
    const PointSet<double> some = queries.picked(indices);
    const Matrix<double> k = room.window(0, 0, some.count(), known.count);
    fill_correlations(family, some.all(), known, k);
    trsm<double>(Side::right, Triangle::lower, 1, transposed(factor), k);
    scale(explained, 0);
    for_each_index(deviations_label, row_count(k.local()),
                   AddRowSquares{k.local(), k.row_map(), grid.row_index(), column_count(k.local()), explained.data()});
    sum_over_ranks(ranks, explained.data(), batch);
    const Index start = std::max(first, queries.first());
    const Index end = std::min(first + some.count(), queries.first() + queries.own().count);
    if (start >= end) continue;
    for_each_index(
        deviations_label, end - start,
        DeviationFromSquares{explained.data() + (start - first), ridge, deviations + (start - queries.first())});
  }
  return true;
}

/// Local.
void find_by_kriging(KernelFamily family, double ridge, const PointSet<double>& known, const Points<double>& queries,
                     int neighbours, double* deviations) {
  const PointSet<double> points(known.count() + queries.count, queries.axes);
  copy_points(along_curve(known, std::vector<double>(queries.axes, 1)).points.all(), points, 0);
  copy_points(queries, points, known.count());
  const Kriging kriging(family, ridge, points, known.count(), neighbours);
  // It bounds the memory of the lists.
  const Index batch = Index{1} << 17U;
  for (Index first = 0; first < queries.count; first += batch) {
    const auto places = allocate<Array<Index>>(deviations_label, std::min(batch, queries.count - first));
    for_each_index(deviations_label, length(places), CountFrom{known.count() + first, places.data()});
    copy_bytes(deviations + first, place_of<MemorySpace>, kriging(places, {}).deviations.data(), place_of<MemorySpace>,
               places.size() * sizeof(double));
  }
}

/// Local. In length scales, from the first point of `origin`, so that an offset costs no digits.
template <class T>
PointSet<double> from_origin(const LocalMatrix<const T>& points, const Points<double>& origin,
                             const std::vector<double>& lengths) {
  PointSet<double> scaled(row_count(points), origin.axes);
  const auto on_device = uploaded(deviations_label, lengths);
  for_each_entry(deviations_label, scaled.count(), origin.axes,
                 DivideByLengths<T>{points, origin, on_device.data(), scaled.matrix()});
  return scaled;
}

template <class T>
void check_deviations(const char* call, const KernelModel<T>& model, const DeviationOptions& options) {
  if (!model.kernel.built_in()) throw Error(text(call, ": needs a built-in kernel, and the model's is a functor"));
  if (model.amplitudes.empty()) {
    throw Error(text(call,
                     ": the model has no variance, as one of format version 1 has none; fit it again to get "
                     "deviations"));
  }
  if (model.points.rows() == 0) throw Error(text(call, ": the model has no points"));
  if (!(std::isfinite(model.ridge) && model.ridge >= 0))
    throw Error(text(call, ": the ridge must be finite and 0 or more, and is ", model.ridge));
  if (options.neighbours < 1 || options.neighbours > most_local_neighbours)
    throw Error(text(call, ": the neighbours must number 1 to ", most_local_neighbours, ", not ", options.neighbours));
}

}  // namespace
}  // namespace detail::regression

template <class T>
Vector<T> predict_deviations(const KernelModel<T>& model, const detail::NotDeduced<Vector<const T>>& points,
                             const DeviationOptions& options) {
  using namespace detail;
  using namespace detail::regression;
  const char* call = "predict_deviations";
  const Region region(deviations_label);
  const Communicator& ranks = model.points.distribution().communicator();
  agree_on_prediction(call, model, points,
                      {{"most_exact_points", options.most_exact_points}, {"the neighbours", options.neighbours}},
                      [&] { check_deviations(call, model, options); });
  const Index axes = model.points.columns();
  const std::optional<BuiltInKernel>& built_in = model.kernel.built_in();
  kernel::agree_on_kernel(call, ranks, built_in, axes);
  const std::vector<double> lengths = kernel::length_of_each_axis(built_in, axes);

  const PointSet<double> own(row_count(model.points.local()), axes);
  widen<T>(model.points.local(), own.matrix());
  const PointSet<double> all = SpreadPoints<double>(ranks, own).everywhere();
  const PointSet<double> known = from_origin<double>(all.matrix(), all.all(), lengths);
  const Vector<T> turned = rotated(model.frame, placed(model.features, model.frame, points, points.distribution()));
  const SpreadPoints<double> queries(ranks, from_origin<T>(turned.local(), all.all(), lengths));

  Vector<T> result(points.distribution(), model.weights.columns());
  abort_on_error(ranks, [&] {
    const KernelFamily family = built_in.value().family;
    const auto unit = allocate<Array<double>>(deviations_label, queries.own().count);
    if (known.count() > options.most_exact_points ||
        !find_exactly(family, model.ridge, known.all(), queries, unit.data()))
      find_by_kriging(family, model.ridge, known, queries.own(), options.neighbours, unit.data());
    std::vector<double> amplitudes = model.amplitudes;
    for (std::size_t j = 0; j < amplitudes.size(); ++j)
      amplitudes[j] = std::abs(amplitudes[j] * model.targets[j].scale);
    const auto on_device = uploaded(deviations_label, amplitudes);
    for_each_entry(deviations_label, length(unit), result.columns(),
                   ScaleByAmplitudes<T>{unit.data(), on_device.data(), result.local()});
  });
  return result;
}

template Vector<float> predict_deviations(const KernelModel<float>&, const Vector<const float>&,
                                          const DeviationOptions&);
template Vector<double> predict_deviations(const KernelModel<double>&, const Vector<const double>&,
                                           const DeviationOptions&);

}  // namespace twill
