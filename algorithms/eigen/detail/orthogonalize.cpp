#include <limits>
#include <twill/algorithms/eigen/detail/orthogonalize.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/blas.hpp>

namespace twill::detail {
namespace {

/// Replaces a Gram matrix RᵀR by R⁻¹. A pivot that rounding has destroyed is replaced, for the next round to repair.
void invert_cholesky_factor(const HostMatrix<double>& gram) {
  const Index order = row_count(gram);
  for (Index j = 0; j < order; ++j) {
    const double least = gram(j, j) * std::numeric_limits<double>::epsilon();
    // R's column goes below the diagonal, while the columns before it hold R⁻¹.
    for (Index i = 0; i < j; ++i) {
      gram(j, i) = 0;
      for (Index l = 0; l <= i; ++l) gram(j, i) += gram(l, i) * gram(l, j);
      gram(j, j) -= gram(j, i) * gram(j, i);
    }
    gram(j, j) = 1 / std::sqrt(std::max(gram(j, j), least));
    for (Index i = 0; i < j; ++i) {
      gram(i, j) = 0;
      for (Index l = i; l < j; ++l) gram(i, j) -= gram(i, l) * gram(j, l) * gram(j, j);
    }
    for (Index i = 0; i < j; ++i) gram(j, i) = 0;
  }
}

}  // namespace

Orthogonalizer::Orthogonalizer(const TridiagonalProblem& problem, const double* values, const LocalMatrix<double>& rows)
    : problem_(problem),
      values_(values),
      rows_(rows),
      close_(problem.matrix.norm() / 100),
      overlaps_(problem.workspace.device.take<double>(problem.count, block)),
      copy_(problem.workspace.device.take<double>(row_count(rows), block)),
      gram_(problem.workspace, block * block) {}

void Orthogonalizer::run(Index first, Index end) const {
  for (Index start = first; start < end; start += block) {
    const LocalMatrix<double> columns = column_range(rows_, start, std::min(+block, end - start));
    const Index nearest = std::lower_bound(values_, values_ + start, values_[start] - close_) - values_;
    if (nearest < start) project_out(column_range(rows_, nearest, start - nearest), columns);
    orthonormalize(columns);
  }
}

void Orthogonalizer::project_out(const LocalMatrix<double>& basis, const LocalMatrix<double>& columns) const {
  const LocalMatrix<double> overlaps(overlaps_.view.data(), column_count(basis), column_count(columns));
  local_gemm<double>(1, basis, {true}, columns, {}, 0, overlaps);
  sum_over_ranks(problem_.ranks, overlaps.data(), static_cast<Index>(overlaps.size()));
  local_gemm<double>(-1, basis, {}, overlaps, {}, 1, columns);
}

void Orthogonalizer::orthonormalize(const LocalMatrix<double>& columns) const {
  const Index width = column_count(columns);
  const LocalMatrix<double> gram(gram_.device(), width, width);
  const LocalMatrix<double> copy = column_range(copy_.view, 0, width);
  copy_block(whole(copy), whole<const double>(columns));
  local_gemm<double>(1, copy, {true}, copy, {}, 0, gram);
  gram_.download();
  sum_over_ranks(problem_.ranks, gram_.host(), width * width, Place::host);
  invert_cholesky_factor(HostMatrix<double>(gram_.host(), width, width));
  gram_.upload();
  local_gemm<double>(1, copy, {}, gram, {}, 0, columns);
}

}  // namespace twill::detail
