#include <twill/algorithms/stencil/detail/jacobi_tile.hpp>
#include <twill/algorithms/stencil/detail/sizes.hpp>
#include <twill/core/detail/cuts.hpp>
#include <twill/core/tile.hpp>

namespace twill::detail::stencil {
namespace {

template <class T>
struct SweepTiles {
  static constexpr bool is_memory_bound = true;
  JacobiPass<T> pass;
  Patch patch;
  Index bands;
  Index strips;

  KOKKOS_INLINE_FUNCTION Index scratch_entries() const {
    return Wavefront<T>::scratch_entries(pass.sweeps, divide_up(patch.columns, strips) + 2 * pass.sweeps);
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Tile& team) const {
    const auto share = [](Index first, Index count, Index part, Index parts) {
      return Span{first + balanced_cut(count, parts, part), first + balanced_cut(count, parts, part + 1)};
    };
    if (!std::isfinite(pass.largest[0]) || !std::isfinite(pass.largest[1])) return 0;

    const Patch& all = pass.rectangle;
    JacobiTile<T> tile{pass,
                       static_cast<T>(pass.residual_scale(pass.largest[0], pass.largest[1])),
                       {pass.sweeps,
                        share(patch.first_row, patch.rows, team.index() / strips, bands),
                        share(patch.first_column, patch.columns, team.index() % strips, strips),
                        {all.first_row, all.first_row + all.rows},
                        {all.first_column, all.first_column + all.columns},
                        team.scratch<T>(scratch_entries())}};
    return tile.run(team);
  }
};

}  // namespace

template <class T>
double sweep_patch(const JacobiPass<T>& pass, const Patch& patch) {
  if (patch.rows <= 0 || patch.columns <= 0) return 0;
  const Index fitting =
      (Machine::scratch_bytes - Machine::cache_line_bytes) / sizeof(T) / Wavefront<T>::scratch_rows(pass.sweeps);
  const Index loaded = smaller(tile_columns(), fitting - 3 * Pack<T>::width);
  const Index strips = divide_up(patch.columns, loaded - 2 * pass.sweeps);
  // A whole number of bands for each worker, unless they would be mostly margin.
  const Index workers = machine().workers;
  const Index even = divide_up(divide_up(patch.rows, tile_rows()), workers) * workers;
  const SweepTiles<T> tiles{pass, patch, smaller(even, divide_up(patch.rows, pass.sweeps)), strips};
  const char* label = "twill::stencil::jacobi";
  const std::size_t scratch_bytes = Tile::room_for<T>(tiles.scratch_entries());
  describe_launch([&] {
    const auto points = static_cast<double>(patch.rows * patch.columns);
    const Index busy = smaller(divide_up(patch.columns, strips), lanes_in(LaunchUnit::team));
    return LaunchWork{static_cast<double>(tiles.bands * strips * busy), 3 * sizeof(T) * points,
                      13 * points * pass.sweeps};
  });
  if (pass.is_watched) return sum_over_tiles(label, tiles.bands * strips, scratch_bytes, tiles);
  for_each_tile(label, tiles.bands * strips, scratch_bytes, tiles);
  return 0;
}

#define TWILL_INSTANTIATE(T) template double sweep_patch<T>(const JacobiPass<T>&, const Patch&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
