#pragma once

#include <optional>
#include <string>

namespace twill::formats {

/// What a user may say about a table, where its text does not.
struct TableOptions {
  std::optional<bool> has_header = std::nullopt;
  bool has_comments = true;
};

/// Only the rows that have this value in this column.
struct RowFilter {
  /// Its name, or its number from 1.
  std::string column;
  std::string value;
};

}  // namespace twill::formats
