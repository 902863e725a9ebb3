#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace twill::formats {

/// A matrix read from text. It takes memory in proportion to its file, however large a size the file claims.
struct ParsedMatrix {
  struct Entry {
    std::int64_t row;
    std::int64_t column;
    std::complex<double> value;
  };

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool is_complex = false;
  /// Every entry, column by column, with the two parts of a complex one side by side. Or else empty.
  std::vector<double> dense;
  /// Entries to add to zeros, sorted by column.
  std::vector<Entry> sparse;
};

}  // namespace twill::formats
