#include <numeric>
#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/regression/detail/correlation.hpp>
#include <twill/algorithms/regression/detail/dense_covariance.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/error.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail::regression {
namespace {

/// A rank's part of a matrix, with the points of its rows and columns.
struct OwnCorrelations {
  using P = Pack<double>;

  Correlation kernel;
  Points<double> rows;
  Points<double> columns;
  double* entries;
  Index leading;

  KOKKOS_FORCEINLINE_FUNCTION double* at(Index i, Index j) const { return entries + i + j * leading; }

  KOKKOS_FORCEINLINE_FUNCTION P step(Index i, Index j, int axis) const {
    return P::load(rows.data + i + axis * rows.stride) - columns(j, axis);
  }

  KOKKOS_FORCEINLINE_FUNCTION void evaluate(Index i, Index j, P (&value)[1], P (&slope)[1]) const {
    P sum[1] = {};
    for (int axis = 0; axis < rows.axes; ++axis) sum[0] += kernel.term(step(i, j, axis));
    kernel.evaluate(sum, value, slope);
  }
};

struct FillCorrelations {
  OwnCorrelations own;
  TriangleMask mask;
  bool is_triangle;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<double>& lanes, Index j) const {
    lanes.for_packs(is_triangle ? mask.above(j) : 0, own.rows.count, [&](Index i) {
      Pack<double> value[1];
      Pack<double> slope[1];
      own.evaluate(i, j, value, slope);
      value[0].store(own.at(i, j), own.rows.count - i);
    });
  }
};

/// For each column: its sum for each entry of the metric, and then its entry on the diagonal.
struct TraceWithDerivatives {
  using P = Pack<double>;

  OwnCorrelations own;
  TriangleMask mask;
  const MetricEntry* metric;
  Index metric_entries;
  double* sums;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<double>& lanes, Index j) const {
    const Index below = mask.through(j);
    const Index end = own.rows.count;
    double* const mine = sums + j * (metric_entries + 1);
    lanes.once([&] { mine[metric_entries] = below > mask.above(j) ? *own.at(below - 1, j) : 0; });
    lanes.for_packs(below, end, [&](Index i) {
      P value[1];
      P slope[1];
      own.evaluate(i, j, value, slope);
      (P::load(own.at(i, j), end - i) * slope[0]).store(own.at(i, j), end - i);
    });
    for (Index e = 0; e < metric_entries; ++e) {
      const MetricEntry entry = metric[e];
      const auto sum = lanes.sum_packs<1>(below, end, [&](Index i, Sums<double, 1>& part) {
        part.of[0] += P::load(own.at(i, j), end - i) *
                      own.kernel.change(own.step(i, j, entry.axis), own.step(i, j, entry.other_axis));
      });
      // An entry of the matrix stands for its mirror image too.
      lanes.once([&] { mine[e] = sum.of[0].sum() * (entry.axis == entry.other_axis ? 2 : 4); });
    }
  }
};

template <class Launch>
void on_own_part(KernelFamily family, const Points<double>& rows, const Points<double>& columns,
                 const Matrix<double>& a, const Launch& launch) {
  const PointSet<double> own_rows = points_along(rows, a.row_map(), a.grid().row_index());
  const PointSet<double> own_columns = points_along(columns, a.column_map(), a.grid().column_index());
  launch(OwnCorrelations{{family}, own_rows.all(), own_columns.all(), a.local().data(), leading_dimension(a.local())},
         mask_of(a, Triangle::lower));
}

void fill_part(KernelFamily family, const Points<double>& rows, const Points<double>& columns, const Matrix<double>& a,
               bool is_triangle) {
  on_own_part(family, rows, columns, a, [&](const OwnCorrelations& own, const TriangleMask& mask) {
    for_each_on_lanes<double>("twill::regression::correlations", own.columns.count,
                              FillCorrelations{own, mask, is_triangle});
  });
}

}  // namespace

void fill_correlations(KernelFamily family, const Points<double>& rows, const Points<double>& columns,
                       const Matrix<double>& a) {
  fill_part(family, rows, columns, a, false);
}

bool factor_covariance(KernelFamily family, double ridge, const Points<double>& points, const Matrix<double>& a) {
  fill_part(family, points, points, a, true);
  raise_diagonal(a, ridge);
  try {
    potrf(Triangle::lower, a);
  } catch (const PivotError&) {
    return false;
  }
  return true;
}

std::vector<double> traces_with_derivatives(KernelFamily family, double ridge, const FreeParameters& free,
                                            const Points<double>& points, const Matrix<double>& c) {
  const char* label = "twill::regression::traces";
  const auto metric = uploaded(label, free.metric);
  const auto entries = static_cast<Index>(free.metric.size());
  const auto sums = allocate<Array<double>>(label, (entries + 1) * column_count(c.local()));
  on_own_part(family, points, points, c, [&](const OwnCorrelations& own, const TriangleMask& mask) {
    for_each_on_lanes<double>(label, own.columns.count,
                              TraceWithDerivatives{own, mask, metric.data(), entries, sums.data()});
  });
  std::vector<double> traces(free.metric_count + 1);
  const std::vector<double> of_columns = downloaded(sums);
  for (Index i = 0; i < length(sums); ++i) {
    const Index e = i % (entries + 1);
    traces[e < entries ? free.metric[e].parameter : free.metric_count] += of_columns[i];
  }
  traces.back() *= ridge;
  traces.resize(free.count());
  sum_over_ranks(c.grid().communicator(), traces.data(), free.count(), Place::host);
  return traces;
}

}  // namespace twill::detail::regression
