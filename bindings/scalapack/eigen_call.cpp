#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/triangular.hpp>
#include <twill/algorithms/eigen/detail/standard_form.hpp>
#include <twill/algorithms/eigen/eigh.hpp>
#include <twill/bindings/scalapack/eigen_call.hpp>

namespace twill::detail::scalapack {
namespace {

/// Bits of INFO.
constexpr int values_not_found = 8;
constexpr int b_not_definite = 16;

/// The formulas of the manual pages, for so many vectors.
template <class T>
LeastWork least_work(Task task, Index order, Index vectors, Index block, const GridPlace& place) {
  const auto most = [&](Index size, int processes) {
    return static_cast<double>(BlockCyclic{size, block, processes}.local_size(0));
  };
  const auto n = static_cast<double>(order);
  const auto nb = static_cast<double>(block);
  const double rows = most(order, place.rows);
  const auto share = static_cast<double>(divide_up(vectors, place.ranks()));
  if (task == Task::syevr) {
    const double columns = most(vectors, place.columns);
    const double real =
        5 * n + 2 + (vectors > 0 ? std::max(18 * n, rows * columns + 2 * nb * nb) + (share + 2) * n : 12 * n);
    return is_complex<T> ? LeastWork{n + nb * std::max(3.0, rows + (vectors > 0 ? columns + nb : 1)), real}
                         : LeastWork{real};
  }
  if (task != Task::syevx && task != Task::sygvx) return {};
  const auto nn = static_cast<double>(std::max<Index>({order, block, 2}));
  const double columns = most(std::max<Index>({vectors, block, 2}), place.columns);
  if (vectors == 0) {
    return is_complex<T> ? LeastWork{n + std::max(nb * (rows + 1), 3.0), 5 * nn + 4 * n}
                         : LeastWork{5 * n + std::max(5 * nn, nb * (rows + 1))};
  }
  return is_complex<T>
             ? LeastWork{n + (rows + columns + nb) * nb, 4 * n + std::max(5 * nn, rows * columns) + share * nn}
             : LeastWork{5 * n + std::max(5 * nn, rows * columns + 2 * nb * nb) + share * nn};
}

/// An interval may hold none.
template <class T>
Index known_vectors(const EigenArguments<T>& given) {
  const char range = bindings::capital(*given.part.range);
  if (bindings::capital(*given.job) != 'V' || range == 'V') return 0;
  return range == 'I' ? Index{*given.part.last} - *given.part.first + 1 : given.n;
}

template <class R>
EighOptions options_for(Call& call, Letter uplo, const SpectrumPart<R>& part) {
  EighOptions options;
  options.triangle = bindings::triangle_of(call.letter(uplo, "LU"));
  const char range = call.letter(part.range, "AIV");
  if (range == 'I') {
    options.first_index = call.shared(part.first) - 1;
    options.count = call.shared(part.last) - options.first_index;
  } else if (range == 'V') {
    options.between = Interval{call.shared(part.low), call.shared(part.high)};
    call.require(options.between->low < options.between->high);
  }
  return options;
}

/// Returns how many pairs there are, or nothing if A is not finite or there is no room. A is only read.
template <class T>
std::optional<Index> solve(const Matrix<T>& a, Real<T>* values, const Staged<T>& z, const EighOptions& options) {
  const Eigenvalues<T> found(values, options.count.value_or(a.rows()));
  try {
    return (z ? eigh<T>(a, found, z->matrix, options) : eigvalsh(a, found, options)).count;
  } catch (const Error&) {
    return {};
  }
}

/// As `solve`, but it sets INFO. B becomes its Cholesky factor, and A's triangle is lost.
template <class T>
Index solve_generalized(const EigenArguments<T>& given, const Staged<T>& a, const Staged<T>& b, const Staged<T>& z,
                        const EighOptions& options) {
  const Triangle triangle = options.triangle;
  try {
    potrf(triangle, b->matrix);
  } catch (const PivotError& error) {
    given.failures.unconverged[0] = static_cast<int>(error.order());
    *given.info = b_not_definite;
  }
  b->write_back();
  if (*given.info != 0) return 0;
  eigen::reduce_to_standard_form<T>(*given.type == 1, triangle, a->matrix, b->matrix);
  const std::optional<Index> count = solve(a->matrix, given.values, z, options);
  if (!count) *given.info = values_not_found;
  if (!count || !z) return count.value_or(0);
  const Operand<T> lower = triangle == Triangle::lower ? Operand<T>(b->matrix) : adjoint(b->matrix);
  const Matrix<T> vectors = z->matrix.window(0, 0, given.n, *count);
  if (*given.type == 3) {
    trmm<T>(Side::left, triangle, 1, lower, vectors);
  } else {
    trsm<T>(Side::left, triangle, 1, adjoint(lower), vectors);
  }
  return *count;
}

template <class T>
void report_pairs(const EigenArguments<T>& given, Index count, bool has_vectors, int ranks) {
  given.arrays.report_best_sizes();
  if (given.part.values_found == nullptr || *given.info == b_not_definite) return;
  *given.part.values_found = static_cast<int>(count);
  if (!has_vectors) return;
  *given.part.vectors_found = static_cast<int>(count);
  if (given.failures.unconverged == nullptr) return;
  std::fill_n(given.failures.unconverged, count, 0);
  std::fill_n(given.failures.clusters, 2 * ranks, 0);
  std::fill_n(given.failures.gaps, ranks, Real<T>(-1));
}

}  // namespace

template <class T>
bool take_eigenproblem(Call& call, const std::function<void()>& pass_on, EigenArguments<T> given) {
  const Index n = given.n;
  if (given.arrays.is_query()) call.leave_uncounted();
  const Work work{given.task, n, known_vectors(given), n};
  if (n < 1 || !call.begin(given.a, work) || !given.arrays.query(call, pass_on, given.info)) return false;
  const bool is_generalized = given.task == Task::sygvx;
  const bool has_vectors = call.letter(given.job, "NV") == 'V';
  const EighOptions options = options_for(call, given.uplo, given.part);
  const Index room = options.count.value_or(n);
  // For an interval, only syevr asks beforehand for the vectors' workspace.
  const Index vectors = has_vectors && (!options.between || given.task == Task::syevr) ? room : 0;
  const Index block = Descriptor(given.a.descriptor).columns.block;
  call.require(given.arrays.suffice(least_work<T>(given.task, n, vectors, block, call.place())));

  const Staged<T> a = call.matrix<T>(given.a, n, n, Access::read);
  const Staged<T> b = is_generalized ? call.matrix<T>(given.b, n, n, Access::update) : std::nullopt;
  const Staged<T> z = has_vectors ? call.matrix<T>(given.z, n, room, Access::write) : std::nullopt;
  if (is_generalized) call.require_apart(b, a);
  if (is_generalized && has_vectors) call.require_apart(b, z);
  if (!call.agree(is_generalized ? 3 * bytes_of_square<T>(n) : 0)) return false;

  const std::optional<Index> count =
      is_generalized ? solve_generalized(given, a, b, z, options) : solve(a->matrix, given.values, z, options);
  if (!count) return false;
  if (z) z->write_back(*count);
  report_pairs(given, *count, has_vectors, call.place().ranks());
  return true;
}

#define TWILL_INSTANTIATE(T) template bool take_eigenproblem<T>(Call&, const std::function<void()>&, EigenArguments<T>);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::scalapack
