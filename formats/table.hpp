#pragma once

#include <map>
#include <twill/formats/parsed_matrix.hpp>
#include <twill/formats/table_heading.hpp>

namespace twill::formats {

/// A text table, with any titles and header above its rows. It keeps only the text, and goes through it for each call.
class Table {
 public:
  /// `text` is clean text. The extension of `path` settles ties between separators.
  Table(std::string path, std::string text, const TableOptions& options = {}, const WantedColumns& wanted = {});
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  /// About the lines that were left out although they could be rows, and about a header that is not certain.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// The columns of the table as a matrix: all but those of row labels and an empty margin.
  std::vector<std::size_t> data_columns() const;

  /// The column with this name in the header, or else with this number from 1.
  std::size_t column(const std::string& name_or_number) const;

  bool has_header() const { return !heading_.header.empty(); }

  /// The column with this name in the header, in any letter case if none has it exactly.
  std::optional<std::size_t> named(const std::string& name) const;

  /// Their names, from the first row of the header that tells most of them from all other columns. Others are empty.
  std::vector<std::string> names(const std::vector<std::size_t>& columns) const;

  /// The text of a column, with empty cells for rows that end before it.
  std::vector<std::string> cells(std::size_t column) const;

  bool has_numbers(std::size_t column) const { return numbers_[column] > 0; }

  /// From now on it has only the rows with this value. Numbers are compared as numbers, and words in any letter case if
  /// no row has just this one. Throws an Error if no row is left.
  void keep_rows_with(std::size_t column, const std::string& value);

  /// Only these columns must hold numbers.
  ParsedMatrix numbers(const std::vector<std::size_t>& columns) const;

  /// With NaN for each cell that holds none.
  std::vector<double> numbers_with_gaps(std::size_t column) const;

 private:
  template <class Visit>
  void for_each_row(const Visit& visit) const;
  void count_rows();
  void check_length(Record& row) const;
  std::string column_text(std::size_t column) const;

  std::string path_;
  std::string text_;
  Heading heading_;
  /// For each row of the header, the columns that have each plain name.
  std::vector<std::multimap<std::string, std::size_t>> columns_named_;
  std::int64_t rows_ = 0;
  /// For each row of the text; empty if all are kept.
  std::vector<bool> is_kept_;
  std::optional<std::size_t> filter_column_;
  /// The count of each column's numbers, up to the last column that has a name or a cell.
  std::vector<std::int64_t> numbers_;
  std::size_t first_data_column_ = 0;
  std::vector<std::string> warnings_;
};

/// The column with this number from 1. Throws an Error if there is none.
std::size_t numbered_column(const std::string& path, const std::string& number, std::size_t width);

}  // namespace twill::formats
