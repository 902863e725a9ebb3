#pragma once

#include <cstddef>
#include <twill/core/types.hpp>

// The routines of LAPACK and BLAS that peers call. Fortran passes the lengths of strings last.
template <class T>
using LapackPotrf = void(const char* triangle, const int* n, T* a, const int* lda, int* info, std::size_t);
template <class T>
using BlasTrsm = void(const char* side, const char* triangle, const char* op, const char* diagonal, const int* m,
                      const int* n, const T* alpha, const T* a, const int* lda, T* b, const int* ldb, std::size_t,
                      std::size_t, std::size_t, std::size_t);
template <class T>
using LapackSygst = void(const int* type, const char* triangle, const int* n, T* a, const int* lda, const T* b,
                         const int* ldb, int* info, std::size_t);
template <class T>
using LapackSyevd = void(const char* job, const char* triangle, const int* n, T* a, const int* lda, T* values, T* work,
                         const int* work_size, int* iwork, const int* iwork_size, int* info, std::size_t, std::size_t);
template <class R>
using LapackHeevd = void(const char* job, const char* triangle, const int* n, Kokkos::complex<R>* a, const int* lda,
                         R* values, Kokkos::complex<R>* work, const int* work_size, R* rwork, const int* rwork_size,
                         int* iwork, const int* iwork_size, int* info, std::size_t, std::size_t);
template <class T>
using LapackSyevr = void(const char* job, const char* range, const char* triangle, const int* n, T* a, const int* lda,
                         const T* lower, const T* upper, const int* first, const int* last, const T* tolerance,
                         int* found, T* values, T* z, const int* ldz, int* supports, T* work, const int* work_size,
                         int* iwork, const int* iwork_size, int* info, std::size_t, std::size_t, std::size_t);

extern "C" {
LapackPotrf<float> spotrf_;
LapackPotrf<double> dpotrf_;
BlasTrsm<float> strsm_;
BlasTrsm<double> dtrsm_;
LapackSygst<float> ssygst_;
LapackSygst<double> dsygst_;
LapackSyevd<float> ssyevd_, ssyevd_2stage_;
LapackSyevd<double> dsyevd_, dsyevd_2stage_;
LapackHeevd<float> cheevd_;
LapackHeevd<double> zheevd_;
LapackSyevr<float> ssyevr_;
LapackSyevr<double> dsyevr_;
}
