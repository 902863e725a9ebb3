#include <twill/algorithms/eigen/detail/householder.hpp>
#include <twill/algorithms/eigen/detail/panel_reflectors.hpp>
#include <twill/core/detail/team_lanes.hpp>
#include <twill/core/pack_complex.hpp>

namespace twill::detail::eigen {
namespace {

/// An item is a group of the columns before x.
template <class T>
struct ReflectPanelColumns {
  using P = Pack<T>;
  static constexpr int group = is_complex<T> ? (Machine::packs_in_flight + 1) / 2 : Machine::packs_in_flight;

  LocalMatrix<T> panel;
  /// Of x.
  Index column;
  Index last_row;
  Householder<T>* found;

  Index items() const { return larger(1, divide_up(column, group)); }

  KOKKOS_INLINE_FUNCTION void operator()(const TeamLanes<T>& lanes, Index item) const {
    const Index first = item * group;
    if (first + group <= column) return reflect<group>(lanes, first, true);
    if (column == 0) return reflect<1>(lanes, 0, false);
    for (Index other = first; other < column; ++other) reflect<1>(lanes, other, true);
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void reflect(const TeamLanes<T>& lanes, Index first, bool applies) const {
    const T* const x = &panel(0, column);
    T* const a = &panel(0, first);
    const auto pitch = static_cast<Index>(panel.stride(1));
    const Index rows = last_row + 1;
    const Index whole = rows / P::width * P::width;
    const auto add = [&](Index i, const P& x_rows, Sums<T, Count + 1>& sums) {
      sums.of[Count] = fma(conj(x_rows), x_rows, sums.of[Count]);
      TWILL_UNROLL
      for (int t = 0; t < Count; ++t) sums.of[t] = fma(conj(x_rows), P::load(a + i + t * pitch), sums.of[t]);
    };
    auto sums = lanes.template sum_packs<Count + 1>(
        0, whole, [&](Index i, Sums<T, Count + 1>& own) { add(i, P::load(x + i), own); });
    if (whole < rows) add(whole, P::load(x + whole, rows - whole), sums);

    const Householder<T> reflector(x[last_row], real_part(sums.of[Count].sum()));
    if (first == 0) lanes.once([&] { found[column] = reflector; });
    if (!applies) return;
    T shares[Count];
    TWILL_UNROLL
    for (int t = 0; t < Count; ++t) {
      const T projection = conjugate(reflector.scale) * (sums.of[t].sum() - reflector.beta * a[last_row + t * pitch]);
      shares[t] = -conjugate(reflector.tau) * reflector.scale * projection;
    }
    const auto update = [&](Index i, const P& x_rows) {
      TWILL_UNROLL
      for (int t = 0; t < Count; ++t) fma(x_rows, shares[t], P::load(a + i + t * pitch)).store(a + i + t * pitch);
    };
    lanes.for_packs(0, whole, [&](Index i) { update(i, P::load(x + i)); });
    lanes.once([&] {
      if (whole < rows) update(whole, P::load(x + whole, rows - whole));
      TWILL_UNROLL
      for (int t = 0; t < Count; ++t) a[last_row + t * pitch] -= shares[t] * reflector.beta;
    });
  }
};

template <class T>
struct WriteReflectorEntry {
  LocalMatrix<T> reflectors;
  LocalMatrix<T> panel;
  const Householder<T>* found;
  /// Of the first column's reflector, which has none if this is negative.
  Index last_row;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    reflectors(i, j) = i < last_row + j ? panel(i, j) * found[j].scale : T(i == last_row + j ? 1 : 0);
  }
};

template <class T>
struct WriteBandEntry {
  Band<T> band;
  T* taus;
  LocalMatrix<T> panel;
  const Householder<T>* found;
  Index first_column;

  KOKKOS_INLINE_FUNCTION void operator()(Index above, Index j) const {
    const Index column = first_column + j;
    const Index row = column - above;
    if (above == 0 && column >= 0) taus[column] = column >= bandwidth ? found[j].tau : T(0);
    if (row < 0) return;
    T entry = panel(row, j);
    if (above == 0) entry = real_part(entry);
    if (above == bandwidth) entry = found[j].beta;
    band(row, column) = entry;
    band(column, row) = conjugate(entry);
  }
};

}  // namespace

template <class T>
void find_panel_reflectors(const LocalMatrix<T>& panel, const Band<T>& band, T* taus, const LocalMatrix<T>& reflectors,
                           Workspace& pool) {
  const Index first_column = row_count(panel) - bandwidth;
  const Index last_row = first_column - bandwidth;
  const Lease room = pool.take_bytes(bandwidth * sizeof(Householder<T>));
  auto* const found = static_cast<Householder<T>*>(room.get());
  for (Index j = bandwidth - 1; j >= larger(0, -last_row); --j) {
    const ReflectPanelColumns<T> kernel{panel, j, last_row + j, found};
    describe_launch([&] {
      return LaunchWork{static_cast<double>(kernel.items() * Machine::team_width),
                        static_cast<double>(j * first_column * 2 * sizeof(T))};
    });
    for_each_on_team<T>("twill::eigen::panel_reflector", kernel.items(), kernel);
  }
  for_each_entry("twill::eigen::write_reflectors", row_count(reflectors), bandwidth,
                 WriteReflectorEntry<T>{reflectors, panel, found, last_row});
  for_each_entry("twill::eigen::write_band", bandwidth + 1, bandwidth,
                 WriteBandEntry<T>{band, taus, panel, found, first_column});
}

#define TWILL_INSTANTIATE(T) \
  template void find_panel_reflectors<T>(const LocalMatrix<T>&, const Band<T>&, T*, const LocalMatrix<T>&, Workspace&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
