#include <twill/algorithms/hierarchical/detail/block_launch.hpp>
#include <twill/algorithms/hierarchical/detail/block_product.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/views.hpp>

namespace twill::detail::hierarchical {
namespace {

/// Where atomics are fast, `sharers` items take the groups of one block's columns in turn. Otherwise `sharers` items
/// take the blocks in turn, which are sorted by size, and so get equal work.
template <class T>
struct MultiplyBlocks {
  static constexpr bool is_memory_bound = true;
  const Block<T>* blocks;
  Index count;
  Index sharers;
  const T* x;
  T* layers;
  Index layer_size;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    if constexpr (Machine::has_fast_atomics) {
      const Block<T> block = blocks[item / sharers];
      for (auto first = static_cast<int>(item % sharers) * 4; first < columns_of(block);
           first += 4 * static_cast<int>(sharers)) {
        multiply(lanes, block, first, static_cast<int>(smaller(first + 4, columns_of(block))), layers);
      }
    } else {
      for (Index i = item; i < count; i += sharers) {
        multiply(lanes, blocks[i], 0, columns_of(blocks[i]), layers + item * layer_size);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static int columns_of(const Block<T>& block) {
    return block.rank == Block<T>::dense ? block.count[1] : block.rank > 0 ? block.rank : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Lanes<T>& lanes, const Block<T>& block, int from, int end,
                                            T* y) const {
    block.rank == Block<T>::dense ? multiply_dense(lanes, block, from, end, y)
                                  : multiply_low_rank(lanes, block, from, end, y);
  }

  TWILL_HOT_FUNCTION void multiply_dense(const Lanes<T>& lanes, Block<T> block, int from, int end, T* y) const {
    in_column_groups(from, end, [&](auto size, int first) TWILL_INLINED {
      constexpr int width = decltype(size)::value;
      const auto columns = column_group<width>(lanes, block, 0, first);
      const Index source = Index{block.first[1]} + first;
      T numbers[width];
      for (int c = 0; c < width; ++c) numbers[c] = x[source + c];
      columns.template add_to<true>(y + block.first[0], numbers);
      if (!block.is_mirrored) return;
      columns.dot(x + block.first[0], numbers);
      lanes.once([&] {
        for (int c = 0; c < width; ++c) add_shared(y + source + c, numbers[c]);
      });
    });
  }

  /// A group of columns serves both directions while it is in cache.
  TWILL_HOT_FUNCTION void multiply_low_rank(const Lanes<T>& lanes, Block<T> block, int from, int end, T* y) const {
    in_column_groups(from, end, [&](auto size, int first) TWILL_INLINED {
      constexpr int width = decltype(size)::value;
      const auto u = column_group<width>(lanes, block, 0, first);
      const auto v = column_group<width>(lanes, block, 1, first);
      T from_targets[width] = {};
      T from_sources[width];
      if (block.is_mirrored) u.dot(x + block.first[0], from_targets);
      v.dot(x + block.first[1], from_sources);
      if (block.is_mirrored) v.template add_to<true>(y + block.first[1], from_targets);
      u.template add_to<true>(y + block.first[0], from_sources);
    });
  }
};

template <class T>
struct EmptyLayers {
  LocalMatrix<T> layers;
  T* y;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    T sum = 0;
    for (std::size_t layer = 0; layer < layers.extent(1); ++layer) {
      sum += layers(i, layer);
      layers(i, layer) = 0;
    }
    y[i] = sum;
  }
};

}  // namespace

template <class T>
BlockProduct<T>::BlockProduct(Index rows)
    : rows_(rows),
      layers_("twill::hierarchical::sums", in_whole_packs<T>(rows) + Pack<T>::width,
              Machine::has_fast_atomics ? 1 : machine().workers) {}

template <class T>
void BlockProduct<T>::add(const Array<Block<T>>& blocks, const T* x) const {
  const Index count = length(blocks);
  const Index sharers = Machine::has_fast_atomics ? tuned(MachineKey::hierarchical_product_warps, 4)
                                                  : smaller(count, column_count(layers_));
  describe_launch([&] { return work_on_blocks(blocks.data(), count, LaunchUnit::warp, sharers, 1); });
  for_each_on_lanes<T>("twill::hierarchical::multiply", Machine::has_fast_atomics ? count * sharers : sharers,
                       MultiplyBlocks<T>{blocks.data(), count, sharers, x, layers_.data(), leading_dimension(layers_)});
}

template <class T>
void BlockProduct<T>::move_into(T* y) const {
  for_each_index("twill::hierarchical::sum", rows_, EmptyLayers<T>{layers_, y});
}

template class BlockProduct<float>;
template class BlockProduct<double>;

}  // namespace twill::detail::hierarchical
