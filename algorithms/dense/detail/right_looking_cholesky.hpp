#pragma once

#include <twill/algorithms/dense/detail/product.hpp>

// With A₁₁ = L₁₁·L₁₁ᴴ for a panel's diagonal block, the rest of the panel is L₂₁ = A₂₁·L₁₁⁻ᴴ, and what remains to be
// factored is A₂₂ − L₂₁·L₂₁ᴴ. That update is a step of SUMMA on a triangle. It takes the next panel's columns first, so
// that the next panel is factored and travels while the rest is updated.
namespace twill::detail::dense {

/// Collective. Factors the lower triangle in place. Returns 0, or the order of the first minor that is not positive
/// definite.
template <class T>
Index factor_by_panels(const GemmContext& context, const DistributedView<T>& a);

}  // namespace twill::detail::dense
