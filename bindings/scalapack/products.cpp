#include <twill/algorithms/dense/gemm.hpp>
#include <twill/algorithms/dense/hermitian.hpp>
#include <twill/algorithms/dense/triangular.hpp>
#include <twill/bindings/scalapack/call.hpp>

// PBLAS's products and triangular solve.
namespace twill::detail::scalapack {
namespace {

using bindings::operand_of;
using bindings::side_of;
using bindings::triangle_of;

/// A matrix that is rows x columns after its op.
template <class T>
Staged<T> input_with_op(Call& call, const MatrixArgument& argument, char op, Index rows, Index columns) {
  return call.matrix<T>(argument, op == 'N' ? rows : columns, op == 'N' ? columns : rows, Access::read);
}

template <class T>
bool take_gemm(Call& call, Letter transa, Letter transb, Index m, Index n, Index k, const T* alpha,
               const MatrixArgument& a, const MatrixArgument& b, const T* beta, const MatrixArgument& c) {
  if (!call.begin(c, {Task::gemm, m, n, k})) return false;
  const char op_a = call.letter(transa, "NTC");
  const char op_b = call.letter(transb, "NTC");
  const T factor = call.shared(alpha);
  const T keep = call.shared(beta);
  const Staged<T> left = input_with_op<T>(call, a, op_a, m, k);
  const Staged<T> right = input_with_op<T>(call, b, op_b, k, n);
  const Staged<T> sum = call.matrix<T>(c, m, n, keep == T(0) ? Access::write : Access::update);
  call.require_apart(left, sum);
  call.require_apart(right, sum);
  if (!call.agree()) return false;
  gemm<T>(factor, operand_of(op_a, left->matrix), operand_of(op_b, right->matrix), keep, sum->matrix);
  sum->write_back();
  return true;
}

template <class T>
bool take_symm(Call& call, bool is_hermitian, Letter side, Letter uplo, Index m, Index n, const T* alpha,
               const MatrixArgument& a, const MatrixArgument& b, const T* beta, const MatrixArgument& c) {
  const Index order = side_of(*side) == Side::left ? m : n;
  if (!call.begin(c, {Task::symm, m, n, order})) return false;
  const Side where = side_of(call.letter(side, "LR"));
  const Triangle triangle = triangle_of(call.letter(uplo, "LU"));
  const T factor = call.shared(alpha);
  const T keep = call.shared(beta);
  const Staged<T> symmetric = call.matrix<T>(a, order, order, Access::read);
  const Staged<T> other = call.matrix<T>(b, m, n, Access::read);
  const Staged<T> sum = call.matrix<T>(c, m, n, keep == T(0) ? Access::write : Access::update);
  call.require_apart(symmetric, sum);
  call.require_apart(other, sum);
  if (!call.agree()) return false;
  (is_hermitian ? hemm<T> : symm<T>)(where, triangle, factor, symmetric->matrix, other->matrix, keep, sum->matrix, {});
  sum->write_back();
  return true;
}

/// It is herk if the scalars are real.
template <class T, class Scalar>
bool take_syrk(Call& call, Letter uplo, Letter trans, Index n, Index k, const Scalar* alpha, const MatrixArgument& a,
               const Scalar* beta, const MatrixArgument& c) {
  if (!call.begin(c, {Task::syrk, n, n, k})) return false;
  const Triangle triangle = triangle_of(call.letter(uplo, "LU"));
  const char op = call.letter(trans, is_complex<Scalar> ? "NT" : is_complex<T> ? "NC" : "NTC");
  const Scalar factor = call.shared(alpha);
  const Scalar keep = call.shared(beta);
  const Staged<T> input = input_with_op<T>(call, a, op, n, k);
  const Staged<T> sum = call.matrix<T>(c, n, n, Access::update);
  call.require_apart(input, sum);
  if (!call.agree()) return false;
  if constexpr (is_complex<Scalar>) {
    syrk<T>(triangle, factor, operand_of(op, input->matrix), keep, sum->matrix);
  } else {
    herk<T>(triangle, factor, operand_of(op, input->matrix), keep, sum->matrix);
  }
  sum->write_back();
  return true;
}

template <class T>
bool take_triangular(Call& call, Task task, Letter side, Letter uplo, Letter trans, Letter diag, Index m, Index n,
                     const T* alpha, const MatrixArgument& a, const MatrixArgument& b) {
  const Index order = side_of(*side) == Side::left ? m : n;
  const bool is_plain_on_left = side_of(*side) == Side::left && bindings::capital(*trans) == 'N';
  if (!call.begin(b, {task, m, n, order, is_plain_on_left})) return false;
  const Side where = side_of(call.letter(side, "LR"));
  const Triangle triangle = triangle_of(call.letter(uplo, "LU"));
  const char op = call.letter(trans, "NTC");
  const TriangularOptions options{call.letter(diag, "NU") == 'U'};
  const T factor = call.shared(alpha);
  const Staged<T> triangular = call.matrix<T>(a, order, order, Access::read);
  const Staged<T> result = call.matrix<T>(b, m, n, Access::update);
  call.require_apart(triangular, result);
  if (!call.agree()) return false;
  (task == Task::trsm ? trsm<T> : trmm<T>)(where, triangle, factor, operand_of(op, triangular->matrix), result->matrix,
                                           options);
  result->write_back();
  return true;
}

}  // namespace

#define TWILL_GEMM(name, T)                                                                                        \
  extern "C" void name##_(Letter transa, Letter transb, Integer m, Integer n, Integer k, const T* alpha,           \
                          TWILL_MATRIX(const T, a), TWILL_MATRIX(const T, b), const T* beta, TWILL_MATRIX(T, c)) { \
    TWILL_INTERCEPT(name,                                                                                          \
                    take_gemm(call, transa, transb, *m, *n, *k, alpha, TWILL_ARGUMENT(a), TWILL_ARGUMENT(b), beta, \
                              TWILL_ARGUMENT(c)),                                                                  \
                    transa, transb, m, n, k, alpha, TWILL_NAMES(a), TWILL_NAMES(b), beta, TWILL_NAMES(c));         \
  }
TWILL_ALL_ROUTINES(TWILL_GEMM, gemm)

#define TWILL_SYMM_OR_HEMM(name, T, is_hermitian)                                                                   \
  extern "C" void name##_(Letter side, Letter uplo, Integer m, Integer n, const T* alpha, TWILL_MATRIX(const T, a), \
                          TWILL_MATRIX(const T, b), const T* beta, TWILL_MATRIX(T, c)) {                            \
    TWILL_INTERCEPT(name,                                                                                           \
                    take_symm(call, is_hermitian, side, uplo, *m, *n, alpha, TWILL_ARGUMENT(a), TWILL_ARGUMENT(b),  \
                              beta, TWILL_ARGUMENT(c)),                                                             \
                    side, uplo, m, n, alpha, TWILL_NAMES(a), TWILL_NAMES(b), beta, TWILL_NAMES(c));                 \
  }
#define TWILL_SYMM(name, T) TWILL_SYMM_OR_HEMM(name, T, false)
#define TWILL_HEMM(name, T) TWILL_SYMM_OR_HEMM(name, T, true)
TWILL_ALL_ROUTINES(TWILL_SYMM, symm)
TWILL_COMPLEX_ROUTINES(TWILL_HEMM, hemm)

#define TWILL_SYRK_OR_HERK(name, T, Scalar)                                                                           \
  extern "C" void name##_(Letter uplo, Letter trans, Integer n, Integer k, const Scalar* alpha,                       \
                          TWILL_MATRIX(const T, a), const Scalar* beta, TWILL_MATRIX(T, c)) {                         \
    TWILL_INTERCEPT(name, take_syrk<T>(call, uplo, trans, *n, *k, alpha, TWILL_ARGUMENT(a), beta, TWILL_ARGUMENT(c)), \
                    uplo, trans, n, k, alpha, TWILL_NAMES(a), beta, TWILL_NAMES(c));                                  \
  }
#define TWILL_SYRK(name, T) TWILL_SYRK_OR_HERK(name, T, T)
#define TWILL_HERK(name, T) TWILL_SYRK_OR_HERK(name, T, Real<T>)
TWILL_ALL_ROUTINES(TWILL_SYRK, syrk)
TWILL_COMPLEX_ROUTINES(TWILL_HERK, herk)

#define TWILL_TRIANGULAR(name, T, task)                                                                              \
  extern "C" void name##_(Letter side, Letter uplo, Letter trans, Letter diag, Integer m, Integer n, const T* alpha, \
                          TWILL_MATRIX(const T, a), TWILL_MATRIX(T, b)) {                                            \
    TWILL_INTERCEPT(                                                                                                 \
        name,                                                                                                        \
        take_triangular(call, task, side, uplo, trans, diag, *m, *n, alpha, TWILL_ARGUMENT(a), TWILL_ARGUMENT(b)),   \
        side, uplo, trans, diag, m, n, alpha, TWILL_NAMES(a), TWILL_NAMES(b));                                       \
  }
#define TWILL_TRMM(name, T) TWILL_TRIANGULAR(name, T, Task::trmm)
#define TWILL_TRSM(name, T) TWILL_TRIANGULAR(name, T, Task::trsm)
TWILL_ALL_ROUTINES(TWILL_TRMM, trmm)
TWILL_ALL_ROUTINES(TWILL_TRSM, trsm)

}  // namespace twill::detail::scalapack
