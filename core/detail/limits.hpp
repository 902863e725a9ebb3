#pragma once

#include <climits>
#include <limits>
#include <twill/core/types.hpp>

namespace twill::detail {

/// Sizes beyond which work is split or refused. Tests lower them, to meet at a small size what a large device meets.
struct Limits {
  /// Of one launch over a range. Kokkos before 4.6 finds a CUDA range's stride in 32 bits, and then hangs or repeats.
  Index range_items = Index{1} << 30U;
  /// Of C in one gemm. Kokkos Kernels multiplies its sides in int, and loses AᵀB when that overflows.
  Index gemm_entries = INT_MAX;
  /// Of an allocation that asks for huge pages. A guest raises it.
  std::size_t least_huge_bytes = 0;
  double device_bytes = std::numeric_limits<double>::infinity();
};

Limits& limits();

}  // namespace twill::detail
