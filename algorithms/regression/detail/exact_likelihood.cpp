// With w = A⁻¹(y − Hβ), a target's log likelihood has the derivative −tr((A⁻¹ − w·wᵀ/σ²)·D)/2, where D is that of A. So
// the gradient costs one inverse, and N² for each parameter.
#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/hermitian.hpp>
#include <twill/algorithms/regression/detail/dense_covariance.hpp>
#include <twill/algorithms/regression/detail/exact_likelihood.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/runs.hpp>

namespace twill::detail::regression {

ExactLikelihood::ExactLikelihood(Sample sample)
    : sample_(std::move(sample)),
      matrix_(Grid(sample_.communicator()), sample_.count(), sample_.count()),
      line_(sample_.communicator(), sample_.communicator().size(), 1) {}

Likelihood ExactLikelihood::operator()(const Covariance& covariance, const FreeParameters& free) const {
  const Region region("twill::regression::exact_likelihood");
  const Index n = sample_.count();
  const double ridge = std::max(covariance.ridge, least_ridge_of_factor);
  const PointSet<double> points = in_length_scales(sample_.points_of(sample_.table.everywhere().all()), covariance);
  if (!factor_covariance(covariance.family, ridge, points.all(), matrix_))
    return {-std::numeric_limits<double>::infinity()};

  const MatrixLayout even{evenly(n, line_.rows()).block, 0};
  const LocalMatrix<const double> columns = as_matrix(sample_.columns_of(sample_.table.even()));
  const Matrix<double> solved(line_, n, sample_.columns(), even);
  copy_block(whole(solved.local()), whole(columns));
  potrs<double>(Triangle::lower, matrix_, solved);
  SmallMatrix products = cross_products<double>(sample_.communicator(), solved.local(), columns);
  for (Index j = 0; j < sample_.terms; ++j) {
    for (Index i = 0; i < j; ++i) products(j, i) = products(i, j);
  }
  Profile profile = profile_of(products, sample_.terms, log_determinant_of_square(matrix_), n);
  Likelihood& result = profile.likelihood;
  if (free.count() == 0 || !std::isfinite(result.value)) return result;

  std::vector<double> inverse_amplitudes = result.variances;
  for (double& value : inverse_amplitudes) value = 1 / std::sqrt(value);
  const Matrix<double> weights(line_, n, sample_.targets(), even);
  multiply_rows<double>(1, solved.local(), profile.residuals * diagonal_matrix(inverse_amplitudes), 0, weights.local());
  potri(Triangle::lower, matrix_);
  herk<double>(Triangle::lower, 0.5, weights, -0.5 * sample_.targets(), matrix_);
  result.gradient = traces_with_derivatives(covariance.family, ridge, free, points.all(), matrix_);
  return result;
}

}  // namespace twill::detail::regression
