#include <twill/algorithms/data/detail/column_kernels.hpp>
#include <twill/core/detail/mirrored.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail {
namespace {

template <class T>
struct ScaledDot {
  static constexpr int dots = 1;
  Columns<const T> u;
  Columns<const T> v;
  double scale;
  Coefficient* results;

  KOKKOS_FORCEINLINE_FUNCTION static bool enter(Index /*column*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION static bool takes_totals(Index /*column*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const RowPack<T>& rows, DotSums<T, dots>& sums) const {
    sums.add(0, rows.load(u), rows.load(v), scale);
  }
  KOKKOS_INLINE_FUNCTION void finish(Index column, const DotTotals<T>& totals) const { results[column] = totals[0]; }
};

}  // namespace

template <class T>
void combine(Index column, NotDeduced<T> keep, const Vector<T>& y, NotDeduced<T> a,
             const NotDeduced<Vector<const T>>& u) {
  if (y.local().size() == 0) return;
  const auto one = [&](const auto& vector) {
    using View = std::decay_t<decltype(vector.local())>;
    return View(vector.local().data() + column * leading_dimension(vector.local()), row_count(y.local()), 1);
  };
  local_axpby<T>(a, one(u), keep, one(y));
}

template <class T>
std::vector<Coefficient> column_dots(const Vector<const T>& u, const Vector<const T>& v, double scale) {
  const Mirrored<Coefficient> results(shared_workspaces(v.distribution().communicator()), v.columns());
  ColumnSweeper(v.distribution(), v.columns())
      .run<T>("twill::data::dots", 2, ScaledDot<T>{u, v, scale, results.device()});
  results.download();
  return {results.host(), results.host() + v.columns()};
}

#define TWILL_INSTANTIATE(T)                                                       \
  template void combine<T>(Index, T, const Vector<T>&, T, const Vector<const T>&); \
  template std::vector<Coefficient> column_dots<T>(const Vector<const T>&, const Vector<const T>&, double);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
