#include <twill/algorithms/eigen/detail/band_products.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/portable.hpp>

namespace twill::detail::eigen {
namespace {

/// For a CPU, whose BLAS would spend a quarter of such narrow products on copying U. An item is a worker. It takes
/// strips of columns, and does all three products on a tile of a strip while that is in cache.
template <class T>
struct FusedBandProducts {
  using P = Pack<T>;
  static constexpr int strip_width = 48;
  /// A block of `packs` by `group` sums stays in registers.
  static constexpr int packs = Machine::registers / 5;
  static constexpr int group = 4;
  static constexpr Index chunk_rows = Index{packs} * P::width;
  static constexpr Index tile_rows = 384;

  struct Columns {
    T* data;
    Index pitch;

    explicit Columns(const LocalMatrix<T>& matrix) : data(matrix.data()), pitch(leading_dimension(matrix)) {}
    KOKKOS_FORCEINLINE_FUNCTION T* at(Index i, Index j) const { return data + i + j * pitch; }
  };

  struct Strip {
    Index first;
    int width;
    /// Of each column, with its diagonal entry.
    Index heights[strip_width];
  };

  Columns u;
  TriangleMask mask;
  Columns update_rows;
  Columns update_columns;
  Columns v_rows;
  Columns v_columns;
  Columns column_terms;
  /// The first worker's terms by row, and the others' side by side.
  Columns first_row_terms;
  Columns other_row_terms;
  Index columns;
  Index workers;

  KOKKOS_INLINE_FUNCTION void operator()(Index worker) const {
    const Index strips = divide_up(columns, strip_width);
    // From the tallest strip back, and to and fro over the workers, so that all get about the same work.
    for (Index turn = 0; turn * workers < strips; ++turn) {
      const Index place = turn * workers + (turn % 2 == 0 ? worker : workers - 1 - worker);
      if (place >= strips) continue;
      Strip strip{(strips - 1 - place) * strip_width, 0, {}};
      strip.width = static_cast<int>(smaller(strip_width, columns - strip.first));
      for (int j = 0; j < strip.width; ++j) strip.heights[j] = mask.through(strip.first + j);
      const Index height = in_whole_packs<T>(strip.heights[strip.width - 1]);
      for (Index top = 0; top < height; top += tile_rows)
        take_tile(strip, top, smaller(top + tile_rows, height), worker);
    }
  }

  KOKKOS_INLINE_FUNCTION void take_tile(const Strip& strip, Index top, Index bottom, Index worker) const {
    Index i = top;
    for (; i + chunk_rows <= bottom; i += chunk_rows) take_rows<packs>(strip, i, worker);
    for (; i < bottom; i += P::width) take_rows<1>(strip, i, worker);
    for (int k = 0; k < bandwidth; k += group) {
      int j = 0;
      for (; j + packs <= strip.width; j += packs) add_dots<packs>(strip, j, k, top, bottom);
      for (; j < strip.width; ++j) add_dots<1>(strip, j, k, top, bottom);
    }
  }

  /// The update, and U·V, for a few packs of rows.
  template <int Packs>
  TWILL_HOT_FUNCTION void take_rows(const Strip& strip, Index i, Index worker) const {
    int skipped = 0;
    while (strip.heights[skipped] <= i) ++skipped;
    if (update_rows.data != nullptr) {
      for (int k = 0; k < 2 * bandwidth; ++k) fetch_next_chunk(update_rows.at(i, k));
      int j = skipped;
      for (; j + group <= strip.width; j += group) update<Packs, group>(strip, i, j);
      for (; j < strip.width; ++j) update<Packs, 1>(strip, i, j);
    }
    const Columns& terms = worker == 0 ? first_row_terms : other_row_terms;
    for (int k = 0; k < bandwidth; k += group) {
      TWILL_UNROLL
      for (int c = 0; c < group; ++c) fetch_next_chunk(terms.at(i, larger(0, worker - 1) * bandwidth + k + c));
      P sums[group][Packs] = {};
      add_product(sums, u.at(i, strip.first + skipped), u.pitch, v_columns.at(strip.first + skipped, k), 1,
                  v_columns.pitch, strip.width - skipped);
      TWILL_UNROLL
      for (int t = 0; t < group * Packs; ++t) {
        T* const place = terms.at(i + t % Packs * P::width, larger(0, worker - 1) * bandwidth + k + t / Packs);
        (P::load(place) + sums[t / Packs][t % Packs]).store(place);
      }
    }
  }

  template <int Packs, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void update(const Strip& strip, Index i, int j) const {
    TWILL_UNROLL
    for (int t = 0; t < Count; ++t) fetch_next_chunk(u.at(i, strip.first + j + t));
    P sums[Count][Packs] = {};
    add_product(sums, update_rows.at(i, 0), update_rows.pitch, update_columns.at(strip.first + j, 0),
                update_columns.pitch, 1, 2 * bandwidth);
    const bool crosses_diagonal = strip.heights[j] < i + Packs * P::width;
    TWILL_UNROLL
    for (int t = 0; t < Count * Packs; ++t) {
      const Index row = i + t % Packs * P::width;
      T* const place = u.at(row, strip.first + j + t / Packs);
      P entries = P::load(place) - sums[t / Packs][t % Packs];
      if (crosses_diagonal) entries = select(Mask<T>::first(strip.heights[j + t / Packs] - row), entries, 0);
      entries.store(place);
    }
  }

  /// The processor does not foresee reads from so many columns.
  KOKKOS_FORCEINLINE_FUNCTION static void fetch_next_chunk(const T* chunk) {
    for (std::size_t ahead = 0; ahead < chunk_rows * sizeof(T); ahead += Machine::cache_line_bytes) {
      prefetch(reinterpret_cast<std::uintptr_t>(chunk) + chunk_rows * sizeof(T) + ahead);
    }
  }

  /// sums[c] += Σₖ a(:, k)·b(k, c).
  template <int Packs, int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void add_product(P (&sums)[Count][Packs], const T* a, Index a_step, const T* b,
                                                      Index b_step, Index b_across, int depth) {
    for (int k = 0; k < depth; ++k, a += a_step, b += b_step) {
      P rows[Packs];
      TWILL_UNROLL
      for (int t = 0; t < Packs; ++t) rows[t] = in_register(P::load(a + t * P::width));
      TWILL_UNROLL
      for (int c = 0; c < Count; ++c) {
        const P factor = b[c * b_across];
        TWILL_UNROLL
        for (int t = 0; t < Packs; ++t) sums[c][t] = fma(rows[t], factor, sums[c][t]);
      }
    }
  }

  /// Uᵀ·V for Count columns of U from j on, and a group of V's from k on.
  template <int Count>
  TWILL_HOT_FUNCTION void add_dots(const Strip& strip, int j, int k, Index top, Index bottom) const {
    P sums[group][Count] = {};
    const T* const of_u = u.at(0, strip.first + j);
    const T* const of_v = v_rows.at(0, k);
    for (Index i = top, end = smaller(bottom, strip.heights[j + Count - 1]); i < end; i += P::width) {
      P entries[Count];
      TWILL_UNROLL
      for (int t = 0; t < Count; ++t) entries[t] = in_register(P::load(of_u + i + t * u.pitch));
      TWILL_UNROLL
      for (int c = 0; c < group; ++c) {
        const P factors = in_register(P::load(of_v + i + c * v_rows.pitch));
        TWILL_UNROLL
        for (int t = 0; t < Count; ++t) sums[c][t] = fma(entries[t], factors, sums[c][t]);
      }
    }
    TWILL_UNROLL
    for (int t = 0; t < group * Count; ++t) {
      *column_terms.at(strip.first + j + t % Count, k + t / Count) += sums[t / Count][t % Count].sum();
    }
  }
};

template <class T>
void run_fused(const CyclicTriangle<T>& triangle, const RowsAndColumns<T>& update, const RowsAndColumns<T>& v,
               const RowsAndColumns<T>& terms, Workspace& pool) {
  using Kernel = FusedBandProducts<T>;
  using Columns = typename Kernel::Columns;
  const Index columns = row_count(v.by_columns);
  const Index workers = std::clamp<Index>(columns / Kernel::strip_width, 1, machine().workers);
  const BorrowedMatrix<T> room = pool.take<T>(row_count(triangle.padded), (machine().workers - 1) * bandwidth);
  const LocalMatrix<T> others =
      part(room.view, 0, 0, in_whole_packs<T>(row_count(terms.by_rows)), (workers - 1) * bandwidth);
  scale(others, 0);
  scale(terms.by_columns, 0);
  for_each_index("twill::eigen::band_products", workers,
                 Kernel{Columns(triangle.padded), mask_of(triangle.matrix, Triangle::upper), Columns(update.by_rows),
                        Columns(update.by_columns), Columns(v.by_rows), Columns(v.by_columns),
                        Columns(terms.by_columns), Columns(terms.by_rows), Columns(others), columns, workers});
  for (Index first = 0; first < column_count(others); first += bandwidth) {
    local_axpby<T>(1, part(others, 0, first, row_count(terms.by_rows), bandwidth), 1, terms.by_rows);
  }
}

}  // namespace

template <class T>
void update_columns(const CyclicTriangle<T>& triangle, const RowsAndColumns<T>& update, Index first, Index end) {
  if (update.by_rows.size() == 0 || first == end) return;
  const TriangleMask mask = mask_of(triangle.matrix, Triangle::upper);
  const Index height = mask.through(end - 1);
  const Index top = mask.above(first);
  const LocalMatrix<T> strip = part(triangle.padded, 0, first, height, end - first);
  local_gemm<T>(-1, row_range(update.by_rows, 0, height), op_none, row_range(update.by_columns, first, end - first),
                op_adjoint, 1, strip);
  clear_outside(row_range(strip, top, height - top), mask.from(top, first));
}

template <class T>
void update_and_multiply(const CyclicTriangle<T>& triangle, const RowsAndColumns<T>& update, const RowsAndColumns<T>& v,
                         const RowsAndColumns<T>& terms, Workspace& pool) {
  scale(terms.by_rows, 0);
  if constexpr (Machine::team_width == 1 && !is_complex<T>) {
    run_fused(triangle, update, v, terms, pool);
  } else {
    const TriangleMask mask = mask_of(triangle.matrix, Triangle::upper);
    const Index columns = row_count(v.by_columns);
    // A strip takes four launches here, which cost a device more than the zeros in a wide one.
    const Index strip = larger(update_strip(columns), Machine::team_width > 1 ? diagonal_strip(bandwidth) : 0);
    for (Index first = 0; first < columns; first += strip) {
      const Index width = smaller(strip, columns - first);
      const Index height = mask.through(first + width - 1);
      update_columns(triangle, update, first, first + width);
      const LocalMatrix<T> u = part(triangle.padded, 0, first, height, width);
      local_gemm<T>(1, u, op_none, row_range(v.by_columns, first, width), op_none, 1,
                    row_range(terms.by_rows, 0, height));
      local_gemm<T>(1, u, op_adjoint, row_range(v.by_rows, 0, height), op_none, 0,
                    row_range(terms.by_columns, first, width));
    }
  }
}

#define TWILL_INSTANTIATE(T)                                                                                         \
  template void update_columns<T>(const CyclicTriangle<T>&, const RowsAndColumns<T>&, Index, Index);                 \
  template void update_and_multiply<T>(const CyclicTriangle<T>&, const RowsAndColumns<T>&, const RowsAndColumns<T>&, \
                                       const RowsAndColumns<T>&, Workspace&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
