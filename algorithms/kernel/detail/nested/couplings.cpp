#include <algorithm>
#include <twill/algorithms/kernel/detail/nested/couplings.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/machine_description.hpp>

namespace twill::detail::kernel {
namespace {

constexpr const char* couplings_label = "twill::nested::couplings";

/// With fewer, a coupling would serve too few pairs to repay its making.
constexpr Index least_coupled_cells = 16;

/// A coupling is stored as strips of so many rows, which a warp or a thread makes and reads from end to end.
template <class T>
Index strip_height() {
  return larger(Index{Machine::packs_in_flight} * Pack<T>::width, machine().lanes);
}

template <class T>
Index coupling_size(const LevelLayout& layout) {
  return divide_up(layout.rank, strip_height<T>()) * strip_height<T>() * layout.rank;
}

/// An item takes one block of rows for a tile's targets, so no other writes there.
template <class T>
struct MultiplyCouplings {
  static constexpr int width = Pack<T>::width;
  static constexpr int packs = node_block<T> / width;
  /// Wide teams take fewer, so that enough warps fit to hide the loads.
  static constexpr int pairs_at_once = Machine::team_width > 1 ? 4 : Machine::registers > 16 ? 8 : 6;

  const T* matrices;
  Index matrix_size;
  Index strip;
  int rank;
  Index blocks;
  /// Those that have matrices here, and all that a tile has lists for.
  Index offsets;
  Index all_offsets;
  const Index* starts;
  const CoupledSlots* pairs;
  const T* x;
  T* y;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index row = item % blocks * packs * width;
    const Index* lists = starts + item / blocks * all_offsets;
    const T* rows = matrices + row / strip * strip * rank + row % strip;
    for (Index offset = 0; offset < offsets; ++offset, rows += matrix_size) {
      for (Index first = lists[offset]; first < lists[offset + 1]; first += pairs_at_once)
        multiply(rows, pairs + first, lists[offset + 1] - first, y + row);
    }
  }

  TWILL_HOT_FUNCTION void multiply(const T* rows, const CoupledSlots* some, Index count, T* to) const {
    const T* from[pairs_at_once];
    TWILL_UNROLL
    for (int p = 0; p < pairs_at_once; ++p) from[p] = x + some[p < count ? p : 0].source;
    Pack<T> sums[pairs_at_once][packs] = {};
    for (int k = 0; k < rank; ++k, rows += strip) {
      Pack<T> column[packs];
      TWILL_UNROLL
      for (Index c = 0; c < packs; ++c) column[c] = Pack<T>::load(rows + c * width);
      TWILL_UNROLL
      for (int p = 0; p < pairs_at_once; ++p) {
        TWILL_UNROLL
        for (int c = 0; c < packs; ++c) sums[p][c] += column[c] * from[p][k];
      }
    }
    TWILL_UNROLL
    for (int p = 0; p < pairs_at_once; ++p) {
      if (p >= count) continue;
      T* const out = to + some[p].target;
      TWILL_UNROLL
      for (Index c = 0; c < packs; ++c) (Pack<T>::load(out + c * width) + sums[p][c]).store(out + c * width);
    }
  }
};

/// Rows beyond the nodes get no entries, and must be finite.
template <class T>
Array<T> zeroed_couplings(Index size) {
  auto matrices = allocate<Array<T>>(couplings_label, size);
  scale(LocalMatrix<T>(matrices.data(), size, 1), 0);
  return matrices;
}

}  // namespace

template <class T>
Couplings<T>::Couplings(const KernelEntries<T>& entries, const CellGrid& grid, const BasisTree<T>& targets)
    : entries_(entries), grid_(grid), offsets_(terms_of(offsets_along_axis, grid.axes)) {
  // The stored ones stay in proportion to this rank's points.
  Index room = lowered_for_tests(1 << 19, 1 << 13) + targets.points() * (grid.axes < 3 ? 8 : 200);
  Index buffer_size = 0;
  std::vector<Index> first_lists(targets.layouts().size(), -1);
  for (std::size_t basis = 0; basis < first_lists.size() && entries.formula() != nullptr; ++basis) {
    const LevelLayout& layout = targets.layouts()[basis];
    if (layout.cells < least_coupled_cells || layout.level == point_level) continue;
    const Index size = coupling_size<T>(layout);
    const bool is_stored = offsets_ * size <= room;
    const Index batch =
        is_stored ? offsets_ : std::clamp<Index>(machine().launch_bytes / (size * Index{sizeof(T)}), 1, offsets_);
    CoupledLevel& level = levels_.emplace_back(coupled(targets.levels()[basis], layout, batch));
    if (is_stored) {
      room -= offsets_ * size;
      level.matrices = zeroed_couplings<T>(offsets_ * size);
      make(level, 0, level.matrices.data());
    } else {
      buffer_size = std::max(buffer_size, batch * size);
    }
    first_lists[basis] = lists_;
    lists_ += divide_up(layout.cells, cells_in_tile) * offsets_;
  }
  buffer_ = zeroed_couplings<T>(buffer_size);
  first_lists_ = uploaded(couplings_label, first_lists);
}

template <class T>
typename Couplings<T>::CoupledLevel Couplings<T>::coupled(const Level<T>& level, const LevelLayout& layout,
                                                          Index batch) const {
  std::vector<Position> shifted;
  for (Index offset = 0; offset < offsets_; ++offset) {
    for (Position node : level.nodes) {
      Index rest = offset;
      for (int axis = 0; axis < grid_.axes; ++axis, rest /= offsets_along_axis)
        node[axis] += static_cast<double>(rest % offsets_along_axis - 3) * grid_.width(level.level, axis);
      shifted.push_back(node);
    }
  }
  const Index strip = strip_height<T>();
  std::vector<EntryBlock> blocks;
  for (Index offset = 0; offset < batch; ++offset) {
    for (Index row = 0; row < layout.rank; row += strip) {
      blocks.push_back({row, offset * layout.rank, offset * coupling_size<T>(layout) + row * layout.rank, strip,
                        static_cast<int>(smaller(strip, layout.rank - row)), layout.rank});
    }
  }
  return {layout,
          lists_,
          uploaded_points<T>(level.nodes, grid_.axes),
          uploaded_points<T>(shifted, grid_.axes),
          uploaded(couplings_label, blocks),
          batch,
          {}};
}

template <class T>
void Couplings<T>::make(const CoupledLevel& level, Index first_offset, T* matrices) const {
  const Index count = smaller(level.batch, offsets_ - first_offset);
  const Index rank = level.layout.rank;
  entries_.fill({level.rows.all(), level.columns.all().some(first_offset * rank, count * rank), level.blocks.data(),
                 length(level.blocks) / level.batch * count, matrices});
}

template <class T>
LaunchWork Couplings<T>::work_of(const CoupledLevel& level, Index first_offset) const {
  const LevelLayout& layout = level.layout;
  const Index tiles = divide_up(layout.cells, cells_in_tile);
  const std::vector<Index> starts = downloaded(starts_.data() + level.first_list, tiles * offsets_ + 1);
  const Index end_offset = smaller(first_offset + level.batch, offsets_);
  Index pairs = 0;
  for (Index tile = 0; tile < tiles; ++tile)
    pairs += starts[tile * offsets_ + end_offset] - starts[tile * offsets_ + first_offset];
  const Index items = tiles * (layout.stride / node_block<T>);
  return {static_cast<double>(items), 0, static_cast<double>(2 * pairs * layout.rank * layout.stride)};
}

template <class T>
Index Couplings<T>::stored_entries() const {
  Index entries = 0;
  for (const CoupledLevel& level : levels_) entries += length(level.matrices);
  return entries;
}

template <class T>
void Couplings<T>::set_pairs(Array<const Index> starts, Array<const CoupledSlots> pairs) {
  starts_ = std::move(starts);
  pairs_ = std::move(pairs);
}

template <class T>
void Couplings<T>::add(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) const {
  for (const CoupledLevel& level : levels_) {
    const LevelLayout& layout = level.layout;
    const Index blocks = layout.stride / node_block<T>;
    const bool is_stored = length(level.matrices) > 0;
    T* const matrices = is_stored ? level.matrices.data() : buffer_.data();
    for (Index first = 0; first < offsets_; first += level.batch) {
      if (!is_stored) make(level, first, matrices);
      for (Index j = 0; j < column_count(x); ++j) {
        describe_launch([&] { return work_of(level, first); });
        for_each_index(couplings_label, divide_up(layout.cells, cells_in_tile) * blocks,
                       MultiplyCouplings<T>{matrices, coupling_size<T>(layout), strip_height<T>(), layout.rank, blocks,
                                            smaller(level.batch, offsets_ - first), offsets_,
                                            starts_.data() + level.first_list + first, pairs_.data(),
                                            x.data() + j * leading_dimension(x), y.data() + j * leading_dimension(y)});
      }
    }
  }
}

template class Couplings<float>;
template class Couplings<double>;

}  // namespace twill::detail::kernel
