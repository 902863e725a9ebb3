#include <algorithm>
#include <numeric>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/formats/factor_file.hpp>

namespace twill::formats {
namespace {

using Nonzeros = std::vector<ParsedMatrix::Entry>;

/// Sorted by column.
Nonzeros nonzeros_of(ParsedMatrix matrix) {
  const Index parts = matrix.is_complex ? 2 : 1;
  for (Index i = 0; i < static_cast<Index>(matrix.dense.size()) / parts; ++i) {
    const std::complex<double> value(matrix.dense[i * parts], matrix.is_complex ? matrix.dense[i * parts + 1] : 0);
    if (value != 0.0) matrix.sparse.push_back({i % matrix.rows, i / matrix.rows, value});
  }
  return std::move(matrix.sparse);
}

bool is_identity(const Nonzeros& entries, Index rows, Index columns) {
  Index next = 0;
  const auto is_next_one = [&](const auto& entry) {
    return entry.row == next && entry.column == next++ && entry.value == 1.0;
  };
  return rows == columns && std::all_of(entries.begin(), entries.end(), is_next_one) && next == rows;
}

template <class T>
KroneckerFactor<T> dense_factor(const Nonzeros& entries, Index rows, Index columns) {
  const HostMatrix<T> dense("twill::formats::factor", rows, columns);
  for (const auto& entry : entries) dense(entry.row, entry.column) += as_entry<T>(entry.value);
  return dense;
}

template <class T>
KroneckerFactor<T> sparse_factor(Nonzeros entries, Index rows, Index columns) {
  std::stable_sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.row < b.row; });
  std::vector<Index> row_starts(rows + 1);
  std::vector<Index> column_indices;
  std::vector<T> values;
  for (const auto& entry : entries) {
    ++row_starts[entry.row + 1];
    column_indices.push_back(entry.column);
    values.push_back(as_entry<T>(entry.value));
  }
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  return KroneckerFactor<T>::sparse(rows, columns, std::move(row_starts), std::move(column_indices), std::move(values));
}

}  // namespace

template <class T>
KroneckerFactor<T> FactorFile::read() {
  // Its entries are listed, and then copied twice.
  const auto stored = static_cast<double>(file_.stored_entries());
  detail::require_memory(communicator_, file_.path() + ": a copy for each rank", 0,
                         stored * (sizeof(ParsedMatrix::Entry) + 3 * sizeof(T)) +
                             3 * sizeof(Index) * static_cast<double>(std::max(rows(), columns())));
  Nonzeros entries = nonzeros_of(file_.read_on_every_rank(communicator_));
  if (is_identity(entries, rows(), columns())) return KroneckerFactor<T>::identity(rows());
  if (turns_) {
    for (auto& entry : entries) std::swap(entry.row, entry.column);
  }
  const bool is_dense =
      4 * static_cast<double>(entries.size()) > static_cast<double>(rows()) * static_cast<double>(columns());
  return is_dense ? dense_factor<T>(entries, rows(), columns())
                  : sparse_factor<T>(std::move(entries), rows(), columns());
}

template KroneckerFactor<double> FactorFile::read();
template KroneckerFactor<Kokkos::complex<double>> FactorFile::read();

}  // namespace twill::formats
