#pragma once

#include <string>
#include <twill/algorithms/dense/matrix.hpp>

namespace twill::cli {

/// Collective. Throws an Error that names the file and an entry, unless the square matrix is finite and equals its
/// transpose within `tolerance` times its largest entry.
void require_symmetric(const std::string& path, const Matrix<const double>& matrix, double tolerance);

}  // namespace twill::cli
