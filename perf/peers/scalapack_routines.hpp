#pragma once

#include <cstddef>
#include <twill/core/types.hpp>

// The routines of ScaLAPACK that peers call beside gemm. A matrix is its entries, first row, first column and
// descriptor.
template <class T>
using ScalapackPotrf = void(const char* triangle, const int* n, T* a, const int*, const int*, const int*, int* info,
                            std::size_t);
template <class T>
using PblasTrsm = void(const char* side, const char* triangle, const char* op, const char* diagonal, const int* m,
                       const int* n, const T* alpha, const T* a, const int*, const int*, const int*, T* b, const int*,
                       const int*, const int*);
template <class T>
using ScalapackSyngst = void(const int* type, const char* triangle, const int* n, T* a, const int*, const int*,
                             const int*, const T* b, const int*, const int*, const int*, T* scale, T* work,
                             const int* work_size, int* info, std::size_t);
template <class T>
using ScalapackSyevd = void(const char* job, const char* triangle, const int* n, T* a, const int*, const int*,
                            const int*, T* values, T* z, const int*, const int*, const int*, T* work,
                            const int* work_size, int* iwork, const int* iwork_size, int* info, std::size_t,
                            std::size_t);
template <class R>
using ScalapackHeevd = void(const char* job, const char* triangle, const int* n, Kokkos::complex<R>* a, const int*,
                            const int*, const int*, R* values, Kokkos::complex<R>* z, const int*, const int*,
                            const int*, Kokkos::complex<R>* work, const int* work_size, R* rwork, const int* rwork_size,
                            int* iwork, const int* iwork_size, int* info, std::size_t, std::size_t);

extern "C" {
ScalapackPotrf<float> pspotrf_;
ScalapackPotrf<double> pdpotrf_;
PblasTrsm<float> pstrsm_;
PblasTrsm<double> pdtrsm_;
ScalapackSyngst<float> pssyngst_;
ScalapackSyngst<double> pdsyngst_;
ScalapackSyevd<float> pssyevd_;
ScalapackSyevd<double> pdsyevd_;
ScalapackHeevd<float> pcheevd_;
ScalapackHeevd<double> pzheevd_;
}
