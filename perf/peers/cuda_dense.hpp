#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <memory>
#include <twill/perf/peers/peers.hpp>

namespace twill::perf {

/// The handles of cuBLAS and cuSOLVER, and their routines on square matrices without gaps.
class CudaDense {
 public:
  CudaDense() {
    cublasCreate(&blas_);
    cusolverDnCreate(&solver_);
  }
  ~CudaDense() {
    cusolverDnDestroy(solver_);
    cublasDestroy(blas_);
  }
  CudaDense(const CudaDense&) = delete;
  CudaDense& operator=(const CudaDense&) = delete;

  cusolverDnHandle_t solver() const { return solver_; }
  int* info() const { return info_.data(); }

  /// It keeps the largest that it was asked for.
  template <class T>
  T* work(int size) {
    if (work_.size() < size * sizeof(T))
      work_ = Kokkos::View<char*, MemorySpace>("twill::perf::cusolver", size * sizeof(T));
    return reinterpret_cast<T*>(work_.data());
  }

  template <class T>
  void factor(const LocalMatrix<T>& a, Triangle triangle) {
    const cublasFillMode_t fill = triangle == Triangle::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const auto n = static_cast<int>(a.extent(0));
    int size = 0;
    routine_for<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize)(solver_, fill, n, a.data(), n, &size);
    routine_for<T>(cusolverDnSpotrf, cusolverDnDpotrf)(solver_, fill, n, a.data(), n, work<T>(size), size, info());
  }

  template <class T>
  void solve(cublasSideMode_t side, const LocalMatrix<T>& lower, cublasOperation_t op, const LocalMatrix<T>& b) const {
    const auto n = static_cast<int>(b.extent(0));
    const T one = 1;
    routine_for<T>(cublasStrsm, cublasDtrsm)(blas_, side, CUBLAS_FILL_MODE_LOWER, op, CUBLAS_DIAG_NON_UNIT, n, n, &one,
                                             lower.data(), n, b.data(), n);
  }

 private:
  cublasHandle_t blas_ = nullptr;
  cusolverDnHandle_t solver_ = nullptr;
  Kokkos::View<int, MemorySpace> info_{"twill::perf::cusolver"};
  Kokkos::View<char*, MemorySpace> work_;
};

}  // namespace twill::perf
