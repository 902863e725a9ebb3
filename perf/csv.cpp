#include <algorithm>
#include <cmath>
#include <filesystem>
#include <twill/comm/detail/agreement.hpp>
#include <twill/comm/detail/shared_file.hpp>
#include <twill/formats/table_records.hpp>
#include <twill/formats/text_file.hpp>
#include <twill/perf/csv.hpp>

namespace twill::perf {
namespace {

std::string cell_text(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return detail::text(std::setprecision(*number == std::floor(*number) ? 17 : 7), *number);
  }
  const auto* words = std::get_if<std::string>(&value);
  if (words == nullptr) return "";
  return words->find_first_of(",\"\r\n") == std::string::npos ? *words : detail::text(std::quoted(*words, '"', '"'));
}

template <class CellOf>
std::string csv_line(const Row& row, const CellOf& cell_of) {
  std::string line;
  for (const Field& field : row) line += cell_of(field) + ',';
  line.pop_back();
  return line;
}

/// The file's bytes, ready for more rows: it has our header, and ends with a line end.
std::string content_to_extend(const std::string& path, const Row& example) {
  std::string content;
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    const detail::InputFile file(path);
    content = file.read(0, file.size());
  }
  const std::string header = csv_line(example, [](const Field& field) { return std::string(field.column); });
  const std::string clean = formats::clean_text(path, content);
  if (formats::trimmed(clean).empty()) return header + '\n';
  const std::vector<formats::Record> records = formats::split_records(path, clean);
  if (records.empty() || formats::split_cells(records[0], ',') != formats::split_cells({1, header}, ',')) {
    formats::fail_at(
        path, records.empty() ? 1 : records[0].line,
        ": is not the comma-separated header that this study writes, so its rows cannot be added; choose another file");
  }
  return clean.back() == '\n' ? content : content + '\n';
}

}  // namespace

void check_csv(const Communicator& communicator, const std::string& path, const Row& example) {
  const detail::OutputFile never_committed(communicator, path);
  detail::on_first_rank(communicator, [&] { content_to_extend(path, example); });
}

void append_csv(const Communicator& communicator, const std::string& path, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  detail::OutputFile file(communicator, path);
  detail::on_first_rank(communicator, [&] {
    std::string content = content_to_extend(path, rows[0]);
    const char* line_end = content.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    for (const Row& row : rows)
      content += csv_line(row, [](const Field& field) { return cell_text(field.value); }) + line_end;
    file.write(0, content);
  });
  file.commit();
}

}  // namespace twill::perf
