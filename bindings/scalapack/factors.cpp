#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/triangular.hpp>
#include <twill/bindings/scalapack/call.hpp>

// Cholesky's factorization, solves with it, and inverses.
namespace twill::detail::scalapack {
namespace {

/// potrf, potri or trtri. Only the last has `diag`.
template <class T>
bool take_in_place(Call& call, Task task, Letter uplo, Letter diag, Index n, const MatrixArgument& a, int* info) {
  if (!call.begin(a, {task, n, n, n})) return false;
  const Triangle triangle = bindings::triangle_of(call.letter(uplo, "LU"));
  const TriangularOptions options{call.letter(diag, "NU") == 'U'};
  call.require(starts_at_square_block(a));
  const Staged<T> staged = call.matrix<T>(a, n, n, Access::update);
  if (!call.agree()) return false;
  *info = 0;
  try {
    if (task == Task::potrf) potrf(triangle, staged->matrix);
    if (task == Task::potri) potri(triangle, staged->matrix);
    if (task == Task::trtri) trtri(triangle, staged->matrix, options);
  } catch (const PivotError& error) {
    *info = static_cast<int>(error.order());
  }
  staged->write_back();
  return true;
}

template <class T>
bool take_potrs(Call& call, Letter uplo, Index n, Index nrhs, const MatrixArgument& a, const MatrixArgument& b,
                int* info) {
  if (!call.begin(a, {Task::potrs, n, nrhs, n})) return false;
  const Triangle triangle = bindings::triangle_of(call.letter(uplo, "LU"));
  call.require(starts_at_square_block(a) && rows_match(a, b, call.place()));
  const Staged<T> factor = call.matrix<T>(a, n, n, Access::read);
  const Staged<T> result = call.matrix<T>(b, n, nrhs, Access::update);
  call.require_apart(factor, result);
  if (!call.agree()) return false;
  potrs<T>(triangle, factor->matrix, result->matrix);
  result->write_back();
  *info = 0;
  return true;
}

}  // namespace

#define TWILL_POTRF_OR_POTRI(name, T, task)                                                              \
  extern "C" void name##_(Letter uplo, Integer n, TWILL_MATRIX(T, a), int* info) {                       \
    TWILL_INTERCEPT(name, take_in_place<T>(call, task, uplo, "N", *n, TWILL_ARGUMENT(a), info), uplo, n, \
                    TWILL_NAMES(a), info);                                                               \
  }
#define TWILL_POTRF(name, T) TWILL_POTRF_OR_POTRI(name, T, Task::potrf)
#define TWILL_POTRI(name, T) TWILL_POTRF_OR_POTRI(name, T, Task::potri)
TWILL_ALL_ROUTINES(TWILL_POTRF, potrf)
TWILL_ALL_ROUTINES(TWILL_POTRI, potri)

#define TWILL_TRTRI(name, T)                                                                                           \
  extern "C" void name##_(Letter uplo, Letter diag, Integer n, TWILL_MATRIX(T, a), int* info) {                        \
    TWILL_INTERCEPT(name, take_in_place<T>(call, Task::trtri, uplo, diag, *n, TWILL_ARGUMENT(a), info), uplo, diag, n, \
                    TWILL_NAMES(a), info);                                                                             \
  }
TWILL_ALL_ROUTINES(TWILL_TRTRI, trtri)

#define TWILL_POTRS(name, T)                                                                                         \
  extern "C" void name##_(Letter uplo, Integer n, Integer nrhs, TWILL_MATRIX(const T, a), TWILL_MATRIX(T, b),        \
                          int* info) {                                                                               \
    TWILL_INTERCEPT(name, take_potrs<T>(call, uplo, *n, *nrhs, TWILL_ARGUMENT(a), TWILL_ARGUMENT(b), info), uplo, n, \
                    nrhs, TWILL_NAMES(a), TWILL_NAMES(b), info);                                                     \
  }
TWILL_ALL_ROUTINES(TWILL_POTRS, potrs)

}  // namespace twill::detail::scalapack
