#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <twill/comm/detail/shared_file.hpp>
#include <vector>

// NumPy's .npy format, versions 1 to 3.
namespace twill::formats {

struct NpyHeader {
  /// A one-dimensional array is a column.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool fortran_order = false;
  /// NumPy's letter: b, i, u, f or c.
  char kind = 'f';
  int item_bytes = 8;
  bool big_endian = false;
  std::int64_t data_offset = 0;
  bool one_dimensional = false;
  /// Only an array of three dimensions has any, each of so many rows and columns.
  std::optional<std::int64_t> planes = std::nullopt;

  bool is_complex() const { return kind == 'c'; }
};

/// Also checks that the file holds exactly the data that its header describes.
NpyHeader read_npy_header(const detail::InputFile& file, bool may_have_planes = false);

/// Converts `count` items from item `first` on. With `as_complex`, each takes two doubles of `out`.
void read_npy_items(const detail::InputFile& file, const NpyHeader& header, std::int64_t first, std::int64_t count,
                    bool as_complex, double* out);

/// What precedes doubles, or complex doubles, in C order and this machine's byte order.
std::string npy_header_bytes(const std::vector<std::int64_t>& shape, bool is_complex);

}  // namespace twill::formats
