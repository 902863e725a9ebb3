#include <twill/algorithms/eigen/detail/bulge_chase.hpp>
#include <twill/algorithms/eigen/detail/chase_step.hpp>
#include <twill/core/tile.hpp>

// With u = sweep + step, the step at (sweep, u) needs only those at (sweep − 1, u) and (sweep, u − 1). So square tiles
// of that plane run in wavefronts, a launch each, and so do the steps within a tile, a warp for each sweep.
namespace twill::detail::eigen {
namespace {

/// A wide team has as many warps, and a CPU's cache holds the blocks of such a tile.
constexpr int tile_edge = 8;

template <class T>
struct ChaseTile {
  Band<T> band;
  SweepReflectors<T> reflectors;
  /// A column for each sweep that may be under way.
  LocalMatrix<T> rooms;
  Index wavefront;
  Index first_tile;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& tile) const {
    const Index first_sweep = (first_tile + tile.index()) * tile_edge;
    const Index first_u = wavefront * tile_edge - first_sweep;
    for (int diagonal = 0; diagonal < 2 * tile_edge - 1; ++diagonal) {
      for (int line = tile.warp(); line < tile_edge; line += tile.warps()) {
        const Index sweep = first_sweep + line;
        const Index step = first_u + diagonal - line - sweep;
        const bool is_in_tile = diagonal >= line && diagonal - line < tile_edge;
        if (is_in_tile && step >= 0 && step < reflectors.steps(sweep / bandwidth)) run(tile.lanes<T>(), sweep, step);
      }
      tile.barrier();
    }
  }

  TWILL_HOT_FUNCTION void run(const Lanes<T>& lanes, Index sweep, Index step) const {
    const ChaseStep<T> work(lanes, &rooms(0, sweep % static_cast<Index>(rooms.extent(1))), step);
    const Index row = sweep + 1 + step * bandwidth;
    step == 0 ? work.start(&band(row, sweep)) : work.chase(&band(row, row - bandwidth));
    work.transform(&band(row, row));
    const Index batch = sweep / bandwidth;
    if (reflectors.entries == nullptr || reflectors.owner(batch) != reflectors.rank) return;
    work.save(reflectors.of_batch(batch) + (step * bandwidth + sweep % bandwidth) * bandwidth);
  }
};

template <class T>
struct ReadTridiagonal {
  Band<T> band;
  double* diagonal;
  double* off_diagonal;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    diagonal[i] = real_part(band(i, i));
    off_diagonal[i + 1] = real_part(band(i + 1, i));
  }
};

}  // namespace

template <class T>
void chase_bulges(const Band<T>& band, const SweepReflectors<T>& reflectors, const Tridiagonal& result,
                  Workspace& pool) {
  const BorrowedMatrix<T> rooms = pool.take<T>(ChaseStep<T>::room, band.blocks() + Index{4} * tile_edge);
  const Index tiles = band.blocks() * bandwidth / tile_edge;
  const auto has_ended = [&](Index tile, Index wavefront) {
    return (wavefront - 2 * tile - 1) * tile_edge + 1 >= reflectors.steps(tile * tile_edge / bandwidth);
  };
  for (Index wavefront = 0, first = 0; first < tiles; ++wavefront) {
    const Index end = smaller(wavefront / 2 + 1, tiles);
    while (first < end && has_ended(first, wavefront)) ++first;
    describe_launch([&] {
      const auto steps = static_cast<double>((end - first) * tile_edge * tile_edge);
      return LaunchWork{static_cast<double>((end - first) * Machine::team_width),
                        steps * 4 * bandwidth * bandwidth * sizeof(T)};
    });
    for_each_tile("twill::eigen::chase_bulges", end - first, 0,
                  ChaseTile<T>{band, reflectors, rooms.view, wavefront, first});
  }
  for_each_index("twill::eigen::read_tridiagonal", band.n,
                 ReadTridiagonal<T>{band, result.diagonal.device(), result.off_diagonal.device()});
}

#define TWILL_INSTANTIATE(T) \
  template void chase_bulges<T>(const Band<T>&, const SweepReflectors<T>&, const Tridiagonal&, Workspace&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
