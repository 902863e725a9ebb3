#include <algorithm>
#include <twill/algorithms/kernel/detail/preconditioners/local_systems.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/pivoted_cholesky.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail::kernel {
namespace {

/// A batch of rows of G. Each has a small matrix, with one more column for the inverses of its pivots.
template <class T>
struct LocalSystems {
  const int* lists;
  const int* sizes;
  T* weights;
  Index width;
  T* matrices;

  /// Only the lower triangle is needed, so a matrix is asked for in strips of rows that end at the diagonal.
  static constexpr int strip =
      static_cast<int>(larger(Index{Machine::packs_in_flight} * Pack<T>::width, Machine::team_width));

  KOKKOS_FORCEINLINE_FUNCTION Index strips() const { return divide_up(width, strip); }
  KOKKOS_FORCEINLINE_FUNCTION Index leading() const { return in_whole_packs<T>(width); }
  KOKKOS_FORCEINLINE_FUNCTION Index matrix_size() const { return leading() * (width + 1); }
};

template <class T>
struct GatherNeighbours {
  LocalSystems<T> systems;
  Points<T> points;
  LocalMatrix<T> gathered;
  EntryBlock* blocks;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index row) const {
    const Index first = row * systems.width;
    const int size = systems.sizes[row];
    lanes.for_each(systems.strips(), [&](Index strip) {
      const Index top = smaller(strip * LocalSystems<T>::strip, size);
      const Index end = smaller(top + LocalSystems<T>::strip, size);
      blocks[row * systems.strips() + strip] = {first + top,
                                                first,
                                                row * systems.matrix_size() + top,
                                                systems.leading(),
                                                static_cast<int>(end - top),
                                                static_cast<int>(end)};
    });
    for (int axis = 0; axis < points.axes; ++axis) {
      lanes.for_each(size, [&](Index i) { gathered(first + i, axis) = points(systems.lists[first + i], axis); });
    }
  }
};

/// Factors a small matrix as U·D⁻¹·Uᵀ, and solves for its row of G. A neighbour that the others explain is left out. So
/// is the whole row of a point that repeats a neighbour without a ridge, since it would only magnify rounding.
template <class T>
struct SolveLocalSystem {
  static constexpr Index width = Pack<T>::width;
  static constexpr Index packs = smaller(3, Machine::packs_in_flight);

  LocalSystems<T> systems;
  T ridge;
  T noise;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index row) const {
    const Index n = systems.sizes[row];
    const Index leading = systems.leading();
    T* u = systems.matrices + row * systems.matrix_size();
    T* inverse_pivots = u + leading * systems.width;
    const Index twins = lanes.template sum<Index>(n - 1, [&](Index j, Index& count) {
      const T crossing = u[j * leading + n - 1];
      count += crossing == u[j * leading + j] && crossing == u[(n - 1) * leading + n - 1] ? 1 : 0;
    });
    for (Index j = 0; j < n; ++j) {
      T* column = u + j * leading;
      lanes.once([&] { inverse_pivots[j] = noise * (column[j] + ridge); });
      const Index first = j / width * width;
      lanes.for_each(divide_up(n - first, packs * width),
                     [&](Index piece) { update(u, leading, inverse_pivots, j, first + piece * packs * width, n); });
      lanes.once([&] {
        const T pivot = column[j] + ridge;
        const T least = inverse_pivots[j];
        inverse_pivots[j] = pivot > least ? 1 / pivot : j + 1 < n || twins > 0 ? 0 : least > 0 ? 1 / least : 1;
      });
    }

    T* g = systems.weights + row * systems.width;
    lanes.once([&] {
      for (Index j = n; j < systems.width; ++j) g[j] = 0;
      g[n - 1] = std::sqrt(inverse_pivots[n - 1]);
      for (Index j = n - 2; j >= 0; --j) {
        T sum = 0;
        for (Index i = n - 1; i > j; --i) sum -= u[j * leading + i] * g[i];
        g[j] = sum * inverse_pivots[j];
      }
    });
  }

  /// Takes the earlier columns off a few packs of column j, from row i on. Packs beyond row n repeat the first.
  KOKKOS_FORCEINLINE_FUNCTION static void update(T* u, Index leading, const T* inverse_pivots, Index j, Index i,
                                                 Index n) {
    Index rows[packs];
    Pack<T> sums[packs];
    TWILL_UNROLL
    for (Index c = 0; c < packs; ++c) {
      rows[c] = i + c * width < n ? i + c * width : i;
      sums[c] = Pack<T>::load(u + j * leading + rows[c]);
    }
    for (Index k = 0; k < j; ++k) {
      const T factor = u[k * leading + j] * inverse_pivots[k];
      TWILL_UNROLL
      for (Index c = 0; c < packs; ++c) sums[c] -= Pack<T>::load(u + k * leading + rows[c]) * factor;
    }
    TWILL_UNROLL
    for (Index c = 0; c < packs; ++c) sums[c].store(u + j * leading + rows[c]);
  }
};

}  // namespace

template <class T>
Array<const T> local_weights(const KernelSystem<T>& system, const Points<T>& points, const NeighbourLists& lists,
                             const std::function<void(double)>& progress) {
  const Region region("twill::kernel::sparse_inverse");
  const Index rows = length(lists.sizes);
  const auto weights = allocate<Array<T>>("twill::kernel::sparse_inverse", length(lists.points));
  LocalSystems<T> systems{nullptr, nullptr, nullptr, lists.width, nullptr};
  const Index batch_bytes = 2 * machine().launch_bytes;
  const Index row_bytes = (systems.matrix_size() + systems.width * points.axes) * Index{sizeof(T)};
  const Index batch = std::min(rows, std::max(machine().workers, batch_bytes / row_bytes));
  const Array<T> matrices("twill::kernel::local_systems", batch * systems.matrix_size());
  const PointSet<T> gathered(batch * systems.width, points.axes);
  const auto blocks = allocate<Array<EntryBlock>>("twill::kernel::local_blocks", batch * systems.strips());

  for (Index first = 0; first < rows; first += batch) {
    const Index count = std::min(batch, rows - first);
    const Index place = first * lists.width;
    systems = {lists.points.data() + place, lists.sizes.data() + first, weights.data() + place, lists.width,
               matrices.data()};
    for_each_on_lanes<T>("twill::kernel::gather_neighbours", count,
                         GatherNeighbours<T>{systems, points, gathered.matrix(), blocks.data()});
    system.entries.fill({gathered.all(), gathered.all(), blocks.data(), count * systems.strips(), matrices.data()});
    for_each_on_lanes<T>("twill::kernel::local_solve", count,
                         SolveLocalSystem<T>{systems, static_cast<T>(system.ridge), static_cast<T>(pivot_noise<T>)});
    if (progress) progress(static_cast<double>(first + count) / static_cast<double>(rows));
  }
  return weights;
}

#define TWILL_INSTANTIATE(T)                                                                             \
  template Array<const T> local_weights(const KernelSystem<T>&, const Points<T>&, const NeighbourLists&, \
                                        const std::function<void(double)>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
