#include <algorithm>
#include <array>
#include <filesystem>
#include <numeric>
#include <twill/core/detail/free_memory.hpp>
#include <twill/formats/table.hpp>
#include <twill/formats/table_cells.hpp>
#include <twill/formats/text_file.hpp>

namespace twill::formats {
namespace {

/// Whether a row's label is one that spreadsheets give to a row of sums or means.
bool is_summary(std::string_view label) {
  const std::array<std::string, 7> words{"total", "totals", "grand total", "subtotal", "sum", "mean", "average"};
  return std::any_of(words.begin(), words.end(), [lower = lower_case(label)](const std::string& word) {
    return lower == word || lower == word + ':';
  });
}

RecordReader all_records(const std::string& path, std::string_view text, const TableOptions& options) {
  // What is kept for each column matters only in a table of very few rows.
  constexpr double bytes_per_column = 160;
  std::ptrdiff_t most_columns = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (line.size() < 100000) continue;
    const auto may_separate = [](char letter) { return std::string_view(",;\t| ").find(letter) != std::string::npos; };
    most_columns = std::max(most_columns, std::count_if(line.begin(), line.end(), may_separate));
  }
  detail::require_host_bytes(detail::text(path, ": a row of ", most_columns + 1, " cells"),
                             bytes_per_column * static_cast<double>(most_columns));
  const bool is_tsv = lower_case(std::filesystem::path(path).extension().string()) == ".tsv";
  return read_records(text, is_tsv ? '\t' : ',', options.has_comments);
}

}  // namespace

Table::Table(std::string path, std::string text, const TableOptions& options, const WantedColumns& wanted)
    : path_(std::move(path)),
      text_(std::move(text)),
      heading_(read_heading(path_, all_records(path_, text_, options), options, wanted)) {
  for (const auto& [line, remark] : heading_.doubts)
    warnings_.push_back(detail::text(path_, ": line ", line, ": ", remark));
  for (const Cells& names : heading_.header) {
    auto& columns = columns_named_.emplace_back();
    for (std::size_t j = 0; j < names.size(); ++j) {
      if (!names[j].empty()) columns.emplace(plain_name(names[j]), j);
    }
  }
  count_rows();
  if (rows_ == 0) throw Error(path_ + ": has a header, but no row");
}

void Table::count_rows() {
  const char separator = heading_.rows.separator;
  const TableShape& shape = heading_.shape;
  std::size_t most = shape.columns.size();
  for (const Cells& names : heading_.header) most = std::max(most, names.size());
  numbers_.resize(most);
  std::size_t width = 0;
  std::size_t margin = most;
  // The lines that each remark is about.
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> left_out;
  const auto note = [&](std::int64_t line, const char* remark) {
    ++left_out.try_emplace(remark, line, 0).first->second.second;
  };
  const char* no_row = "has only empty cells, and is left out: it gets no row in the output";
  std::int64_t blank_line = 0;
  Record row;
  for (RecordReader reader = heading_.rows; reader.next(row);) {
    if (row.is_comment) {
      if (hides_a_row(row.text, separator, shape)) note(row.line, hidden_row_remark);
    } else if (row.filled() == 0) {
      if (row.cells.size() > 1 || trimmed(row.text) == "\"\"")
        note(row.line, no_row);
      else if (most == 1 && rows_ > 0)
        blank_line = row.line;
    } else {
      if (blank_line > 0) note(std::exchange(blank_line, 0), no_row);
      const std::size_t line_end = row.text.find('\n');
      if (line_end != std::string::npos && hides_a_row(row.text.substr(line_end + 1), separator, shape)) {
        note(row.line + 1, "looks like a row, but is part of a cell whose quotation mark opens above");
      }
      check_length(row);
      ++rows_;
      width = std::max(width, row.filled());
      margin = std::min(margin, first_filled(row.cells));
      for (std::size_t j = 0; j < row.filled(); ++j) numbers_[j] += parse_cell(row.cells[j]) ? 1 : 0;
    }
  }
  for (const auto& [remark, lines] : left_out) {
    warnings_.push_back(detail::text(path_, ": line ", lines.first,
                                     lines.second > 1 ? detail::text(" (and ", lines.second - 1, " more)") : "", ": ",
                                     remark));
  }
  // The columns before the first name hold row labels.
  first_data_column_ = has_header() ? most : margin;
  for (const Cells& names : heading_.header) {
    first_data_column_ = std::min(first_data_column_, first_filled(names));
    width = std::max(width, Record{0, {}, names}.filled());
  }
  numbers_.resize(width);
}

/// Between blanks, nothing shows which cell of a short row is missing, unless each blank is one separator.
void Table::check_length(Record& row) const {
  const auto& columns = heading_.shape.columns;
  if (row.filled() > std::max(columns.size(), numbers_.size()))
    fail_at(path_, row.line, ": has ", row.filled(), " cells, but other rows have ", columns.size());
  if (heading_.rows.separator != ' ' || row.cells.size() >= columns.size()) return;
  Cells cells;
  for (std::size_t first = 0, end = 0; first <= row.text.size(); first = end + 1) {
    end = std::min(row.text.find_first_of(" \t", first), row.text.size());
    cells.push_back(row.text.substr(first, end - first));
  }
  if (cells.size() == columns.size()) {
    row.cells = cells;
  } else if (std::any_of(&columns[row.cells.size()], &columns.back() + 1,
                         [](const auto& column) { return column.has_numbers; })) {
    fail_at(path_, row.line, ": has ", row.cells.size(), " cells, but other rows have ", columns.size(),
            "; a cell is empty or missing, and blanks do not show which");
  }
}

template <class Visit>
void Table::for_each_row(const Visit& visit) const {
  Record row;
  std::int64_t index = 0;
  std::size_t place = 0;
  for (RecordReader reader = heading_.rows; reader.next(row);) {
    if (row.filled() == 0 || (!is_kept_.empty() && !is_kept_[place++])) continue;
    check_length(row);
    visit(row, index++);
  }
}

std::vector<std::size_t> Table::data_columns() const {
  std::vector<std::size_t> columns(numbers_.size() - first_data_column_);
  std::iota(columns.begin(), columns.end(), first_data_column_);
  return columns;
}

std::optional<std::size_t> Table::named(const std::string& name) const {
  for (std::size_t row = 0; row < columns_named_.size(); ++row) {
    const auto [first, end] = columns_named_[row].equal_range(plain_name(name));
    if (first == end) continue;
    if (std::next(first) == end) return first->second;
    const auto is_exact = [&](const auto& entry) { return heading_.header[row][entry.second] == name; };
    if (std::count_if(first, end, is_exact) == 1) return std::find_if(first, end, is_exact)->second;
    throw Error(detail::text(path_, ": ", std::distance(first, end), " columns are named ", in_quotes(name),
                             "; give a number instead"));
  }
  return std::nullopt;
}

std::size_t Table::column(const std::string& name_or_number) const {
  const std::optional<std::size_t> by_name = named(name_or_number);
  return by_name ? *by_name : numbered_column(path_, name_or_number, numbers_.size());
}

std::size_t numbered_column(const std::string& path, const std::string& number, std::size_t width) {
  const double value = parse_real(trimmed(number)).value_or(0);
  if (value >= 1 && value <= static_cast<double>(width) &&
      std::to_string(static_cast<std::size_t>(value)) == trimmed(number)) {
    return static_cast<std::size_t>(value) - 1;
  }
  throw Error(detail::text(path, ": has no column ", in_quotes(number), " among its ", width));
}

std::vector<std::string> Table::names(const std::vector<std::size_t>& columns) const {
  std::vector<std::string> best(columns.size());
  for (const Cells& row : heading_.header) {
    std::map<std::string_view, int> uses;
    for (const std::string_view name : row) ++uses[name];
    std::vector<std::string> found;
    found.reserve(columns.size());
    for (const std::size_t column : columns)
      found.emplace_back(column < row.size() && uses[row[column]] == 1 ? row[column] : "");
    if (std::count(found.begin(), found.end(), "") < std::count(best.begin(), best.end(), "")) best = found;
  }
  return best;
}

std::vector<std::string> Table::cells(std::size_t column) const {
  std::vector<std::string> found;
  for_each_row([&](const Record& row, std::int64_t /*index*/) { found.emplace_back(row.cell(column)); });
  return found;
}

std::string Table::column_text(std::size_t column) const {
  const bool named = has_header() && column < heading_.header.back().size();
  return detail::text(", column ", column + 1, named ? " (" + in_quotes(heading_.header.back()[column]) + ")" : "",
                      ": ");
}

void Table::keep_rows_with(std::size_t column, const std::string& value) {
  const std::vector<std::string> texts = cells(column);
  std::optional<CellNumber> wanted = parse_cell(value);
  // Longer numbers, such as keys, may round to the same double.
  if (wanted && std::abs(wanted->value) >= 0x1p53) wanted.reset();
  // It throws if 1,000 could be a thousand or one.
  if (wanted) numbers_with_gaps(column);
  filter_column_ = column;
  const bool has_it_exactly = std::find(texts.begin(), texts.end(), value) != texts.end();
  const auto matches = [&](const std::string& cell) {
    const std::optional<CellNumber> number = wanted ? parse_cell(cell) : std::nullopt;
    if (wanted && number) return number->value == wanted->value;
    return has_it_exactly ? cell == value : lower_case(cell) == lower_case(value);
  };
  std::transform(texts.begin(), texts.end(), std::back_inserter(is_kept_), matches);
  rows_ = std::count(is_kept_.begin(), is_kept_.end(), true);
  if (rows_ == 0) {
    throw Error(detail::text(path_, column_text(column), "no row has the value ", in_quotes(value), "; the first has ",
                             in_quotes(texts[0])));
  }
  std::fill(numbers_.begin(), numbers_.end(), 0);
  for_each_row([&](const Record& row, std::int64_t /*index*/) {
    for (std::size_t j = 0; j < row.filled(); ++j) numbers_[j] += parse_cell(row.cells[j]) ? 1 : 0;
  });
}

std::vector<double> Table::numbers_with_gaps(std::size_t column) const {
  std::vector<double> found;
  DecimalMarks marks;
  for_each_row([&](const Record& row, std::int64_t /*index*/) {
    const std::optional<CellNumber> number = parse_cell(row.cell(column));
    if (number) marks.note(number->mark, row.line, row.cell(column));
    found.push_back(number ? number->value : std::numeric_limits<double>::quiet_NaN());
  });
  marks.check(path_, heading_.rows.separator);
  return found;
}

ParsedMatrix Table::numbers(const std::vector<std::size_t>& columns) const {
  ParsedMatrix matrix{rows_, static_cast<std::int64_t>(columns.size()), false, {}, {}};
  // With a cell missing the table could be far larger than its file, and this only looks for the error.
  if (std::all_of(columns.begin(), columns.end(),
                  [&](std::size_t j) { return j < numbers_.size() && numbers_[j] == rows_; })) {
    detail::require_host_bytes(detail::text(path_, ": a table of ", rows_, 'x', columns.size(), " numbers"),
                               static_cast<double>(rows_ * columns.size() * sizeof(double)));
    matrix.dense.resize(rows_ * columns.size());
  }
  DecimalMarks marks;
  for_each_row([&](const Record& row, std::int64_t i) {
    const std::size_t first = first_filled(row.cells);
    if (const std::string_view label = row.cell(first);
        i + 1 == rows_ && first != filter_column_ && is_summary(label)) {
      fail_at(path_, row.line, ": ", in_quotes(label),
              " seems to sum up the rows above; delete the row, or give it another label if it is data");
    }
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::string_view cell = row.cell(columns[j]);
      if (cell.empty()) fail_at(path_, row.line, column_text(columns[j]), "the cell is empty or missing");
      const std::optional<CellNumber> number = parse_cell(cell);
      if (!number) {
        fail_at(path_, row.line, column_text(columns[j]), in_quotes(cell), " is not a finite number",
                i == 0 && !has_header() ? "; give --header if this line names the columns" : "");
      }
      marks.note(number->mark, row.line, cell);
      if (!matrix.dense.empty()) matrix.dense[j * rows_ + i] = number->value;
    }
  });
  marks.check(path_, heading_.rows.separator);
  return matrix;
}

}  // namespace twill::formats
