#include <twill/core/detail/merge_sort.hpp>

namespace twill::detail {
namespace {

struct HasLesserKey {
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Keyed& a, const Keyed& b) const { return a.key < b.key; }
};

}  // namespace

Array<Keyed> sorted_by_key(Array<Keyed> items) {
  return sorted_by(std::move(items), HasLesserKey{});
}

}  // namespace twill::detail
