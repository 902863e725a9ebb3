#pragma once

#include <twill/algorithms/data/vector.hpp>
#include <twill/core/detail/arrays.hpp>
#include <twill/formats/matrix_reader.hpp>
#include <twill/formats/table.hpp>

namespace twill::formats {

using Columns = std::vector<std::size_t>;

/// A text table, which rank 0 holds, or an array, whose columns have only numbers. Only rank 0 may ask about them.
class ColumnFile {
 public:
  /// Collective.
  ColumnFile(const Communicator& communicator, const std::string& path, const TableOptions& options,
             const WantedColumns& wanted, const std::optional<RowFilter>& filter);

  const std::string& path() const { return path_; }
  const std::optional<Table>& table() const { return table_; }
  std::vector<std::string> warnings() const { return table_ ? table_->warnings() : std::vector<std::string>(); }

  Columns data_columns() const;
  std::size_t column(const std::string& name_or_number) const;
  const std::optional<std::size_t>& filter_column() const { return filter_column_; }

  /// Collective, once. Rank 0 says which. A text table's cells must all be numbers, so `more` may bring a last column
  /// that has gaps.
  Vector<double> read(const Columns& columns, const std::vector<double>& more = {});

 private:
  Vector<double> read_array(const Columns& columns);

  Communicator communicator_;
  std::string path_;
  std::optional<Table> table_;
  std::optional<MatrixReader> array_;
  std::optional<RowFilter> filter_;
  std::optional<std::size_t> filter_column_;
};

}  // namespace twill::formats
