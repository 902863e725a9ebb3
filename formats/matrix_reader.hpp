#pragma once

#include <string>
#include <twill/algorithms/data/matrix.hpp>
#include <twill/formats/npy.hpp>
#include <twill/formats/parsed_matrix.hpp>
#include <twill/formats/table_options.hpp>

namespace twill::formats {

/// A matrix in a file. Opening it checks the file and gives the size, so that the caller can plan before it allocates.
class MatrixReader {
 public:
  /// Collective. Rank 0 parses a text file; of a .npy file it reads only the header.
  MatrixReader(const Communicator& communicator, std::string path, const TableOptions& options = {});

  /// On rank 0.
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::string& path() const { return path_; }
  Index rows() const { return header_.rows; }
  Index columns() const { return header_.columns; }
  bool is_complex() const { return header_.is_complex(); }
  bool is_single_precision() const {
    return (header_.kind == 'f' && header_.item_bytes <= 4) || (is_complex() && header_.item_bytes <= 8);
  }
  /// A .npy array of one dimension, which counts as a column.
  bool is_list() const { return header_.one_dimensional; }
  Index stored_entries() const { return stored_entries_; }

  /// Collective, once. T is double, or Kokkos::complex<double>, which a complex file needs.
  template <class T>
  Matrix<T> read(const Grid& grid, const MatrixLayout& layout = {});

  /// Collective, once, and instead of read.
  ParsedMatrix read_on_every_rank(const Communicator& communicator);

 private:
  std::string path_;
  /// For a text file, only its size and kind.
  NpyHeader header_;
  ParsedMatrix parsed_;
  Index stored_entries_ = 0;
  std::vector<std::string> warnings_;
};

template <class T>
T as_entry(std::complex<double> value) {
  if constexpr (is_complex<T>) {
    return T(value.real(), value.imag());
  } else {
    return value.real();
  }
}

}  // namespace twill::formats
