#include <algorithm>
#include <twill/algorithms/kernel/detail/costs.hpp>
#include <twill/algorithms/kernel/detail/fused_tile.hpp>
#include <twill/algorithms/kernel/detail/system.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::kernel {
namespace {

template <class T>
struct AddLayers {
  const T* layers;
  Index layer_size;
  Index count;
  T* y;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    T sum = 0;
    for (Index layer = 0; layer < count; ++layer) sum += layers[layer * layer_size + i];
    y[i] += sum;
  }
};

template <class View>
View rows_if_any(const View& view, Index first, Index count) {
  return view.size() == 0 ? view : row_range(view, first, count);
}

template <class View>
auto* column_if_any(const View& view, Index column) {
  return view.size() == 0 ? nullptr : view.data() + column * leading_dimension(view);
}

}  // namespace

template <class T>
Side<T> Side<T>::some(Index first, Index count) const {
  return {points.some(first, count), rows_if_any(x, first, count), rows_if_any(y, first, count)};
}

template <class T>
void BlockProduct<T>::add(const Side<T>& targets, const Side<T>& sources, Pairing pairing,
                          const std::function<void()>& poll) {
  if (targets.points.count == 0 || sources.points.count == 0) return;
  const Index columns = column_count(targets.y);
  // Several columns share a panel's entries, but its product with so few rows would leave wide teams idle.
  const Index most_in_registers = targets.points.count < Machine::team_width ? 8 : 2;
  if (entries_.formula() == nullptr || columns > most_in_registers)
    return add_by_panels(targets, sources, pairing, poll);
  for (Index column = 0; column < columns; ++column) add_in_registers(targets, sources, pairing, column, poll);
}

template <class T>
void BlockProduct<T>::add_in_registers(const Side<T>& targets, const Side<T>& sources, Pairing pairing, Index column,
                                       const std::function<void()>& poll) {
  const Index source_sums = pairing == Pairing::one_way ? 0 : sources.points.count;
  FusedTiles<T> tiles{tuned(MachineKey::kernel_tile_edge, lowered_for_tests(256, 48)) / 16 * 16,
                      *entries_.formula(),
                      targets.points,
                      sources.points,
                      column_if_any(targets.x, column),
                      column_if_any(sources.x, column),
                      pairing,
                      nullptr,
                      targets.points.count + source_sums};
  // Enough for uneven tiles to balance, and few enough that the layers stay small.
  const Index teams_at_once = machine().concurrent_teams;
  const Index wanted_teams = lowered_for_tests(smaller(32 * teams_at_once, larger(4096, 4 * teams_at_once)), 8);
  const Index layers = std::min(divide_up(wanted_teams, tiles.leading()), tiles.shifts());
  const LocalMatrix<T> sums = matrix_in(buffer_, tiles.layer_size, layers);
  scale(sums, 0);
  tiles.layers = sums.data();

  for (; tiles.first_shift < tiles.shifts(); tiles.first_shift += layers) {
    const Index teams = tiles.leading() * std::min(layers, tiles.shifts() - tiles.first_shift);
    describe_launch([&] {
      const Index height = smaller(tiles.edge, targets.points.count);
      const Index width = smaller(tiles.edge, sources.points.count);
      const Index busy = smaller(lanes_in(LaunchUnit::team),
                                 divide_up(height, FusedTiles<T>::group) * smaller(width, lanes_in(LaunchUnit::warp)));
      return LaunchWork{static_cast<double>(teams * busy), 0,
                        static_cast<double>(teams * height * width) * flops_of_entry(targets.points.axes)};
    });
    for_each_tile<TileSchedule::dynamic>("twill::kernel::fused", teams, tiles.scratch_bytes(), tiles);
    poll();
  }
  const char* label = "twill::kernel::add_layers";
  for_each_index(label, targets.points.count,
                 AddLayers<T>{sums.data(), tiles.layer_size, layers, column_if_any(targets.y, column)});
  for_each_index(
      label, source_sums,
      AddLayers<T>{sums.data() + targets.points.count, tiles.layer_size, layers, column_if_any(sources.y, column)});
}

template <class T>
void BlockProduct<T>::add_by_panels(const Side<T>& targets, const Side<T>& sources, Pairing pairing,
                                    const std::function<void()>& poll) {
  // A panel repays its launches, and its width is a multiple of its height.
  const Machine here = machine();
  const Index height = lowered_for_tests(larger(256, Index{64} * here.lanes), 96);
  const Index width = height * lowered_for_tests(larger(1, here.launch_bytes / 4 / height / height), 1);
  for (Index j = 0; j < sources.points.count; j += width) {
    const Side<T> columns = sources.some(j, std::min(width, sources.points.count - j));
    for (Index i = pairing == Pairing::within ? j : 0; i < targets.points.count; i += height) {
      const Side<T> rows = targets.some(i, std::min(height, targets.points.count - i));
      const LocalMatrix<T> panel = matrix_in(buffer_, rows.points.count, columns.points.count);
      entries_.fill(rows.points, columns.points, panel);
      local_gemv(1, panel, {}, columns.x, 1, rows.y);
      if (pairing == Pairing::both_ways || (pairing == Pairing::within && i >= j + width)) {
        local_gemv(1, panel, {true}, rows.x, 1, columns.y);
      }
    }
    poll();
  }
}

template struct Side<float>;
template struct Side<double>;
template class BlockProduct<float>;
template class BlockProduct<double>;

}  // namespace twill::detail::kernel
