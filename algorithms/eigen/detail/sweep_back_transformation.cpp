#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/eigen/detail/sweep_back_transformation.hpp>
#include <twill/comm/broadcast.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/pack_complex.hpp>

namespace twill::detail::eigen {
namespace {

/// A block holds conj(V) and then −Y, each row by row.
struct SweepBlock {
  static constexpr int sweeps = 4;
  static constexpr int rows = bandwidth + sweeps - 1;
  static constexpr Index entries = Index{2} * rows * sweeps;
  static constexpr int per_step = bandwidth / sweeps;
};

/// An item is a block. Column j of Y is τⱼ·(vⱼ − Σ yₗ·vₗᴴ·vⱼ) over the earlier sweeps l.
template <class T>
struct FormSweepBlock {
  static constexpr int sweeps = SweepBlock::sweeps;

  const T* reflectors;
  T* blocks;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const T* const stored = reflectors + item * sweeps * bandwidth;
    const auto v = [&](int row, int j) {
      return row > j && row < j + bandwidth ? stored[j * bandwidth + row - j] : T(row == j ? 1 : 0);
    };
    T gram[sweeps][sweeps] = {};
    for (int row = 0; row < SweepBlock::rows; ++row) {
      TWILL_UNROLL
      for (int k = 0; k < sweeps * sweeps; ++k) {
        if (k / sweeps < k % sweeps) gram[k / sweeps][k % sweeps] += conjugate(v(row, k / sweeps)) * v(row, k % sweeps);
      }
    }
    T* const block = blocks + item * SweepBlock::entries;
    for (int row = 0; row < SweepBlock::rows; ++row) {
      T y[sweeps];
      TWILL_UNROLL
      for (int j = 0; j < sweeps; ++j) {
        y[j] = v(row, j);
        block[row * sweeps + j] = conjugate(y[j]);
        TWILL_UNROLL
        for (int l = 0; l < j; ++l) y[j] -= y[l] * gram[l][j];
        y[j] *= stored[Index{j} * bandwidth];
        block[(SweepBlock::rows + row) * sweeps + j] = -y[j];
      }
    }
  }
};

/// The vectors are stored in strips, row by row. A lane takes `packs` packs of a strip's row.
template <class T>
struct ApplySweepBlocks {
  using P = Pack<T>;
  static constexpr int sweeps = SweepBlock::sweeps;
  static constexpr int packs = Machine::packs_in_flight == 1 ? 1 : Machine::registers / (is_complex<T> ? 11 : 5);
  static constexpr Index lane_width = Index{packs} * P::width;

  const T* blocks;
  Index steps;
  /// At the batch's first row.
  T* vectors;
  Index row_stride;
  Index lane_stride;
  /// Of all the lanes' parts, an item takes this many in turns, while a step's blocks are in cache.
  Index parts;
  Index parts_each;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    for (Index step = 0; step < steps; ++step) {
      for (Index part = item * parts_each; part < smaller(parts, (item + 1) * parts_each); ++part) {
        for (int k = SweepBlock::per_step - 1; k >= 0; --k) {
          apply(blocks + (step * SweepBlock::per_step + k) * SweepBlock::entries,
                vectors + part * lane_stride + (step * bandwidth + Index{k} * sweeps) * row_stride);
        }
      }
    }
  }

  TWILL_HOT_FUNCTION void apply(const T* block, T* z) const {
    const Index stride = Machine::team_width > 1 ? row_stride : lane_width;
    P products[sweeps][packs] = {};
    for (int row = 0; row < SweepBlock::rows; ++row) {
      P entries[packs];
      TWILL_UNROLL
      for (int t = 0; t < packs; ++t) entries[t] = P::load(z + row * stride + t * P::width);
      TWILL_UNROLL
      for (int j = 0; j < sweeps; ++j) {
        const P factor = block[row * sweeps + j];
        TWILL_UNROLL
        for (int t = 0; t < packs; ++t) products[j][t] = fma(entries[t], factor, products[j][t]);
      }
    }
    for (int row = 0; row < SweepBlock::rows; ++row) {
      P entries[packs];
      TWILL_UNROLL
      for (int t = 0; t < packs; ++t) entries[t] = P::load(z + row * stride + t * P::width);
      TWILL_UNROLL
      for (int j = 0; j < sweeps; ++j) {
        const P factor = block[(SweepBlock::rows + row) * sweeps + j];
        TWILL_UNROLL
        for (int t = 0; t < packs; ++t) entries[t] = fma(products[j][t], factor, entries[t]);
      }
      TWILL_UNROLL
      for (int t = 0; t < packs; ++t) entries[t].store(z + row * stride + t * P::width);
    }
  }
};

/// How the ranks hold whole vectors. A CPU's strip is one lane's part, and a wide machine's is all that the rank has,
/// so that neighbouring lanes read neighbouring entries.
template <class T>
struct VectorStrips {
  VectorStrips(const SweepReflectors<T>& reflectors, Index count)
      : rows((reflectors.batches + 1) * bandwidth),
        width(Machine::team_width > 1 ? larger(1, divide_up(count, reflectors.ranks))
                                      : ApplySweepBlocks<T>::lane_width),
        own_vectors(BlockCyclic{count, width, reflectors.ranks}.local_size(reflectors.rank)),
        strips(divide_up(own_vectors, width)) {}

  Index rows;
  Index width;
  Index own_vectors;
  Index strips;
};

/// Collective. Calls move(columns of `vectors`, the same in a strip of each rank) for all of them.
template <class T, class Move>
void for_each_strip(const Communicator& ranks, const DistributedView<T>& vectors, const VectorStrips<T>& layout,
                    const LocalMatrix<T>& stored, const Move& move) {
  const Index n = vectors.rows();
  for (Index first = 0, strip = 0; first < vectors.columns(); first += layout.width * ranks.size(), ++strip) {
    const Index count = smaller(layout.width * ranks.size(), vectors.columns() - first);
    const Placement placement = make_placement({n, n}, {count, layout.width, ranks.size()}, ranks.rank(),
                                               [](int /*row*/, int column) { return column; });
    move(vectors.column_window(first, count),
         {placement, {part(stored, 0, strip * layout.rows, placement.local_columns(), n), op_transpose, nullptr}});
  }
}

}  // namespace

template <class T>
Index room_for_sweeps(const SweepReflectors<T>& reflectors, Index count) {
  const VectorStrips<T> layout(reflectors, count);
  return layout.width * layout.rows * layout.strips;
}

template <class T>
void apply_sweeps(const Communicator& ranks, const SweepReflectors<T>& reflectors, const DistributedView<T>& vectors,
                  Workspace& pool) {
  using Kernel = ApplySweepBlocks<T>;
  using View = DistributedView<T>;
  const VectorStrips<T> layout(reflectors, vectors.columns());
  const BorrowedMatrix<T> stored = pool.take<T>(layout.width, layout.rows * layout.strips);
  scale(stored.view, 0);
  for_each_strip(ranks, vectors, layout, stored.view, [&](const View& columns, const View& strip) {
    transfer<T>(ranks, pool, {{columns.read_only(), strip}});
  });

  const BorrowedMatrix<T> blocks = pool.take<T>(SweepBlock::entries * SweepBlock::per_step, reflectors.batches);
  const Index parts = divide_up(layout.own_vectors, Kernel::lane_width);
  const Index parts_each = Machine::team_width > 1 ? 1 : larger(1, divide_up(parts, machine().workers));
  const auto begin_batch = [&](Index batch) {
    if (batch < 0) return std::pair<BorrowedMatrix<T>, Request>();
    const int owner = reflectors.owner(batch);
    BorrowedMatrix<T> entries;
    if (owner != ranks.rank()) entries = pool.take<T>(Index{bandwidth} * bandwidth, reflectors.batches);
    entries.view = LocalMatrix<T>(entries.lease ? entries.view.data() : reflectors.of_batch(batch),
                                  Index{bandwidth} * bandwidth, reflectors.steps(batch));
    return std::pair(entries, begin_broadcast(ranks, message_of(entries.view, entries.lease), owner, {}));
  };
  auto current = begin_batch(reflectors.batches - 1);
  for (Index batch = reflectors.batches - 1; batch >= 0; --batch) {
    auto next = begin_batch(batch - 1);
    current.second.finish();
    const Index steps = reflectors.steps(batch);
    for_each_index("twill::eigen::form_sweep_blocks", steps * SweepBlock::per_step,
                   FormSweepBlock<T>{current.first.view.data(), blocks.view.data()});
    describe_launch([&] {
      return LaunchWork{static_cast<double>(parts), 0,
                        static_cast<double>(2 * blocks.view.extent(0) * steps * layout.own_vectors)};
    });
    for_each_index("twill::eigen::apply_sweeps", divide_up(parts, parts_each),
                   Kernel{blocks.view.data(), steps,
                          parts > 0 ? stored.view.data() + (batch * bandwidth + 1) * layout.width : nullptr,
                          layout.width, Machine::team_width > 1 ? 1 : layout.width * layout.rows, parts, parts_each});
    current = std::move(next);
  }
  for_each_strip(ranks, vectors, layout, stored.view, [&](const View& columns, const View& strip) {
    transfer<T>(ranks, pool, {{strip.read_only(), columns}});
  });
}

#define TWILL_INSTANTIATE(T)                                           \
  template Index room_for_sweeps<T>(const SweepReflectors<T>&, Index); \
  template void apply_sweeps<T>(const Communicator&, const SweepReflectors<T>&, const DistributedView<T>&, Workspace&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
