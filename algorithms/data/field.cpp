#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/data/field.hpp>

namespace twill::detail {

void check_field_points(const Distribution& given, Index columns, const Distribution& wanted) {
  check_distribution("Field", "the vector", given, "the field", wanted);
  check_columns("Field", "the vector", columns, "a field", 1);
}

}  // namespace twill::detail
