#pragma once

#include <string>
#include <variant>
#include <vector>

namespace twill::perf {

/// A cell of the study's CSV and JSON: empty, text or a number.
using Value = std::variant<std::monostate, std::string, double>;

struct Field {
  const char* column;
  Value value;
};

/// One contender's result on one problem. docs/study.md describes the columns.
using Row = std::vector<Field>;

}  // namespace twill::perf
