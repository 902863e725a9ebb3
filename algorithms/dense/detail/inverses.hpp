#pragma once

#include <twill/algorithms/dense/detail/product.hpp>

// For L = [L₁₁ 0; L₂₁ L₂₂], the inverse has the blocks L₁₁⁻¹, L₂₂⁻¹ and −L₂₂⁻¹·L₂₁·L₁₁⁻¹, and the lower triangle of
// Lᴴ·L has L₁₁ᴴ·L₁₁ + L₂₁ᴴ·L₂₁, L₂₂ᴴ·L₂₂ and L₂₂ᴴ·L₂₁. So both halve the matrix in place, until a block is small enough
// to be given whole to its owners.
namespace twill::detail::dense {

/// Collective. Throws a PivotError that starts with `call` if the diagonal holds a zero.
template <class T>
void require_nonzero_diagonal(const char* call, const Matrix<T>& a);

/// Collective. L ← L⁻¹.
template <class T>
void invert_lower(const GemmContext& context, const DistributedView<T>& lower, bool is_unit);

/// Collective. L ← the lower triangle of Lᴴ·L.
template <class T>
void multiply_adjoint_by_lower(const GemmContext& context, const DistributedView<T>& lower);

}  // namespace twill::detail::dense
