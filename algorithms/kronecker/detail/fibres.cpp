#include <twill/algorithms/kronecker/detail/fibre_transfer.hpp>
#include <twill/core/tile.hpp>

namespace twill::detail::kronecker {
namespace {

/// Between any fibres and those of a matrix, where they lie side by side. The const side is read.
template <class Entry, class MatrixEntry>
struct CopyFibres {
  using T = std::remove_const_t<Entry>;
  static constexpr bool is_memory_bound = true;
  static constexpr Index team_entries = 8192;
  static constexpr Index block_fibres = FibreBlock<T>{}.fibres();

  Fibres<Entry> tensor;
  Fibres<MatrixEntry> matrix;
  Index count;
  Blend<T> blend;
  Index team_rows = smaller(tensor.rows, 64);
  Index team_fibres = team_entries / team_rows / block_fibres * block_fibres;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    const Index slabs = divide_up(tensor.rows, team_rows);
    const Index first_row = team.index() % slabs * team_rows;
    const Index first = team.index() / slabs * team_fibres;
    Fibres<Entry> slab = tensor.from(first);
    slab.data += first_row * tensor.inner;
    const Index pitch = matrix.inner;
    MatrixEntry* const corner = matrix.start(first) + first_row * pitch;
    transfer_fibres(
        team, FibreBlock<T>{}, slab, static_cast<int>(smaller(team_fibres, count - first)),
        static_cast<int>(smaller(team_rows, tensor.rows - first_row)),
        [=](Index block, int row) { return corner + row * pitch + block * block_fibres; }, blend);
  }

  void launch() const {
    const Index tiles = divide_up(tensor.rows, team_rows) * divide_up(count, team_fibres);
    describe_launch([&] {
      return LaunchWork{static_cast<double>(smaller(tiles * lanes_in(LaunchUnit::team), tensor.rows * count)),
                        static_cast<double>(2 * sizeof(T) * tensor.rows * count)};
    });
    for_each_tile("twill::kronecker::copy", tiles, 0, *this);
  }
};

}  // namespace

template <class T>
void copy_fibres(NotDeduced<T> alpha, const NotDeduced<Fibres<const T>>& from, NotDeduced<T> beta, const Fibres<T>& to,
                 Index count) {
  if (count == 0 || from.rows == 0) return;
  if (to.side_by_side(0) >= count) {
    CopyFibres<const T, T>{from, to, count, {alpha, beta}}.launch();
  } else {
    CopyFibres<T, const T>{to, from, count, {alpha, beta}}.launch();
  }
}

#define TWILL_INSTANTIATE(T) template void copy_fibres<T>(T, const Fibres<const T>&, T, const Fibres<T>&, Index);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kronecker
