#pragma once

#include <functional>
#include <twill/algorithms/kronecker/detail/factor_data.hpp>
#include <twill/algorithms/kronecker/detail/fibres.hpp>
#include <twill/core/detail/growing_buffer.hpp>

namespace twill::detail::kronecker {

/// What the passes of an operator share.
template <class T>
struct KroneckerWorkspace {
  GrowingBuffer<T> stages[2];
  GrowingBuffer<T> packed_input;
  GrowingBuffer<T> packed_output;
  GrowingBuffer<T> messages;
  /// For the passes between two all-to-alls.
  std::unique_ptr<KroneckerWorkspace> nested;

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const KroneckerWorkspace* level = this; level != nullptr; level = level->nested.get()) {
      total += level->stages[0].bytes() + level->stages[1].bytes() + level->packed_input.bytes() +
               level->packed_output.bytes() + level->messages.bytes();
    }
    return total;
  }
};

/// An input whose rows come in equal blocks from the ranks of a ring. This rank's is still in its tensor. Block b of
/// another has the same shape, and starts at others + b·entries.
template <class T>
struct RingBlocks {
  int count = 1;
  int own = 0;
  const T* others = nullptr;
  Index entries = 0;
};

/// to ← alpha·A·from + beta·to for each of `count` fibres. If A is square, `to` may be `from`.
template <class T>
struct FibreProduct {
  T alpha;
  Fibres<const T> from;
  T beta;
  Fibres<T> to;
  Index count;
  /// Fibres that the caller reads next, and that are worth fetching during the arithmetic.
  Fibres<const T> upcoming = {};
  Index upcoming_count = 0;
  RingBlocks<T> ring = {};
};

/// One trip through a vector, which applies the product A of some neighbouring factors.
template <class T>
struct Pass {
  /// Of A, as this rank holds the fibres.
  Index rows;
  Index columns;
  /// The fewest fibres that it works on at full speed.
  Index least_fibres = 1;
  /// Empty for the identity.
  std::function<void(const FibreProduct<T>&, KroneckerWorkspace<T>&)> run = {};
  bool reads_ring_blocks = false;
  /// BLAS cannot work in place, and copying its input costs more than a second vector does.
  bool prefers_other_output = false;
};

/// A factor, or this rank's block of its rows.
template <class T>
struct Axis {
  SharedFactor<T> factor;
  /// The ranks whose blocks of the axis it needs, which lie `rank_stride` apart.
  int ranks = 1;
  int rank_stride = 1;
};

inline constexpr int most_tile_steps = 8;

/// Applies all the factors to a tile in scratch memory. If an axis has several ranks, the input's rows are their
/// blocks, one after another.
template <class T>
Pass<T> tile_pass(const std::vector<Axis<T>>& axes);

/// Applies one factor that is too large for a tile.
template <class T>
Pass<T> wide_pass(const FactorData<T>& factor);

/// How many fibres to send at a time: about chunk_bytes, or more for a pass that needs them, as long as `buffers`
/// chunks stay within one local vector.
template <class T>
Index fibres_per_chunk(Index chunk_bytes, Index rows, Index count, Index least_fibres, Index buffers) {
  constexpr Index block = FibreBlock<T>{}.fibres();
  const Index wanted =
      larger(chunk_bytes / static_cast<Index>(sizeof(T)) / rows, smaller(least_fibres, count / buffers));
  return wanted >= count ? count : wanted >= block ? wanted / block * block : larger(wanted, 1);
}

}  // namespace twill::detail::kronecker
