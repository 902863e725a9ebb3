#include <twill/algorithms/eigen/detail/block_reflector.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail::eigen {
namespace {

/// An item is a column of F.
template <class T>
struct BlockFactor {
  LocalMatrix<T> factor;
  LocalMatrix<T> gram;
  const T* taus;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<Real<T>>& lanes, Index item) const {
    const auto width = static_cast<Index>(factor.extent(0));
    // Long and short columns alternate, so that each thread gets both.
    const Index j = item % 2 == 0 ? item / 2 : width - 1 - item / 2;
    T* column = &factor(0, j);
    lanes.for_each(width, [&](Index i) { column[i] = Real<T>(i == j ? 1 : 0); });
    for (Index l = j; l + 1 < width; ++l) {
      const T known = taus[l] * column[l];
      const T* below = &gram(l + 1, l);
      lanes.for_each(width - l - 1, [&](Index i) { column[l + 1 + i] -= known * below[i]; });
    }
    lanes.for_each(width, [&](Index i) { column[i] *= taus[i]; });
  }
};

}  // namespace

template <class T>
void find_block_factor(const LocalMatrix<T>& factor, const LocalMatrix<T>& gram, const T* taus) {
  for_each_on_lanes<Real<T>>("twill::eigen::block_factor", row_count(factor), BlockFactor<T>{factor, gram, taus});
}

#define TWILL_INSTANTIATE(T) template void find_block_factor<T>(const LocalMatrix<T>&, const LocalMatrix<T>&, const T*);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
