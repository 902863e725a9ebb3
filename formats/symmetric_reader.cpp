#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/formats/symmetric_reader.hpp>
#include <twill/formats/text_file.hpp>

namespace twill::formats {
namespace {

/// Of the two parts. NaN stays NaN.
template <class T>
KOKKOS_INLINE_FUNCTION double sum_of_sizes(const T& entry) {
  return std::fabs(detail::real_part(entry)) + std::fabs(detail::imaginary_part(entry));
}

template <class T>
struct LargestFiniteEntry {
  LocalMatrix<const T> local;

  KOKKOS_INLINE_FUNCTION void operator()(Index j, double& largest) const {
    for (Index i = 0; i < static_cast<Index>(local.extent(0)); ++i) {
      const double size = sum_of_sizes(local(i, j));
      if (size > largest && size < HUGE_VAL) largest = size;
    }
  }
};

/// In reading order.
template <class T>
struct FirstMismatch {
  LocalMatrix<const T> local;
  LocalMatrix<const T> mirrored;
  BlockCyclic rows;
  BlockCyclic columns;
  int row_index;
  int column_index;
  double allowed;

  KOKKOS_INLINE_FUNCTION void operator()(Index j, Index& first) const {
    for (Index i = 0; i < static_cast<Index>(local.extent(0)); ++i) {
      if (sum_of_sizes(local(i, j) - mirrored(i, j)) <= allowed) continue;
      first = smaller(first, rows.to_global(i, row_index) * columns.size + columns.to_global(j, column_index));
      return;
    }
  }
};

template <class T>
T entry_of(const Matrix<T>& matrix, Index row, Index column) {
  const HostMatrix<T> entry = gather(matrix.window(row, column, 1, 1));
  return detail::broadcast_value(matrix.grid().communicator(), entry.size() > 0 ? entry(0, 0) : T(0), 0);
}

template <class T>
std::string entry_text(Index row, Index column, const T& value) {
  std::string words = detail::text("row ", row + 1, ", column ", column + 1, " holds ");
  append_real(words, detail::real_part(value));
  if (detail::imaginary_part(value) == 0) return words;
  if (!std::signbit(detail::imaginary_part(value))) words += '+';
  append_real(words, detail::imaginary_part(value));
  return words + 'i';
}

template <class T>
void require_symmetric(const std::string& path, const Matrix<T>& matrix, double tolerance) {
  const Grid& grid = matrix.grid();
  const Index n = matrix.rows();
  const BlockCyclic& rows = matrix.row_map();
  const BlockCyclic& columns = matrix.column_map();
  const Matrix<T> mirrored(grid, n, n, {rows.block, columns.block, rows.source, columns.source});
  redistribute(adjoint(matrix), mirrored);

  const auto own_columns = detail::indices_below(detail::column_count(matrix.local()));
  double largest = 0;
  Kokkos::parallel_reduce("twill::formats::largest", own_columns, LargestFiniteEntry<T>{matrix.local()},
                          Kokkos::Max<double>(largest));
  largest = detail::all_reduce_value(grid.communicator(), std::max(0.0, largest), Reduction::max);
  Index first = 0;
  Kokkos::parallel_reduce("twill::formats::symmetry", own_columns,
                          FirstMismatch<T>{matrix.local(), mirrored.local(), rows, columns, grid.row_index(),
                                           grid.column_index(), tolerance * largest},
                          Kokkos::Min<Index>(first));
  first = detail::all_reduce_value(grid.communicator(), first, Reduction::min);
  if (first >= n * n) return;

  const Index row = first / n;
  const Index column = first % n;
  const T above = entry_of(matrix, row, column);
  const T below = entry_of(matrix, column, row);
  const auto is_finite = [](const T& entry) { return std::isfinite(sum_of_sizes(entry * 0.5)); };
  if (is_finite(above) && is_finite(below)) {
    throw Error(path + ": the matrix is not " + (is_complex<T> ? "Hermitian: " : "symmetric: ") +
                entry_text(row, column, above) +
                (row == column ? ", which is not real" : ", but " + entry_text(column, row, below)));
  }
  throw Error(path + ": every entry must be finite, but " +
              (is_finite(above) ? entry_text(column, row, below) : entry_text(row, column, above)));
}

}  // namespace

void require_square(const MatrixReader& file) {
  if (file.rows() == file.columns()) return;
  throw Error(detail::text(file.path(), ": the matrix must be square, and is ", file.rows(), 'x', file.columns()));
}

template <class T>
Matrix<T> read_symmetric(MatrixReader& file, const Grid& grid, const MatrixLayout& layout) {
  require_square(file);
  Matrix<T> matrix = file.read<T>(grid, layout);
  require_symmetric(file.path(), matrix, file.is_single_precision() ? 1e-5 : 1e-12);
  return matrix;
}

template Matrix<double> read_symmetric(MatrixReader&, const Grid&, const MatrixLayout&);
template Matrix<Kokkos::complex<double>> read_symmetric(MatrixReader&, const Grid&, const MatrixLayout&);

}  // namespace twill::formats
