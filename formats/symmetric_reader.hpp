#pragma once

#include <twill/formats/matrix_reader.hpp>

namespace twill::formats {

/// Throws an Error that names the file unless its matrix is square.
void require_square(const MatrixReader& file);

/// Collective. Throws an Error that names the file and an entry, unless the matrix is finite and differs from its
/// conjugate transpose by no more than rounding could explain. T is as for MatrixReader::read.
template <class T = double>
Matrix<T> read_symmetric(MatrixReader& file, const Grid& grid, const MatrixLayout& layout = {});

}  // namespace twill::formats
