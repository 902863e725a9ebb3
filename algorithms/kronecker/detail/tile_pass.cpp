#include <twill/algorithms/kronecker/detail/tile_kernel.hpp>
#include <twill/algorithms/kronecker/detail/tile_layout.hpp>

namespace twill::detail::kronecker {
namespace {

/// The height that wastes least on padding and on reloading the panel.
int step_height(Index rows, int most) {
  const auto cost = [&](int height) { return divide_up(rows, height) * (2 * height + 1); };
  int best = 2;
  for (int height = 4; height <= most; ++height) best = cost(height) <= cost(best) ? height : best;
  return best;
}

template <class T>
std::vector<T> in_row_groups(const FactorData<T>& factor, Index height) {
  const FactorShape& shape = factor.shape;
  std::vector<T> packed(divide_up(shape.rows, height) * height * shape.columns, T(0));
  for (Index j = 0; j < shape.columns; ++j) {
    for (Index i = 0; i < shape.rows; ++i) {
      packed[(i / height * shape.columns + j) * height + i % height] = factor.values[i + j * shape.rows];
    }
  }
  return packed;
}

/// A kernel, and the tables that it points to.
template <class T>
struct PreparedTiles {
  TileKernel<T> kernel{};
  std::vector<TileStep<T>> steps;
  Kokkos::View<const TileStep<T>*, MemorySpace> steps_on_device;
  std::vector<Kokkos::View<const T*, MemorySpace>> values;
  std::vector<Kokkos::View<const int*, MemorySpace>> tables;

  template <class Number>
  const int* add_table(const std::vector<Number>& numbers) {
    return tables.emplace_back(uploaded("twill::kronecker::factor", std::vector<int>(numbers.begin(), numbers.end())))
        .data();
  }

  void add_step(const FactorData<T>& factor, const TileLayout::Step& places) {
    const bool dense = factor.shape.kind == FactorKind::dense;
    TileStep<T>& step = steps.emplace_back();
    step.rows = static_cast<int>(factor.shape.rows);
    step.columns = static_cast<int>(factor.shape.columns);
    step.panels = static_cast<int>(places.first_slots.size());
    step.height = dense ? step_height(step.rows, most_step_height<T>) : 0;
    values.push_back(
        uploaded("twill::kronecker::factor", dense ? in_row_groups(factor.densified(), step.height) : factor.values));
    step.values = values.back().data();
    step.row_starts = dense ? nullptr : add_table(factor.row_starts);
    step.column_indices = dense ? nullptr : add_table(factor.column_indices);
    step.first_slots = add_table(places.first_slots);
    step.slot_step = places.slot_step;
    const Index ticks_per_panel = dense ? divide_up(step.rows, step.height) * divide_up(step.columns, columns_per_tick)
                                        : Index{step.rows} * FibreBlock<T>::packs;
    kernel.ticks += step.panels * static_cast<int>(ticks_per_panel);
  }

  void operator()(const FibreProduct<T>& product, KroneckerWorkspace<T>& /*workspace*/) const {
    if (product.count == 0) return;
    TileKernel<T> launched = kernel;
    launched.product = product;
    const Index tiles = divide_up(product.count, kernel.tile_fibres());
    describe_launch([&] { return work(product, tiles); });
    for_each_tile("twill::kronecker::tiles", tiles, Tile::room_for<T>(kernel.scratch_entries()), launched);
  }

  /// The step with the fewest items decides how many lanes count as busy.
  LaunchWork work(const FibreProduct<T>& product, Index tiles) const {
    Index busy = lanes_in(LaunchUnit::team);
    double flops = 0;
    for (const TileStep<T>& step : steps) {
      const Index items = Index{step.panels} * divide_up(step.rows, larger(1, step.height));
      busy = smaller(busy, items * kernel.blocks * kernel.shape.threads());
      flops += 2.0 * step.panels * step.rows * (step.height > 0 ? step.columns : 1);
    }
    const auto fibres = static_cast<double>(product.count);
    return {static_cast<double>(tiles * busy),
            fibres * static_cast<double>(sizeof(T) * (product.from.rows + product.to.rows)), fibres * flops};
  }
};

/// The widest block whose tile holds all the rows.
template <class T>
FibreBlock<T> block_for(const std::vector<FactorShape>& shapes) {
  Index rows = 1;
  for (const FactorShape& shape : shapes) rows *= larger(shape.rows, shape.columns);
  FibreBlock<T> block = FibreBlock<T>::widest();
  while (block.doublings > 0 && block.most_rows() < rows) --block.doublings;
  return block;
}

}  // namespace

template <class T>
Pass<T> tile_pass(const std::vector<Axis<T>>& axes) {
  std::vector<FactorShape> shapes;
  std::vector<int> ranks;
  for (const Axis<T>& axis : axes) {
    shapes.push_back(axis.factor->shape);
    ranks.push_back(axis.ranks);
  }
  const FibreBlock<T> block = block_for<T>(shapes);
  const TileLayout layout(shapes, ranks, tile_row_bytes / static_cast<Index>(block.fibres() * sizeof(T)),
                          block.most_rows());
  PreparedTiles<T> tiles;
  tiles.kernel.shape = block;
  tiles.kernel.input_slots = tiles.add_table(layout.input_slots);
  tiles.kernel.input_rows = tiles.add_table(layout.input_rows);
  tiles.kernel.blocks = layout.blocks;
  tiles.kernel.slots = layout.slots;
  for (const TileLayout::Step& step : layout.steps) tiles.add_step(*axes[step.axis].factor, step);
  tiles.steps_on_device = uploaded("twill::kronecker::steps", tiles.steps);
  tiles.kernel.steps = tiles.steps_on_device.data();
  tiles.kernel.step_count = static_cast<int>(tiles.steps.size());
  return {layout.output_rows, static_cast<Index>(layout.input_slots.size()), tiles.kernel.tile_fibres(), tiles, true};
}

#define TWILL_INSTANTIATE(T) template Pass<T> tile_pass<T>(const std::vector<Axis<T>>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kronecker
