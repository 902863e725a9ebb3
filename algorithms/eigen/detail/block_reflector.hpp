#pragma once

#include <twill/core/types.hpp>

// A product of reflectors, with the last on the left, is I − V·F·Vᴴ (the compact WY form). The lower triangular F
// solves (I + diag(τ)·S)·F = diag(τ), where S is the part of Vᴴ·V below its diagonal.
namespace twill::detail::eigen {

/// F, from gram = Vᴴ·V.
template <class T>
void find_block_factor(const LocalMatrix<T>& factor, const LocalMatrix<T>& gram, const T* taus);

}  // namespace twill::detail::eigen
