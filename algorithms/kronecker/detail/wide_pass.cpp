#include <climits>
#include <twill/algorithms/kronecker/detail/pass.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/launch.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::kronecker {
namespace {

/// Fibres as the rows of a matrix, or as its columns.
template <class T>
struct FibreMatrix {
  LocalMatrix<T> view;
  bool in_columns;

  FibreMatrix(const Fibres<T>& fibres, Index count) : in_columns(fibres.inner == 1) {
    view = in_columns ? LocalMatrix<T>(fibres.start(0), fibres.rows, count)
                      : row_range(LocalMatrix<T>(fibres.start(0), fibres.inner, fibres.rows), 0, count);
  }

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index row, Index fibre) const {
    return read_at(in_columns ? address_of(view, row, fibre) : address_of(view, fibre, row));
  }
};

template <class T>
struct SparseTimesFibres {
  const Index* row_starts;
  const Index* column_indices;
  const T* values;
  T alpha;
  FibreMatrix<const T> from;
  T beta;
  FibreMatrix<T> to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j) const {
    const Index row = to.in_columns ? i : j;
    const Index fibre = to.in_columns ? j : i;
    T sum = 0;
    for (Index k = row_starts[row]; k < row_starts[row + 1]; ++k) sum += values[k] * from(column_indices[k], fibre);
    write_at(address_of(to.view, i, j), beta == T(0) ? alpha * sum : alpha * sum + beta * to(row, fibre));
  }
};

template <class T>
struct WideFactor {
  /// With fewer fibres, BLAS spends its time on packing the factor.
  static constexpr Index blas_fibres = 512;

  FactorShape shape;
  Kokkos::View<const T*, MemorySpace> values;
  Kokkos::View<const Index*, MemorySpace> row_starts;
  Kokkos::View<const Index*, MemorySpace> column_indices;

  Index least_fibres() const { return shape.kind == FactorKind::dense ? blas_fibres : FibreBlock<T>{}.fibres(); }

  void multiply(T alpha, const FibreMatrix<const T>& from, T beta, const FibreMatrix<T>& to) const {
    if (shape.kind == FactorKind::sparse) {
      return for_each_entry(
          "twill::kronecker::sparse", row_count(to.view), column_count(to.view),
          SparseTimesFibres<T>{row_starts.data(), column_indices.data(), values.data(), alpha, from, beta, to});
    }
    const LocalMatrix<const T> factor(values.data(), shape.rows, shape.columns);
    if (to.in_columns) return local_gemm<T>(alpha, factor, {}, from.view, {!from.in_columns}, beta, to.view);
    local_gemm<T>(alpha, from.view, {from.in_columns}, factor, {true}, beta, to.view);
  }

  /// Goes through the fibres in stretches that form matrices, and packs them where those would be too short.
  void operator()(const FibreProduct<T>& product, KroneckerWorkspace<T>& workspace) const {
    const Index chunk =
        fibres_per_chunk<T>(default_chunk_bytes(), larger(shape.rows, shape.columns), product.count, least_fibres(), 2);
    const auto is_usable = [&](const auto& side) {
      return side.inner == 1 ||
             ((side.inner >= chunk / 4 || side.side_by_side(0) >= product.count) && side.inner <= INT_MAX);
    };
    const bool packs_input = !is_usable(product.from) || product.from.data == product.to.data;
    const bool packs_output = !is_usable(product.to);
    for (Index first = 0, count = 0; first < product.count; first += count) {
      Fibres<const T> from = product.from.from(first);
      const Fibres<T> to = product.to.from(first);
      count = smaller(product.count - first, packs_input || packs_output ? chunk : INT_MAX);
      if (!packs_input && from.inner > 1) count = smaller(count, from.side_by_side(0));
      if (!packs_output && to.inner > 1) count = smaller(count, to.side_by_side(0));
      if (packs_input) {
        const Fibres<T> packed{workspace.packed_input.at_least("twill::kronecker::chunk", chunk * from.rows), from.rows,
                               count};
        copy_fibres(1, from, 0, packed, count);
        from = packed.read_only();
      }
      if (!packs_output) {
        multiply(product.alpha, {from, count}, product.beta, {to, count});
        continue;
      }
      const Fibres<T> packed{workspace.packed_output.at_least("twill::kronecker::chunk", chunk * to.rows), to.rows,
                             count};
      multiply(1, {from, count}, 0, {packed, count});
      copy_fibres(product.alpha, packed.read_only(), product.beta, to, count);
    }
  }
};

}  // namespace

template <class T>
Pass<T> wide_pass(const FactorData<T>& factor) {
  const char* label = "twill::kronecker::factor";
  const WideFactor<T> wide{factor.shape, uploaded(label, factor.values), uploaded(label, factor.row_starts),
                           uploaded(label, factor.column_indices)};
  return {factor.shape.rows,
          factor.shape.columns,
          wide.least_fibres(),
          wide,
          false,
          factor.shape.kind == FactorKind::dense};
}

#define TWILL_INSTANTIATE(T) template Pass<T> wide_pass<T>(const FactorData<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kronecker
