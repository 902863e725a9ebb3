#pragma once

#include <optional>
#include <string_view>

// How people and spreadsheets write the cells of a table.
namespace twill::formats {

enum class DecimalMark {
  none,
  point,
  comma,
  /// Such as 1,234: a decimal comma or a thousands separator. The value is that with a decimal comma.
  doubtful_comma
};

struct CellNumber {
  double value;
  DecimalMark mark;
};

/// Takes either decimal mark, and separators between thousands where they can be nothing else: 1,234.5 or 1 234,5.
std::optional<CellNumber> parse_cell(std::string_view cell);

/// NaN, n/a, #DIV/0! and the like, which stand where a number should.
bool marks_missing_number(std::string_view cell);

/// A number, a mistyped or overflowing one, or the mark of a missing one. A row of names has none of these.
bool resembles_number(std::string_view cell);

}  // namespace twill::formats
