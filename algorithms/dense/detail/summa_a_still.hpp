#pragma once

#include <twill/algorithms/dense/detail/product.hpp>

namespace twill::detail {

/// SUMMA with A still: panels of B are broadcast to it, and the partial products are summed and sent to C. The
/// transposed product keeps B still.
template <class T>
void summa_a_still(const Workers& workers, const Product<T>& product);

}  // namespace twill::detail
