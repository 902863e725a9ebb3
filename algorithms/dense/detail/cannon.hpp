#pragma once

#include <twill/algorithms/dense/detail/product.hpp>

namespace twill::detail {

/// Cannon's algorithm on C's square grid, for any layouts of A and B.
template <class T>
void cannon(const Workers& workers, const Product<T>& product);

}  // namespace twill::detail
