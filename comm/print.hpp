#pragma once

#include <iostream>
#include <string>
#include <twill/comm/communicator.hpp>
#include <vector>

namespace twill {

/// Collective. Rank 0 prints every rank's lines, equal ones once, as "[0-3,7] text". A line that holds "{ranks}" gets
/// the list there instead of in front. A rank with nothing to say passes an empty text.
void print_merged(const Communicator& communicator, const std::string& text, std::ostream& out = std::cout);

namespace detail {

/// Rising numbers as "0-3,7".
std::string range_list(const std::vector<int>& numbers);

/// What print_merged prints for these texts, one per rank.
std::string merge_lines(const std::vector<std::string>& texts);

}  // namespace detail
}  // namespace twill
