#include <twill/bindings/scalapack/choice.hpp>

namespace twill::detail::scalapack {

bool is_worth_taking(const Work& work, Index /*block*/, const GridPlace& /*place*/) {
  return work.rows > 100;
}

}  // namespace twill::detail::scalapack
