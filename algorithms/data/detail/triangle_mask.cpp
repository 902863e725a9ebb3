#include <cmath>
#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail {
namespace {

/// An item is a column.
template <class T>
struct CombineInTriangle {
  LocalMatrix<T> to;
  LocalMatrix<const T> from;
  TriangleMask mask;
  T keep;
  OnDiagonal diagonal;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<Real<T>>& lanes, Index j) const {
    const auto height = static_cast<Index>(to.extent(0));
    const Index above = larger(0, smaller(mask.above(j), height));
    const Index through = larger(0, smaller(mask.through(j), height));
    T* const column = address_of(to, 0, j);
    const T* const terms = from.extent(0) > 0 ? address_of(from, 0, j) : nullptr;
    const auto combined = [&](Index i) -> T {
      const T term = terms != nullptr ? read_at(terms + i) : T(0);
      if (keep == T(0)) return term;
      // A complex factor would carry NaN from one part to the other.
      return term + (imaginary_part(keep) == 0 ? real_part(keep) * read_at(column + i) : keep * read_at(column + i));
    };
    const Index first = mask.is_lower ? through : 0;
    lanes.for_each(mask.is_lower ? height - through : above,
                   [&](Index i) { write_at(column + first + i, combined(first + i)); });
    if (above == through || diagonal == OnDiagonal::untouched) return;
    lanes.once([&] {
      T entry = diagonal == OnDiagonal::one ? T(1) : combined(above);
      if (diagonal == OnDiagonal::real_part) entry = real_part(entry);
      if (diagonal == OnDiagonal::half_real_part) entry = real_part(entry) / 2;
      write_at(column + above, entry);
    });
  }
};

}  // namespace

Index diagonal_strip(Index depth) {
  const Machine here = machine();
  const double entries = here.launch_seconds * here.gemm_flops_per_second / static_cast<double>(depth);
  return lowered_for_tests(std::clamp<Index>(static_cast<Index>(std::sqrt(entries)) / 32 * 64, 64, 1024), 8);
}

template <class T>
void combine_triangle(const LocalMatrix<T>& to, const TriangleMask& mask, NotDeduced<T> keep,
                      const NotDeduced<LocalMatrix<const T>>& from, OnDiagonal diagonal) {
  if (to.size() == 0) return;
  for_each_on_lanes<Real<T>>("twill::data::combine_triangle", column_count(to),
                             CombineInTriangle<T>{to, from, mask, keep, diagonal});
}

#define TWILL_INSTANTIATE(T)                                                                                    \
  template void combine_triangle<T>(const LocalMatrix<T>&, const TriangleMask&, T, const LocalMatrix<const T>&, \
                                    OnDiagonal);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
