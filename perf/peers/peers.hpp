#pragma once

#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/eigen_input.hpp>
#include <twill/perf/elliptic_input.hpp>
#include <twill/perf/jacobi_input.hpp>
#include <twill/perf/kernel_input.hpp>
#include <twill/perf/kronecker_input.hpp>
#include <twill/perf/product_input.hpp>
#include <twill/perf/triangle_input.hpp>
#include <utility>

namespace twill::perf {

/// A C or Fortran library's routine for T's precision.
template <class T, class Single, class Double>
auto routine_for(Single* for_float, Double* for_double) {
  return std::get < std::is_same_v<Real<T>, float> ? 0 : 1 > (std::pair(for_float, for_double));
}

inline const char* letter_of(Triangle triangle) {
  return triangle == Triangle::lower ? "L" : "U";
}

/// A build for another machine notes nothing.
inline void note_missing_cusolver(Problem& problem) {
  if (detail::vendor::device_api == detail::DeviceApi::cuda) {
    problem.notes.emplace_back("this build has no cuSOLVER to compare with");
  }
}

// Each of these is collective, and adds a tuned contender to a problem, or a note that says why it cannot.

/// One call of BLAS on all the cores of rank 0's node, or of cuBLAS on rank 0's GPU.
template <class T>
void add_vendor_gemm(Problem& problem, const ProductInput<T>& input);

/// ScaLAPACK's p?gemm, on the host, at the best of every grid and a range of blocks: once with the panels that it
/// was built with, and once with the best of those too.
template <class T>
void add_scalapack_gemm(Problem& problem, const ProductInput<T>& input);

/// LAPACK's ?potrf with the better triangle, or BLAS's ?trsm, on all the cores of rank 0's node.
template <class T>
void add_lapack_triangles(Problem& problem, const TriangleInput<T>& input);

/// ScaLAPACK's p?potrf or p?trsm, on the host, at the best of every grid and of ranges of blocks and panels.
template <class T>
void add_scalapack_triangles(Problem& problem, const TriangleInput<T>& input);

/// cuSOLVER's potrf or cuBLAS's trsm on rank 0's GPU. A build for CPUs adds nothing.
template <class T>
void add_cuda_triangles(Problem& problem, const TriangleInput<T>& input);

/// Those of LAPACK's drivers that suit the task, on all the cores of rank 0's node and with the better triangle.
template <class T>
void add_lapack_eigensolvers(Problem& problem, const EigenInput<T>& input);

/// ScaLAPACK's p?syevd or p?heevd, on the host, at the best of every grid, both triangles, a range of blocks and two
/// panels.
template <class T>
void add_scalapack_eigensolver(Problem& problem, const EigenInput<T>& input);

/// ELPA's one-stage and two-stage solvers, in a program of their own with a rank on each core of rank 0's node.
template <class T>
void add_elpa(Problem& problem, const EigenInput<T>& input);

/// cuSOLVER on rank 0's GPU. A build for CPUs adds nothing.
template <class T>
void add_cusolver(Problem& problem, const EigenInput<T>& input);

/// A call of BLAS or cuBLAS for each factor, where add_vendor_gemm makes its one, from the better end of the tensor.
template <class T>
void add_gemm_per_factor(Problem& problem, KroneckerInput<T>& input);

/// One fused, vectorized loop for each sweep, where add_vendor_gemm makes its call. Only the last sums the residual.
template <class T>
void add_plain_sweep(Problem& problem, const JacobiInput<T>& input);

/// hypre's PFMG and SMG in double, on the host with one thread for each rank, alone or in CG and with their best
/// cycles.
template <class T>
void add_hypre(Problem& problem, const EllipticInput<T>& input);

/// For k = 1 in two dimensions: FFTW's sine transforms along both axes, and along one with tridiagonal solves, planned
/// beforehand on all the cores of rank 0's node.
void add_fftw(Problem& problem, const EllipticInput<double>& input);
void add_fftw(Problem& problem, const EllipticInput<float>& input);

/// The Gaussian's product in three dimensions, as a vectorized OpenMP loop over one triangle, on the cores of rank 0's
/// node.
template <class T>
void add_plain_kernel_loop(Problem& problem, const KernelInput<T>& input);

/// The vendor's gemv with the stored matrix, as it is or transposed, where add_vendor_gemm makes its call.
template <class T>
void add_vendor_gemv(Problem& problem, const KernelInput<T>& input);

/// Fills a triangle and calls LAPACK's ?posv, on the same cores.
template <class T>
void add_dense_cholesky(Problem& problem, const KernelInput<T>& input, const Vector<T>& b);

/// The product of Matérn 3/2 on Halton points in two dimensions by hmat-oss, at about this
/// error and the best of its compressions, admissibilities, leaves and trees. A run has a build and so many products
/// or, for 0, one product alone.
template <class T>
void add_hmat_oss(Problem& problem, const KernelInput<T>& input, double error, int products_per_build);

}  // namespace twill::perf
