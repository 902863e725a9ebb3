#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/algorithms/dense/gemm.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/eigen_input.hpp>
#include <twill/perf/hermitian_entries.hpp>
#include <twill/perf/not_a_number.hpp>

namespace twill::perf {
namespace {

template <class T>
struct FrankEntries {
  Index order;

  KOKKOS_INLINE_FUNCTION T operator()(Index i, Index j) const { return static_cast<Real<T>>(order - larger(i, j)); }
};

template <class T>
HostMatrix<T> host_copy(const Matrix<T>& matrix) {
  HostMatrix<T> copy("twill::perf::check", matrix.local().extent(0), matrix.local().extent(1));
  detail::copy_across(copy, matrix.local());
  return copy;
}

/// Collective. The Frobenius norm of entry(i, j, row, column), where the first two indices are local in `layout`.
template <class T, class Entry>
double norm_of(const Matrix<T>& layout, const Entry& entry) {
  double sum = 0;
  for (Index j = 0; j < detail::column_count(layout.local()); ++j) {
    const Index column = layout.column_map().to_global(j, layout.grid().column_index());
    for (Index i = 0; i < detail::row_count(layout.local()); ++i) {
      sum += detail::squared_size(entry(i, j, layout.row_map().to_global(i, layout.grid().row_index()), column));
    }
  }
  return std::sqrt(all_reduce(layout.grid().communicator(), sum));
}

}  // namespace

template <class T>
EigenInput<T>::EigenInput(const Communicator& communicator, const EigenTask& task)
    : communicator_(communicator), task_(task) {
  const double matrices_of_all_contenders = task.has_overlap ? 42 : 30;
  detail::require_memory(communicator, detail::text("an eigenproblem of order ", task.order),
                         matrices_of_all_contenders * std::pow(task.order, 2) * sizeof(T) / communicator.size());
  EighOptions in_one_stage;
  in_one_stage.stages = ReductionStages::one;
  if (task.vectors() < task.order) whole_spectrum_ = eigvalsh(matrix(Grid(communicator)), in_one_stage);
}

template <class T>
Problem EigenInput<T>::problem() const {
  const auto n = static_cast<double>(order());
  const auto vectors = static_cast<double>(task_.vectors());
  Problem problem;
  // The changes of basis, the reduction and the back-transformation. The rest depends on the method and the matrix.
  problem.flops = (is_complex<T> ? 4 : 1) * n * n * ((task_.has_overlap ? n + vectors : 0) + 4 * n / 3 + 2 * vectors);
  problem.memory_bytes = n * (n / 2 + vectors) * sizeof(T);
  problem.tolerance = 100 * n * std::numeric_limits<Real<T>>::epsilon();
  return problem;
}

template <class T>
Matrix<T> EigenInput<T>::matrix(const Grid& grid, const MatrixLayout& layout) const {
  Matrix<T> result(grid, order(), order(), layout);
  if (task_.kind == SymmetricKind::frank) {
    result.fill(FrankEntries<T>{order()});
  } else {
    result.fill(HermitianEntries<T>{RandomEntries<T>(1)});
  }
  return result;
}

template <class T>
Matrix<T> EigenInput<T>::overlap(const Grid& grid, const MatrixLayout& layout) const {
  return task_.has_overlap ? positive_definite_matrix<T>(grid, order(), layout) : Matrix<T>(grid, 0, 0);
}

template <class T>
double EigenInput<T>::error_after(const Eigenvalues<T>& values, const Matrix<T>& vectors,
                                  const std::function<void()>& solve) const {
  Kokkos::deep_copy(values, NotANumber<Real<T>>().value);
  vectors.fill(NotANumber<T>{});
  solve();
  const auto is_not_finite = [](Real<T> value) { return !std::isfinite(value); };
  const Real<T>* const first = values.data();
  if (std::any_of(first, first + count(), is_not_finite) || !std::is_sorted(first, first + count())) return HUGE_VAL;

  const Grid grid(communicator_);
  const Matrix<T> a = matrix(grid);
  const Matrix<T> z(grid, order(), task_.vectors());
  redistribute(vectors, z);
  const Matrix<T> image = matmul(a, z);
  const Matrix<T> weighted = task_.has_overlap ? matmul(overlap(grid), z) : z;
  const Matrix<T> gram = matmul(adjoint(z), weighted);
  const double size = norm_of(a, [of = host_copy(a)](Index i, Index j, Index, Index) { return of(i, j); });
  const double residual =
      norm_of(z, [&, left = host_copy(image), right = host_copy(weighted)](Index i, Index j, Index, Index column) {
        return left(i, j) - values(column) * right(i, j);
      });
  double error = norm_of(gram, [of = host_copy(gram)](Index i, Index j, Index row, Index column) {
    return of(i, j) - Real<T>(row == column ? 1 : 0);
  });
  // NaN in the vectors reaches the residual.
  error = std::max(residual / size, error);
  for (Index k = 0; whole_spectrum_.size() > 0 && k < count(); ++k) {
    error = std::max(error, std::abs(values(k) - whole_spectrum_(k)) / size);
  }
  return error;
}

#define TWILL_INSTANTIATE(T) template class EigenInput<T>;
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::perf
