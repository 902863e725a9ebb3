#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Cuts a table's text into records and cells.
namespace twill::formats {

/// A line, or several if a quoted cell spans them.
struct Record {
  std::int64_t line;
  std::string text;
};

/// Leaves out comments, and lines that hold nothing but spaces and separators.
std::vector<Record> split_records(const std::string& path, std::string_view text);

/// A tab, a semicolon, a comma, a bar, or a space, which stands for any run of blanks. Removes Excel's "sep=" line.
char find_separator(std::vector<Record>& records, char preferred);

/// Without quotes and outer blanks, and without the empty cells at the end.
std::vector<std::string> split_cells(const Record& record, char separator);

}  // namespace twill::formats
