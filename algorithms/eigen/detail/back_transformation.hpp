#pragma once

#include <twill/algorithms/eigen/detail/cyclic_triangle.hpp>
#include <twill/core/detail/machine_description.hpp>

// The eigenvectors of A are Q·Z, where Z holds those of the tridiagonal matrix and Q is the product of the reduction's
// reflectors. A block of reflectors is I − V·F·Vᴴ with a small triangular F (the compact WY form), so gemm applies it.
namespace twill::detail::eigen {

/// Collective. vectors ← Q·vectors for the reflectors that a reduction to this bandwidth left in the triangle, `block`
/// at a time. `grid` is that of the vectors. Returns the bytes of the block that this rank gathers.
template <class T>
std::size_t back_transform(const CyclicTriangle<T>& reflectors, const T* taus, Index bandwidth, Index block,
                           const DistributedView<T>& vectors, const Grid& grid, Workspace& pool);

/// A block's own products cost about block/count of the whole, and a narrow block slows BLAS.
inline Index default_reflector_block(Index n, Index count) {
  const Index reach = std::min(n, 2 * count);
  const Index usual = std::clamp<Index>(reach / 256 * 16, 32, smaller(256, Machine::gemm_depth * 3 / 4));
  return smaller(tuned(MachineKey::eigen_reflector_block, usual), larger(32, reach / 4));
}

}  // namespace twill::detail::eigen
