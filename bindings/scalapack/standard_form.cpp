#include <twill/algorithms/eigen/detail/standard_form.hpp>
#include <twill/bindings/scalapack/work_arrays.hpp>

// sygst and hegst, and their forms with workspace: a generalized eigenproblem becomes a standard one.
namespace twill::detail::scalapack {
namespace {

template <class T>
bool take_sygst(Call& call, const std::function<void()>& pass_on, Integer type, Letter uplo, Index n,
                const MatrixArgument& a, const MatrixArgument& b, Real<T>* scale, std::optional<WorkArrays<T>> arrays,
                int* info) {
  if (arrays && arrays->is_query()) call.leave_uncounted();
  // Only then does ScaLAPACK's syngst have a method of its own.
  const bool is_syngst = arrays && *type == 1 && bindings::triangle_of(*uplo) == Triangle::lower;
  if (!call.begin(a, {is_syngst ? Task::syngst : Task::sygst, n, n, n})) return false;
  if (arrays && !arrays->query(call, pass_on, info)) return false;
  const int problem = call.shared(type);
  const Triangle triangle = bindings::triangle_of(call.letter(uplo, "LU"));
  const GridPlace& place = call.place();
  call.require(problem >= 1 && problem <= 3 && starts_at_square_block(a) && rows_match(a, b, place) &&
               columns_match(a, b, place));
  if (arrays) {
    const Index block = Descriptor(a.descriptor).rows.block;
    const Index most_rows = BlockCyclic{n, block, place.rows}.local_size(0);
    call.require(arrays->suffice({static_cast<double>(block * std::max<Index>(most_rows + 1, 3))}));
  }
  const Staged<T> factor = call.matrix<T>(b, n, n, Access::read);
  const Staged<T> result = call.matrix<T>(a, n, n, Access::update);
  call.require_apart(factor, result);
  if (!call.agree(3 * bytes_of_square<T>(n))) return false;
  try {
    eigen::reduce_to_standard_form<T>(problem == 1, triangle, result->matrix, factor->matrix);
  } catch (const PivotError&) {
    return false;
  }
  result->write_back();
  if (arrays) arrays->report_best_sizes();
  *scale = 1;
  *info = 0;
  return true;
}

}  // namespace

#define TWILL_SYGST(name, T)                                                                                        \
  extern "C" void name##_(Integer type, Letter uplo, Integer n, TWILL_MATRIX(T, a), TWILL_MATRIX(const T, b),       \
                          Real<T>* scale, int* info) {                                                              \
    TWILL_INTERCEPT(name,                                                                                           \
                    take_sygst<T>(call, {}, type, uplo, *n, TWILL_ARGUMENT(a), TWILL_ARGUMENT(b), scale, {}, info), \
                    type, uplo, n, TWILL_NAMES(a), TWILL_NAMES(b), scale, info);                                    \
  }
TWILL_REAL_ROUTINES(TWILL_SYGST, sygst)
TWILL_COMPLEX_ROUTINES(TWILL_SYGST, hegst)

#define TWILL_SYNGST(name, T)                                                                                 \
  extern "C" void name##_(Integer type, Letter uplo, Integer n, TWILL_MATRIX(T, a), TWILL_MATRIX(const T, b), \
                          Real<T>* scale, T* work, Integer lwork, int* info) {                                \
    TWILL_INTERCEPT(name,                                                                                     \
                    take_sygst<T>(call, pass_on, type, uplo, *n, TWILL_ARGUMENT(a), TWILL_ARGUMENT(b), scale, \
                                  WorkArrays<T>(work, lwork), info),                                          \
                    type, uplo, n, TWILL_NAMES(a), TWILL_NAMES(b), scale, work, lwork, info);                 \
  }
TWILL_REAL_ROUTINES(TWILL_SYNGST, syngst)
TWILL_COMPLEX_ROUTINES(TWILL_SYNGST, hengst)

}  // namespace twill::detail::scalapack
