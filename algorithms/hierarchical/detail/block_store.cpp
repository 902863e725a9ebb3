#include <algorithm>
#include <twill/algorithms/hierarchical/detail/block_launch.hpp>
#include <twill/algorithms/hierarchical/detail/block_store.hpp>
#include <twill/core/detail/cuts.hpp>

namespace twill::detail::hierarchical {
namespace {

template <class T>
struct SizeOfBlock {
  const Block<T>* blocks;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const { return blocks[i].size(); }
};

/// An item is a part of a block.
template <class T>
struct CopyBlocks {
  static constexpr Index parts = Machine::team_width > 1 ? 8 : 1;

  const Block<T>* blocks;
  const Index* starts;
  T* slab;
  Block<T>* copies;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    const Index i = item / parts;
    const T* from = blocks[i].data;
    T* to = slab + starts[i];
    const Index size = blocks[i].size();
    lanes.for_packs(balanced_cut(size, parts, item % parts), balanced_cut(size, parts, item % parts + 1),
                    [&](Index place) { Pack<T>::load(from + place).store(to + place); });
    if (item % parts != 0) return;
    lanes.once([&] {
      copies[i] = blocks[i];
      copies[i].data = to;
    });
  }
};

}  // namespace

template <class T>
bool BlockStore<T>::add(const Array<Block<T>>& blocks) {
  const char* label = "twill::hierarchical::blocks";
  const Starts starts = starts_of(label, length(blocks), SizeOfBlock<T>{blocks.data()});
  if (slabs_.empty() || used_of_last_ + starts.total > length(slabs_.back())) {
    const double needed = static_cast<double>(starts.total) * sizeof(T);
    if (bytes_ + needed > most_bytes_) return false;
    // Large enough for huge pages, and small enough that little stays unused.
    const double slab = std::min(std::max({needed, std::min(4 * needed, 0x1p26), bytes_ / 16}), most_bytes_ - bytes_);
    slabs_.push_back(allocate<Array<T>>(label, std::max(starts.total, static_cast<Index>(slab / sizeof(T)))));
    // A batch is too small for the threads to share that work.
    touch_pages(slabs_.back().data(), slabs_.back().size() * sizeof(T));
    bytes_ += slab;
    used_of_last_ = 0;
  }
  batches_.push_back(allocate<Array<Block<T>>>("twill::hierarchical::blocks", length(blocks)));
  describe_launch(
      [&] { return work_on_blocks(blocks.data(), length(blocks), LaunchUnit::warp, CopyBlocks<T>::parts, 2); });
  for_each_on_lanes<T>(
      "twill::hierarchical::store", length(blocks) * CopyBlocks<T>::parts,
      CopyBlocks<T>{blocks.data(), starts.of.data(), slabs_.back().data() + used_of_last_, batches_.back().data()});
  used_of_last_ += starts.total;
  return true;
}

template class BlockStore<float>;
template class BlockStore<double>;

}  // namespace twill::detail::hierarchical
