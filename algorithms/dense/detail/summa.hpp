#pragma once

#include <twill/algorithms/dense/detail/product.hpp>

namespace twill::detail {

/// SUMMA with C still, for any layouts of A and B.
template <class T>
void summa(const Workers& workers, const Product<T>& product);

/// The same when A's rows and B's columns are already dealt as C's are. It uses only the workers' row and column.
template <class T>
void aligned_summa(const Workers& workers, const Product<T>& product);

/// How many inner indices to move into place at a time: two panels for each rank of the shorter side of C's grid.
inline Index slab_width(const Workers& workers) {
  return 2 * workers.panel_width * std::min(workers.row.size(), workers.column.size());
}

}  // namespace twill::detail
