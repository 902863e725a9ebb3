#include <twill/algorithms/stencil/detail/multigrid/level.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/tile.hpp>

// Two stencils in one pass over memory. A tile marches through its planes. The first stencil goes into a ring of planes
// in scratch memory, with a rim of one point, and the second follows one plane behind.
namespace twill::detail::stencil {
namespace {

/// Three are read while a fourth is written, so one barrier serves a plane.
constexpr int ring_planes = 4;

template <class P, bool IsDown>
struct SmoothTiles {
  static constexpr int width = Pack<P>::width;
  Level<P> level;
  /// The most that a tile takes along each axis, and the tiles along the last two.
  Index planes;
  int rows;
  int length;
  Index row_tiles;
  Index length_tiles;

  KOKKOS_FORCEINLINE_FUNCTION int rim() const { return level.face[1] != nullptr ? 1 : 0; }
  KOKKOS_FORCEINLINE_FUNCTION int ring_pitch() const { return length + 2 * width; }
  KOKKOS_FORCEINLINE_FUNCTION int ring_plane() const { return (rows + 2 * rim()) * ring_pitch(); }

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& tile) const {
    // A copy, which no store can change, stays in registers.
    const Level<P> a = level;
    const Index first_plane = tile.index() / length_tiles / row_tiles * planes;
    const Index first_row = tile.index() / length_tiles % row_tiles * rows;
    const Index first_point = tile.index() % length_tiles * length;
    const auto own_planes = static_cast<int>(smaller(planes, a.block.count[0] - first_plane));
    const auto own_rows = static_cast<int>(smaller(rows, a.block.count[1] - first_row));
    const auto own_points = static_cast<int>(smaller(length, a.block.count[2] - first_point));
    const int pitch = ring_pitch();
    const int side = rim();
    P* const ring = tile.scratch<P>(ring_planes * ring_plane()) + side * pitch + width;
    const auto in_ring = [&](int i) { return ring + (i + ring_planes) % ring_planes * ring_plane(); };

    for (int i = -1; i <= own_planes; ++i) {
      const Index corner = a.block.at(first_plane + i, first_row, first_point);
      P* const newest = in_ring(i);
      // The rim before a row is a whole pack, which keeps the others aligned.
      tile.for_each(own_rows + 2 * side, own_points / width + 2, [&](int row, int pack) TWILL_INLINED {
        const int l = (pack - 1) * width;
        const Index place = corner + (row - side) * a.block.pitch + l;
        (IsDown ? a.smoothed_from_zero(place) : a.relaxed(place, a.around(a.iterate, place), second_relaxation))
            .store(newest + (row - side) * pitch + l);
      });
      tile.barrier();
      if (i < 1) continue;
      const P* const middle = in_ring(i - 1);
      const P* const oldest = in_ring(i - 2);
      tile.for_each(own_rows, (own_points + width - 1) / width, [&](int row, int pack) TWILL_INLINED {
        const int l = pack * width;
        const Index place = corner - a.block.plane + row * a.block.pitch + l;
        const auto x = [&](int axis, int step) TWILL_INLINED {
          const P* const plane = axis != 0 ? middle + step * (axis == 1 ? pitch : 1) : step < 0 ? oldest : newest;
          return Pack<P>::load(plane + row * pitch + l);
        };
        (IsDown ? a.residual(place, x) : a.relaxed(place, x, first_relaxation)).store(a.spare + place, own_points - l);
        if (IsDown) x(2, 0).store(a.iterate + place, own_points - l);
      });
    }
  }
};

template <class P, bool IsDown>
void smooth_in_tiles(const char* label, const Level<P>& level) {
  const Index* const count = level.block.count;
  if (level.block.points() == 0) return;
  // With their rims, a wide team's planes have a few points for each lane. A single lane's stay in its second cache.
  constexpr bool is_wide = Machine::team_width > 1;
  const Index longest = !is_wide                        ? (level.block.has_middle_axis() ? 1024 : 8192)
                        : level.block.has_middle_axis() ? 62
                                                        : 2 * Machine::team_width - 2;
  const Index length = in_whole_packs<P>(divide_up(count[2], divide_up(count[2], longest)));
  const Index rows = divide_up(count[1], divide_up(count[1], is_wide ? 14 : 32));
  const Index across = divide_up(count[1], rows) * divide_up(count[2], length);
  const Index slabs = divide_up(machine().concurrent_teams, is_wide ? across : 1);
  const Index planes = larger(4, divide_up(count[0], slabs));
  const SmoothTiles<P, IsDown> body{level,
                                    planes,
                                    static_cast<int>(rows),
                                    static_cast<int>(length),
                                    divide_up(count[1], rows),
                                    divide_up(count[2], length)};
  const Index tiles = divide_up(count[0], planes) * across;
  describe_launch([&] {
    return LaunchWork{static_cast<double>(tiles * smaller(rows * length, lanes_in(LaunchUnit::team))),
                      7.0 * sizeof(P) * static_cast<double>(level.block.points())};
  });
  for_each_tile(label, tiles, Tile::room_for<P>(ring_planes * body.ring_plane()), body);
}

}  // namespace

template <class P>
void smooth_on_way_down(const Level<P>& level) {
  smooth_in_tiles<P, true>("twill::stencil::smooth_down", level);
}

template <class P>
void smooth_on_way_up(const Level<P>& level) {
  smooth_in_tiles<P, false>("twill::stencil::smooth_up", level);
}

#define TWILL_INSTANTIATE(P)                            \
  template void smooth_on_way_down<P>(const Level<P>&); \
  template void smooth_on_way_up<P>(const Level<P>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
