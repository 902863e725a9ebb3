#include <twill/algorithms/data/detail/covariance_matrix.hpp>
#include <twill/comm/detail/host_values.hpp>

namespace twill::detail {
namespace {

template <class T>
struct OwnDiagonal {
  LocalMatrix<T> local;
  BlockCyclic rows;
  BlockCyclic columns;
  int my_row;
  int my_column;

  /// Null if another rank has that local column's.
  KOKKOS_INLINE_FUNCTION T* entry(Index column) const {
    const Index global = columns.to_global(column, my_column);
    return rows.owner(global) == my_row ? &local(rows.to_local(global), column) : nullptr;
  }
};

template <class T>
OwnDiagonal<T> own_diagonal(const Matrix<T>& a) {
  return {a.local(), a.row_map(), a.column_map(), a.grid().row_index(), a.grid().column_index()};
}

template <class T>
struct SumLogsOfDiagonal {
  OwnDiagonal<T> diagonal;

  KOKKOS_INLINE_FUNCTION void operator()(Index column, double& sum) const {
    if (const T* entry = diagonal.entry(column)) sum += std::log(static_cast<double>(*entry));
  }
};

template <class T>
struct RaiseOwnDiagonal {
  OwnDiagonal<T> diagonal;
  double shift;
  double growth;

  KOKKOS_INLINE_FUNCTION void operator()(Index column) const {
    if (T* entry = diagonal.entry(column)) *entry = static_cast<T>((*entry + shift) * growth);
  }
};

}  // namespace

template <class T>
double log_determinant_of_square(const Matrix<T>& factor) {
  double sum = 0;
  Kokkos::parallel_reduce("twill::data::log_determinant", indices_below(column_count(factor.local())),
                          SumLogsOfDiagonal<T>{own_diagonal(factor)}, sum);
  return 2 * all_reduce_value(factor.grid().communicator(), sum, Reduction::sum);
}

template <class T>
void raise_diagonal(const Matrix<T>& a, double shift, double growth) {
  for_each_index("twill::data::raise_diagonal", column_count(a.local()),
                 RaiseOwnDiagonal<T>{own_diagonal(a), shift, growth});
}

#define TWILL_INSTANTIATE(T)                                   \
  template double log_determinant_of_square(const Matrix<T>&); \
  template void raise_diagonal(const Matrix<T>&, double, double);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
