#include <twill/bindings/scalapack/eigen_call.hpp>

// The eigensolvers' signatures. A Hermitian routine differs from its symmetric twin by RWORK and LRWORK.
namespace twill::detail::scalapack {

/// For each set of work arrays: its parameters, and their names.
#define TWILL_W(T) T *work, Integer lwork
#define TWILL_W_NAMES work, lwork
#define TWILL_WR(T) TWILL_W(T), Real<T>*rwork, Integer lrwork
#define TWILL_WR_NAMES work, lwork, rwork, lrwork
#define TWILL_WI(T) TWILL_W(T), int *iwork, Integer liwork
#define TWILL_WI_NAMES work, lwork, iwork, liwork
#define TWILL_WRI(T) TWILL_WR(T), int *iwork, Integer liwork
#define TWILL_WRI_NAMES work, lwork, rwork, lrwork, iwork, liwork

#define TWILL_TAKE_EIGENPROBLEM(T, task, WORK, ...) \
  take_eigenproblem<T>(                             \
      call, pass_on,                                \
      {task, job, uplo, *n, TWILL_ARGUMENT(a), w, TWILL_ARGUMENT(z), WorkArrays<T>(WORK##_NAMES), __VA_ARGS__})

#define TWILL_WHOLE_SPECTRUM(name, T, task, WORK)                                                                 \
  extern "C" void name##_(Letter job, Letter uplo, Integer n, TWILL_MATRIX(T, a), Real<T>* w, TWILL_MATRIX(T, z), \
                          WORK(T), int* info) {                                                                   \
    TWILL_INTERCEPT(name, TWILL_TAKE_EIGENPROBLEM(T, task, WORK, info), job, uplo, n, TWILL_NAMES(a), w,          \
                    TWILL_NAMES(z), WORK##_NAMES, info);                                                          \
  }
#define TWILL_SYEV(name, T) TWILL_WHOLE_SPECTRUM(name, T, Task::syev, TWILL_W)
#define TWILL_HEEV(name, T) TWILL_WHOLE_SPECTRUM(name, T, Task::syev, TWILL_WR)
#define TWILL_SYEVD(name, T) TWILL_WHOLE_SPECTRUM(name, T, Task::syevd, TWILL_WI)
#define TWILL_HEEVD(name, T) TWILL_WHOLE_SPECTRUM(name, T, Task::syevd, TWILL_WRI)
TWILL_REAL_ROUTINES(TWILL_SYEV, syev)
TWILL_COMPLEX_ROUTINES(TWILL_HEEV, heev)
TWILL_REAL_ROUTINES(TWILL_SYEVD, syevd)
TWILL_COMPLEX_ROUTINES(TWILL_HEEVD, heevd)

#define TWILL_BOUNDS(T) const Real<T>*vl, const Real<T>*vu, Integer il, Integer iu
#define TWILL_PART \
  { range, vl, vu, il, iu, m, nz }

#define TWILL_BY_MRRR(name, T, WORK)                                                                             \
  extern "C" void name##_(Letter job, Letter range, Letter uplo, Integer n, TWILL_MATRIX(T, a), TWILL_BOUNDS(T), \
                          int* m, int* nz, Real<T>* w, TWILL_MATRIX(T, z), WORK(T), int* info) {                 \
    TWILL_INTERCEPT(name, TWILL_TAKE_EIGENPROBLEM(T, Task::syevr, WORK, info, TWILL_PART), job, range, uplo, n,  \
                    TWILL_NAMES(a), vl, vu, il, iu, m, nz, w, TWILL_NAMES(z), WORK##_NAMES, info);               \
  }
#define TWILL_SYEVR(name, T) TWILL_BY_MRRR(name, T, TWILL_WI)
#define TWILL_HEEVR(name, T) TWILL_BY_MRRR(name, T, TWILL_WRI)
TWILL_REAL_ROUTINES(TWILL_SYEVR, syevr)
TWILL_COMPLEX_ROUTINES(TWILL_HEEVR, heevr)

/// All that follows the matrices in syevx and sygvx.
#define TWILL_EXPERT(T, WORK)                                                                                          \
  TWILL_BOUNDS(T), const Real<T>*abstol, int *m, int *nz, Real<T>*w, const Real<T>*orfac, TWILL_MATRIX(T, z), WORK(T), \
      int *ifail, int *iclustr, Real<T>*gap, int *info
#define TWILL_EXPERT_NAMES(WORK) \
  vl, vu, il, iu, abstol, m, nz, w, orfac, TWILL_NAMES(z), WORK##_NAMES, ifail, iclustr, gap, info

#define TWILL_BY_BISECTION(name, T, WORK)                                                                              \
  extern "C" void name##_(Letter job, Letter range, Letter uplo, Integer n, TWILL_MATRIX(T, a),                        \
                          TWILL_EXPERT(T, WORK)) {                                                                     \
    TWILL_INTERCEPT(name, TWILL_TAKE_EIGENPROBLEM(T, Task::syevx, WORK, info, TWILL_PART, {ifail, iclustr, gap}), job, \
                    range, uplo, n, TWILL_NAMES(a), TWILL_EXPERT_NAMES(WORK));                                         \
  }
#define TWILL_SYEVX(name, T) TWILL_BY_BISECTION(name, T, TWILL_WI)
#define TWILL_HEEVX(name, T) TWILL_BY_BISECTION(name, T, TWILL_WRI)
TWILL_REAL_ROUTINES(TWILL_SYEVX, syevx)
TWILL_COMPLEX_ROUTINES(TWILL_HEEVX, heevx)

#define TWILL_GENERALIZED(name, T, WORK)                                                                         \
  extern "C" void name##_(Integer type, Letter job, Letter range, Letter uplo, Integer n, TWILL_MATRIX(T, a),    \
                          TWILL_MATRIX(T, b), TWILL_EXPERT(T, WORK)) {                                           \
    TWILL_INTERCEPT(name,                                                                                        \
                    TWILL_TAKE_EIGENPROBLEM(T, Task::sygvx, WORK, info, TWILL_PART, {ifail, iclustr, gap}, type, \
                                            TWILL_ARGUMENT(b)),                                                  \
                    type, job, range, uplo, n, TWILL_NAMES(a), TWILL_NAMES(b), TWILL_EXPERT_NAMES(WORK));        \
  }
#define TWILL_SYGVX(name, T) TWILL_GENERALIZED(name, T, TWILL_WI)
#define TWILL_HEGVX(name, T) TWILL_GENERALIZED(name, T, TWILL_WRI)
TWILL_REAL_ROUTINES(TWILL_SYGVX, sygvx)
TWILL_COMPLEX_ROUTINES(TWILL_HEGVX, hegvx)

}  // namespace twill::detail::scalapack
