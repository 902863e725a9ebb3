#pragma once

#include <string>
#include <string_view>
#include <twill/formats/parsed_matrix.hpp>

namespace twill::formats {

/// The full matrix of a Matrix Market file's clean text. Repeated coordinates add up. `path` is for messages.
ParsedMatrix parse_matrix_market(const std::string& path, std::string_view text);

/// What precedes the entries of a general array.
std::string matrix_market_header(std::int64_t rows, std::int64_t columns, bool is_complex);

}  // namespace twill::formats
