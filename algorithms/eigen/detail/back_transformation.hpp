#pragma once

#include <twill/algorithms/eigen/detail/cyclic_triangle.hpp>

namespace twill::detail {

/// Collective. vectors ← Q·vectors for the reflectors that the reduction left in the triangle, `block` at a time.
/// `grid` is that of the vectors. Returns the bytes of the block that this rank gathers.
template <class T>
std::size_t back_transform(const CyclicTriangle<T>& reflectors, const T* taus, Index block, const Spread<T>& vectors,
                           const Grid& grid, Pool& pool);

/// A block's own products cost about block/count of the whole, and a narrow block slows BLAS.
inline Index default_reflector_block(Index n, Index count) {
  return std::clamp<Index>(std::min(n, 2 * count) / 256 * 16, 32, gpu_shaped ? 256 : 192);
}

}  // namespace twill::detail
