#include <numeric>
#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/formats/column_file.hpp>
#include <twill/formats/file_format.hpp>
#include <twill/formats/table_cells.hpp>
#include <twill/formats/vector_file.hpp>

namespace twill::formats {
namespace {

/// This rank's rows that have the value.
std::vector<Index> rows_with(const Vector<const double>& column, double value) {
  const std::vector<double> entries = detail::downloaded(column.local().data(), detail::row_count(column.local()));
  std::vector<Index> rows;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i] == value) rows.push_back(static_cast<Index>(i));
  }
  return rows;
}

}  // namespace

ColumnFile::ColumnFile(const Communicator& communicator, const std::string& path, const TableOptions& options,
                       const WantedColumns& wanted, const std::optional<RowFilter>& filter)
    : communicator_(communicator), path_(path), filter_(filter) {
  const FileFormat format = format_of(path);
  if (format == FileFormat::npy || format == FileFormat::matrix_market) {
    array_.emplace(communicator, path);
    if (array_->rows() == 0) throw Error(path + ": has no rows");
    if (filter) filter_column_ = column(filter->column);
    return;
  }
  detail::on_first_rank(communicator, [&] {
    Table& table = table_.emplace(path, read_text(detail::InputFile(path)), options, wanted);
    if (filter) table.keep_rows_with(filter_column_.emplace(table.column(filter->column)), filter->value);
  });
}

Columns ColumnFile::data_columns() const {
  if (table_) return table_->data_columns();
  Columns all(array_.value().columns());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::size_t ColumnFile::column(const std::string& name_or_number) const {
  return table_ ? table_->column(name_or_number) : numbered_column(path_, name_or_number, array_.value().columns());
}

Vector<double> ColumnFile::read(const Columns& columns, const std::vector<double>& more) {
  if (array_)
    return read_array(detail::all_gather_values(communicator_, communicator_.rank() == 0 ? columns : Columns()));
  ParsedMatrix parsed;
  detail::on_first_rank(communicator_, [&] {
    parsed = table_.value().numbers(columns);
    parsed.dense.insert(parsed.dense.end(), more.begin(), more.end());
    parsed.columns += more.empty() ? 0 : 1;
  });
  table_.reset();
  const Distribution rows(communicator_, detail::broadcast_value(communicator_, parsed.rows, 0));
  Vector<double> chosen(rows, detail::broadcast_value(communicator_, parsed.columns, 0));
  scatter(HostMatrix<const double>(parsed.dense.data(), parsed.rows, parsed.columns), chosen);
  return chosen;
}

Vector<double> ColumnFile::read_array(const Columns& columns) {
  MatrixReader& array = array_.value();
  const Vector<const double> all = read_vectors<double>(array, VectorShape::columns, {communicator_, array.rows()});
  const auto count = static_cast<Index>(columns.size());
  const auto column_list =
      detail::uploaded("twill::formats::columns", std::vector<Index>(columns.begin(), columns.end()));
  const auto picked = [&](const Distribution& rows, const detail::Selection& own) {
    Vector<double> chosen(rows, count);
    detail::copy_block(detail::whole(chosen.local()), {all.local(), own, {count, 0, column_list.data()}});
    return chosen;
  };
  if (!filter_) return picked(all.distribution(), detail::range(0, all.distribution().local_size()));

  const std::optional<CellNumber> value = parse_cell(filter_->value);
  const auto place = static_cast<Index>(filter_column_.value());
  const auto kept = detail::uploaded("twill::formats::rows",
                                     value ? rows_with(all.column_window(place), value->value) : std::vector<Index>());
  const Distribution uneven = Distribution::from_local_size(communicator_, detail::length(kept));
  if (uneven.size() == 0)
    throw Error(detail::text(path_, ", column ", place + 1, ": no row has the value ", in_quotes(filter_->value)));
  Vector<double> even(Distribution(communicator_, uneven.size()), count);
  redistribute(picked(uneven, {detail::length(kept), 0, kept.data()}), even);
  return even;
}

}  // namespace twill::formats
