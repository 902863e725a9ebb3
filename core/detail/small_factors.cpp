#include <algorithm>
#include <twill/core/detail/arrays.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/lapack.hpp>
#include <twill/core/detail/local_triangles.hpp>
#include <twill/core/detail/small_factors.hpp>
#include <twill/core/detail/team_lanes.hpp>

namespace twill::detail {
namespace {

/// The factor's columns first keep the rows in A's order, which needs no exchange of rows.
struct PivotedCholeskyOnTeam {
  LocalMatrix<double> a;
  LocalMatrix<double> factor;
  /// The diagonal of what remains.
  double* diagonal;
  double noise;
  double least_share;
  /// Their count, and then the rows.
  Index* pivots;

  KOKKOS_INLINE_FUNCTION void operator()(const TeamLanes<double>& lanes, Index /*only*/) const {
    const auto n = static_cast<Index>(a.extent(0));
    lanes.for_each(n, [&](Index i) { diagonal[i] = a(i, i); });
    double least = noise;
    Index count = 0;
    for (; count < n; ++count) {
      const auto peak = lanes.argmax(n, [&](Index i) { return max(Pack<double>::load(diagonal + i, n - i), 0); });
      if (count == 0 && peak.value * least_share > least) least = peak.value * least_share;
      if (!(peak.value > least)) break;
      const Index pivot = peak.index;
      const double root = std::sqrt(peak.value);
      lanes.for_each(n, [&](Index i) {
        double entry = a(larger(i, pivot), smaller(i, pivot));
        for (Index l = 0; l < count; ++l) entry -= factor(i, l) * factor(pivot, l);
        factor(i, count) = entry = i == pivot ? root : entry / root;
        diagonal[i] = i == pivot ? 0 : diagonal[i] - entry * entry;
        if (i == pivot) pivots[1 + count] = pivot;
      });
    }
    lanes.for_each(count * count, [&](Index i) { a(i % count, i / count) = factor(pivots[1 + i % count], i / count); });
    lanes.once([&] { pivots[0] = count; });
  }
};

template <class To, class From>
struct CopyLowerEntry {
  LocalMatrix<To> to;
  LocalMatrix<From> from;
  double shift;
  double growth;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    to(i, j) = static_cast<To>(i > j ? from(i, j) : i == j ? (from(i, j) + shift) * growth : 0);
  }
};

}  // namespace

Factorizer usual_factorizer() {
  return gpu_shaped ? Factorizer::kernels : Factorizer::lapack;
}

bool factor_cholesky(const LocalMatrix<double>& a, Workspace& workspace, Factorizer by) {
  const Index n = row_count(a);
  if (by == Factorizer::lapack) return lapack_cholesky(n, a.data());
  const BorrowedMatrix<double> failures = workspace.take<double>(1);
  scale(failures.view, 0);
  factor_lower(a, 0, failures.view.data());
  return downloaded(failures.view.data(), 1)[0] == 0;
}

void invert_lower_triangle(const LocalMatrix<double>& a, Workspace& workspace, Factorizer by) {
  const Index n = row_count(a);
  if (by == Factorizer::lapack) return lapack_invert_triangle(n, a.data());
  const BorrowedMatrix<double> turned = workspace.take<double>(n, n);
  set_identity(turned.view);
  solve_rows(turned.view, a, true, op_transpose);
  local_copy(turned.view, op_transpose, a);
}

std::vector<Index> factor_pivoted_cholesky(const LocalMatrix<double>& a, double noise, double least_share,
                                           Workspace& workspace, Factorizer by) {
  const Index n = row_count(a);
  if (by == Factorizer::lapack) {
    double least = noise;
    for (Index i = 0; i < n; ++i) least = std::max(least, a.data()[i * n + i] * least_share);
    return lapack_pivoted_cholesky(n, a.data(), least);
  }
  const BorrowedMatrix<double> room = workspace.take<double>(n, n + 1);
  const BorrowedMatrix<Index> pivots = workspace.take<Index>(n + 1);
  for_each_on_team<double>(
      "twill::core::pivoted_cholesky", 1,
      PivotedCholeskyOnTeam{a, room.view, room.view.data() + n * n, noise, least_share, pivots.view.data()});
  const std::vector<Index> found = downloaded(pivots.view.data(), n + 1);
  return {found.begin() + 1, found.begin() + 1 + found[0]};
}

template <class To, class From>
void copy_lower_triangle(const LocalMatrix<To>& to, const LocalMatrix<From>& from, double shift, double growth) {
  for_each_entry("twill::core::lower_triangle", row_count(to), column_count(to),
                 CopyLowerEntry<To, From>{to, from, shift, growth});
}

template void copy_lower_triangle(const LocalMatrix<double>&, const LocalMatrix<double>&, double, double);
template void copy_lower_triangle(const LocalMatrix<double>&, const LocalMatrix<float>&, double, double);
template void copy_lower_triangle(const LocalMatrix<float>&, const LocalMatrix<double>&, double, double);

}  // namespace twill::detail
