#pragma once

#include <string>
#include <twill/algorithms/dense/matrix.hpp>
#include <twill/formats/npy.hpp>
#include <twill/formats/parsed_matrix.hpp>

namespace twill::formats {

/// A matrix in a file. Opening it checks the file and gives the size, so that the caller can plan before it allocates.
class MatrixReader {
 public:
  /// Collective. Rank 0 parses a text file; of a .npy file it reads only the header.
  MatrixReader(const Communicator& communicator, std::string path);

  const std::string& path() const { return path_; }
  Index rows() const { return header_.rows; }
  Index columns() const { return header_.columns; }
  bool is_complex() const { return header_.is_complex(); }
  bool is_single_precision() const { return header_.kind == 'f' && header_.item_bytes <= 4; }

  /// Collective, once. T is double, or Kokkos::complex<double>, which a complex file needs.
  template <class T>
  Matrix<T> read(const Grid& grid, const MatrixLayout& layout = {});

 private:
  std::string path_;
  /// For a text file, only its size and kind.
  NpyHeader header_;
  ParsedMatrix parsed_;
};

}  // namespace twill::formats
