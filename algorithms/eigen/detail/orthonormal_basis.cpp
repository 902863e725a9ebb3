#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/gemm.hpp>
#include <twill/algorithms/dense/hermitian.hpp>
#include <twill/algorithms/dense/triangular.hpp>
#include <twill/algorithms/eigen/detail/orthonormal_basis.hpp>
#include <twill/algorithms/eigen/detail/phases.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail::eigen {
namespace {

/// Beyond it, fewer than two digits of some pairs would be right.
template <class T>
constexpr double largest_condition = 0.01 / std::numeric_limits<Real<T>>::epsilon();

template <class T>
struct SquaresOfEntries {
  const T* entries;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, double& sum) const { sum += squared_size(entries[i]); }
};

/// Of a matrix without gaps.
template <class T>
double squared_frobenius_norm(const Matrix<T>& matrix) {
  double sum = 0;
  Kokkos::parallel_reduce("twill::eigen::squares", indices_below(static_cast<Index>(matrix.local().size())),
                          SquaresOfEntries<T>{matrix.local().data()}, sum);
  return all_reduce_value(matrix.grid().communicator(), sum, Reduction::sum);
}

template <class T>
struct DivideColumnsByRoots {
  LocalMatrix<T> local;
  BlockCyclic columns;
  int column_index;
  const Real<T>* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    local(i, j) /= std::sqrt(values[columns.to_global(j, column_index)]);
  }
};

/// Replaces the lower triangle of S by L⁻¹. Returns bounds on S's eigenvalues, or nothing if it is not positive
/// definite.
template <class T>
std::optional<Interval> invert_factor(const Matrix<T>& lower) {
  try {
    potrf(Triangle::lower, lower);
  } catch (const PivotError&) {
    return std::nullopt;
  }
  const double trace = squared_frobenius_norm(lower);
  trtri(Triangle::lower, lower);
  return Interval{1 / squared_frobenius_norm(lower), trace};
}

/// `spectrum` is that of S.
template <class T>
Index directions_to_drop(const char* call, const Eigenvalues<T>& spectrum, double threshold, bool has_factor) {
  const Real<T>* const first = spectrum.data();
  const Real<T>* const end = first + spectrum.size();
  const double highest = end[-1];
  if (*first < -std::max(threshold, highest / largest_condition<T>) || highest <= 0) {
    throw Error(text(call, ": S is not positive definite: its eigenvalues are from ", *first, " to ", highest));
  }
  const Real<T>* const kept = threshold > 0 ? std::upper_bound(first, end, threshold) : first;
  if (kept == end) {
    throw Error(text(call, ": the overlap threshold ", threshold, " leaves nothing of S, whose largest eigenvalue is ",
                     highest));
  }
  if (*kept < highest / largest_condition<T> || (!has_factor && threshold == 0)) {
    const double resolved = highest * std::numeric_limits<Real<T>>::epsilon();
    throw Error(text(call, ": S is nearly singular: its condition is ", *kept > resolved ? "" : "at least ",
                     std::setprecision(2), highest / std::max<double>(*kept, resolved), ", and the limit is ",
                     largest_condition<T>, "; an overlap threshold such as ",
                     highest / std::pow(largest_condition<T>, 0.6), " leaves out the directions that cause it"));
  }
  return kept - first;
}

}  // namespace

template <class T>
OrthonormalBasis<T>::OrthonormalBasis(const char* call, const Matrix<const T>& s, const EighOptions& options)
    : stored_(s.grid(), s.rows(), s.rows(), work_layout) {
  if (order() == 0) return;
  Workspace pool("twill::workspace");
  copy_as_lower(s, options.triangle, stored_, OnDiagonal::real_part, pool);
  const std::optional<Interval> bounds = invert_factor(stored_);
  if (bounds && bounds->low > std::max(options.overlap_threshold, bounds->high / largest_condition<T>)) return;

  // The bounds leave doubt, so S's own eigenvalues decide.
  require_finite(call, "S", s, options.triangle, pool);
  pool.shrink_to(0);
  EighOptions of_s{options.triangle};
  const Eigenvalues<T> spectrum = eigvalsh(s, of_s);
  of_s.first_index = directions_to_drop<T>(call, spectrum, options.overlap_threshold, bounds.has_value());
  if (of_s.first_index == 0 && bounds) return;

  is_triangular_ = false;
  const Index kept = order() - of_s.first_index;
  stored_ = stored_.window(0, 0, order(), kept);
  const Eigenvalues<T> values("twill::eigen::values", kept);
  eigh<T>(s, values, stored_, of_s);
  const auto on_device = uploaded("twill::eigen::values", std::vector<Real<T>>(values.data(), values.data() + kept));
  for_each_entry(
      "twill::eigen::normalize_basis", row_count(stored_.local()), column_count(stored_.local()),
      DivideColumnsByRoots<T>{stored_.local(), stored_.column_map(), grid().column_index(), on_device.data()});
}

template <class T>
WorkMatrix<T> OrthonormalBasis<T>::half_of_standard_form(const Matrix<const T>& a, Triangle triangle,
                                                         Workspace& pool) const {
  WorkMatrix<T> w = borrow_matrix<T>(grid(), dimension(), dimension(), pool);
  if (is_triangular_) {
    copy_as_lower(a, triangle, w.matrix, OnDiagonal::half_real_part, pool);
    multiply_from_both_sides<T>(stored_, false, w.matrix);
  } else {
    const WorkMatrix<T> image = borrow_matrix<T>(grid(), order(), dimension(), pool);
    hemm<T>(Side::left, triangle, 1, a, stored_, 0, image.matrix);
    gemm<T>(0.5, adjoint(stored_), image.matrix, 0, w.matrix);
  }
  return w;
}

template <class T>
void OrthonormalBasis<T>::expand(const Matrix<T>& vectors, Workspace& pool) const {
  if (is_triangular_) return trmm<T>(Side::left, Triangle::lower, 1, adjoint(stored_), vectors);
  const Communicator& ranks = grid().communicator();
  const WorkMatrix<T> y = borrow_matrix<T>(grid(), dimension(), vectors.columns(), pool);
  abort_on_error(ranks, [&] {
    transfer<T>(
        ranks, pool,
        {{view_of(vectors.window(0, 0, dimension(), vectors.columns()), ranks).read_only(), view_of(y.matrix, ranks)}});
  });
  gemm<T>(1, stored_, y.matrix, 0, vectors);
}

#define TWILL_INSTANTIATE(T) template class OrthonormalBasis<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
