#pragma once

#include <twill/algorithms/regression/detail/small_matrix.hpp>
#include <twill/algorithms/regression/gaussian_process.hpp>

// With the trend's terms as the columns of H, generalized least squares takes β = (HᵀA⁻¹H)⁻¹·HᵀA⁻¹y for A = K +
// ridge·I. The weights are A⁻¹(y − Hβ), and the likeliest variance is (y − Hβ)ᵀA⁻¹(y − Hβ)/N. So one solve for the
// columns of [H, y] gives all three. The calls are collective.
namespace twill::detail::regression {

/// Targets that ordinary least squares has freed of their trend, so that no digits are spent on it.
template <class T>
struct Detrended {
  /// [H, y]. The columns of H are orthogonal, with a mean square of 1.
  Vector<T> columns;
  Index terms;
  /// H = [1, points]·basis.
  SmallMatrix basis;
  /// Of H, for each target.
  SmallMatrix coefficients;
  /// The root mean square of each column of y. It is 0, and so is the column, where only rounding was left.
  std::vector<double> spreads;

  Index targets() const { return columns.columns() - terms; }
};

/// `values` have had the offsets of `targets` taken off. A constant or redundant axis gets no term.
template <class T>
Detrended<T> detrended(Trend trend, const Vector<const T>& points, const Vector<const T>& values,
                       const std::vector<ModelColumn>& targets, const std::optional<Sphere>& sphere = std::nullopt);

/// From A⁻¹·[H, y], sets the model's weights, slopes and amplitudes, and adds the intercepts to its targets' offsets.
template <class T>
void take_solution(Trend trend, const Detrended<T>& data, const Vector<const T>& solution, KernelModel<T>& model);

/// √(yᵀw/N) for each column. Empty unless all are finite.
template <class T>
std::vector<double> amplitudes_of(const Vector<const T>& y, const Vector<const T>& weights);

}  // namespace twill::detail::regression
