#pragma once

#include <twill/perf/product_input.hpp>
#include <utility>

namespace twill::perf {

/// A C or Fortran library's routine for T.
template <class T, class Single, class Double>
auto routine_for(Single* for_float, Double* for_double) {
  return std::get < std::is_same_v<T, float> ? 0 : 1 > (std::pair(for_float, for_double));
}

// Each of these is collective, and adds a tuned contender to a problem, or a note that says why it cannot.

/// One call of BLAS on all the cores of rank 0's node, or of cuBLAS on rank 0's GPU.
template <class T>
void add_vendor_gemm(Problem& problem, const ProductInput<T>& input);

/// ScaLAPACK's p?gemm, on the host, at the best of every grid and a range of blocks.
template <class T>
void add_scalapack_gemm(Problem& problem, const ProductInput<T>& input);

}  // namespace twill::perf
