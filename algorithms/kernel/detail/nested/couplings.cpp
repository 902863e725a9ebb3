#include <algorithm>
#include <numeric>
#include <twill/algorithms/kernel/detail/nested/couplings.hpp>
#include <twill/core/detail/copy_block.hpp>

namespace twill::detail::kernel {
namespace {

constexpr const char* couplings_label = "twill::nested::couplings";

/// With fewer, a coupling would serve too few pairs to repay its making.
constexpr Index least_coupled_cells = 16;

/// A coupling is stored as strips of so many rows, which a warp or a thread reads from end to end.
template <class T>
Index strip_height() {
  return larger(node_block<T>, machine().lanes);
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
  static constexpr int pairs_at_once = (Machine::registers - 4) / 2 < 8 ? (Machine::registers - 4) / 2 : 8;

  const T* matrices;
  Index matrix_size;
  Index strip;
  int rank;
  Index blocks;
  Index offsets;
  const Index* starts;
  const CoupledSlots* pairs;
  const T* x;
  T* y;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index row = item % blocks * packs * width;
    const Index* lists = starts + item / blocks * offsets;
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

template <class T>
Array<const T> couplings_of(const KernelEntries<T>& entries, const CellGrid& grid, const Level<T>& level,
                            const LevelLayout& layout, Index offsets) {
  const Index strip = strip_height<T>();
  const Index size = coupling_size<T>(layout);
  std::vector<Position> shifted;
  std::vector<EntryBlock> blocks;
  for (Index offset = 0; offset < offsets; ++offset) {
    for (Position node : level.nodes) {
      Index rest = offset;
      for (int axis = 0; axis < grid.axes; ++axis, rest /= offsets_along_axis)
        node[axis] += static_cast<double>(rest % offsets_along_axis - 3) * grid.width(level.level, axis);
      shifted.push_back(node);
    }
    for (Index row = 0; row < layout.rank; row += strip) {
      blocks.push_back({row, offset * layout.rank, offset * size + row * layout.rank, strip,
                        static_cast<int>(smaller(strip, layout.rank - row)), layout.rank});
    }
  }
  const PointSet<T> rows = uploaded_points<T>(level.nodes, grid.axes);
  const PointSet<T> columns = uploaded_points<T>(shifted, grid.axes);
  const auto on_device = uploaded(couplings_label, blocks);
  const auto matrices = allocate<Array<T>>(couplings_label, offsets * size);
  scale(LocalMatrix<T>(matrices.data(), size, offsets), 0);
  entries.fill({rows.all(), columns.all(), on_device.data(), length(on_device), matrices.data()});
  return matrices;
}

}  // namespace

template <class T>
Couplings<T>::Couplings(const KernelEntries<T>& entries, const CellGrid& grid, const BasisTree<T>& targets)
    : grid_(grid), offsets_(terms_of(offsets_along_axis, grid.axes)) {
  const std::vector<LevelLayout>& layouts = targets.layouts();
  std::vector<std::size_t> fullest_first(layouts.size());
  std::iota(fullest_first.begin(), fullest_first.end(), 0);
  std::stable_sort(fullest_first.begin(), fullest_first.end(),
                   [&](std::size_t a, std::size_t b) { return layouts[a].cells > layouts[b].cells; });
  // So the memory stays in proportion to this rank's points.
  Index room = entries.formula() == nullptr ? 0 : (1 << 17) + targets.points() * (grid.axes < 3 ? 16 : 360);
  std::vector<Index> first_lists(layouts.size(), -1);
  for (const std::size_t basis : fullest_first) {
    const LevelLayout& layout = layouts[basis];
    const Index size = offsets_ * coupling_size<T>(layout);
    if (layout.cells < least_coupled_cells || layout.level == point_level || size > room) continue;
    room -= size;
    stored_.push_back({layout, lists_, couplings_of(entries, grid, targets.levels()[basis], layout, offsets_)});
    first_lists[basis] = lists_;
    lists_ += divide_up(layout.cells, cells_in_tile) * offsets_;
  }
  first_lists_ = uploaded(couplings_label, first_lists);
}

template <class T>
Index Couplings<T>::stored_entries() const {
  Index entries = 0;
  for (const Stored& level : stored_) entries += length(level.matrices);
  return entries;
}

template <class T>
void Couplings<T>::set_pairs(Array<const Index> starts, Array<const CoupledSlots> pairs) {
  starts_ = std::move(starts);
  pairs_ = std::move(pairs);
}

template <class T>
void Couplings<T>::add(const T* x, T* y) const {
  for (const Stored& level : stored_) {
    const LevelLayout& layout = level.layout;
    const Index blocks = layout.stride / node_block<T>;
    for_each_index(couplings_label, divide_up(layout.cells, cells_in_tile) * blocks,
                   MultiplyCouplings<T>{level.matrices.data(), coupling_size<T>(layout), strip_height<T>(), layout.rank,
                                        blocks, offsets_, starts_.data() + level.first_list, pairs_.data(), x, y});
  }
}

template class Couplings<float>;
template class Couplings<double>;

}  // namespace twill::detail::kernel
