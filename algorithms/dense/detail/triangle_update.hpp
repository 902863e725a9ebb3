#pragma once

#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/dense/detail/product.hpp>

namespace twill::detail::dense {

/// multiply_local with beta = 1, for the entries of c that lie in a triangle.
template <class T>
void update_triangle(T alpha, const Oriented<const T>& a, const Oriented<const T>& b, const DistributedView<T>& c,
                     Triangle triangle, Workspace& pool, RequestQueue& pending,
                     OnDiagonal diagonal = OnDiagonal::real_part);

}  // namespace twill::detail::dense
