#pragma once

#include <cctype>
#include <cstring>
#include <twill/algorithms/data/operand.hpp>
#include <twill/algorithms/dense/dense_options.hpp>

// BLAS's letters for options, in either case.
namespace twill::detail::bindings {

inline char capital(char letter) {
  return static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
}

inline bool is_among(char letter, const char* capitals) {
  return letter != '\0' && std::strchr(capitals, capital(letter)) != nullptr;
}

inline Triangle triangle_of(char letter) {
  return capital(letter) == 'L' ? Triangle::lower : Triangle::upper;
}

inline Side side_of(char letter) {
  return capital(letter) == 'L' ? Side::left : Side::right;
}

/// For N, T or C.
template <class T>
Operand<T> operand_of(char letter, const Matrix<T>& matrix) {
  return {matrix, capital(letter) != 'N', capital(letter) == 'C'};
}

}  // namespace twill::detail::bindings
