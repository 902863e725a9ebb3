#include <algorithm>
#include <twill/algorithms/kernel/detail/preconditioners/ghost_points.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/pivoted_cholesky.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/sparse_inverse.hpp>
#include <twill/core/detail/groups.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/lanes.hpp>
#include <twill/core/local_algebra.hpp>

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
    lanes.once([&] { blocks[row] = {first, first, row * systems.matrix_size(), systems.leading(), size, size}; });
    for (int axis = 0; axis < points.axes; ++axis) {
      lanes.for_each(size, [&](Index i) { gathered(first + i, axis) = points(systems.lists[first + i], axis); });
    }
  }
};

/// Factors a small matrix as U·D⁻¹·Uᵀ, and solves for its row of G. A neighbour that the others explain is left out.
template <class T>
struct SolveLocalSystem {
  LocalSystems<T> systems;
  T ridge;
  T noise;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index row) const {
    const Index n = systems.sizes[row];
    const Index leading = systems.leading();
    T* u = systems.matrices + row * systems.matrix_size();
    T* inverse_pivots = u + leading * systems.width;
    for (Index j = 0; j < n; ++j) {
      T* column = u + j * leading;
      lanes.once([&] { inverse_pivots[j] = noise * (column[j] + ridge); });
      lanes.for_packs(j / Pack<T>::width * Pack<T>::width, n, [&](Index i) {
        Pack<T> sum = Pack<T>::load(column + i);
        for (Index k = 0; k < j; ++k)
          sum -= Pack<T>::load(u + k * leading + i) * (u[k * leading + j] * inverse_pivots[k]);
        sum.store(column + i);
      });
      lanes.once([&] {
        const T pivot = column[j] + ridge;
        const T least = inverse_pivots[j];
        inverse_pivots[j] = pivot > least ? 1 / pivot : j + 1 < n ? 0 : least > 0 ? 1 / least : 1;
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
};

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
  const auto blocks = allocate<Array<EntryBlock>>("twill::kernel::local_blocks", batch);

  for (Index first = 0; first < rows; first += batch) {
    const Index count = std::min(batch, rows - first);
    const Index place = first * lists.width;
    systems = {lists.points.data() + place, lists.sizes.data() + first, weights.data() + place, lists.width,
               matrices.data()};
    for_each_on_lanes<T>("twill::kernel::gather_neighbours", count,
                         GatherNeighbours<T>{systems, points, gathered.matrix(), blocks.data()});
    system.entries.fill({gathered.all(), gathered.all(), blocks.data(), count, matrices.data()});
    for_each_on_lanes<T>("twill::kernel::local_solve", count,
                         SolveLocalSystem<T>{systems, static_cast<T>(system.ridge), static_cast<T>(pivot_noise<T>)});
    if (progress) progress(static_cast<double>(first + count) / static_cast<double>(rows));
  }
  return weights;
}

template <class T>
struct MultiplyRows {
  const int* lists;
  const T* weights;
  Index width;
  const T* r;
  T* products;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    T sum = 0;
    for (Index i = row * width; i < (row + 1) * width; ++i) sum += weights[i] * r[lists[i]];
    products[row] = sum;
  }
};

template <class T>
struct SumColumns {
  const Index* starts;
  const Index* members;
  const T* weights;
  /// A product with it finds an entry's row several times faster than a division.
  double inverse_width;
  const T* products;
  T* z;

  KOKKOS_INLINE_FUNCTION void operator()(Index column) const {
    T sum = 0;
    for (Index i = starts[column]; i < starts[column + 1]; ++i) {
      const auto row = static_cast<Index>((static_cast<double>(members[i]) + 0.5) * inverse_width);
      sum += weights[members[i]] * products[row];
    }
    z[column] = sum;
  }
};

/// A point's sum is its own rank's, and those of the ranks that have it as a ghost.
template <class T>
struct AddGhostSums {
  const Index* starts;
  const Index* members;
  const T* own;
  const T* returned;
  T* z;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    T sum = own[row];
    for (Index i = starts[row]; i < starts[row + 1]; ++i) sum += returned[members[i]];
    z[row] = sum;
  }
};

struct NarrowIndices {
  const Index* wide;
  int* narrow;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { narrow[i] = static_cast<int>(wide[i]); }
};

/// For each of this rank's points, the places at which it leaves as a ghost.
Groups departures_of(const Exchange& ghosts, Index points) {
  const auto leaving = allocate<Array<int>>("twill::kernel::ghosts", length(ghosts.leaving()));
  for_each_index("twill::kernel::ghosts", length(leaving), NarrowIndices{ghosts.leaving().data(), leaving.data()});
  return grouped(leaving, points);
}

template <class T>
class SparseInverse {
 public:
  // The columns are grouped before the weights exist, since grouping needs room of its own.
  SparseInverse(const KernelSystem<T>& system, const Stretch<T>& stretch, int neighbours,
                const std::function<void(double)>& progress)
      : lists_(earlier_neighbours(stretch, system.entries.length_scales(), neighbours)),
        ghosts_(localize(lists_, system.communicator, stretch.points.cuts())),
        departures_(departures_of(ghosts_, rows())),
        columns_(grouped(lists_.points, columns())),
        values_(allocate<Array<T>>("twill::kernel::sparse_values", columns())),
        products_(allocate<Array<T>>("twill::kernel::sparse_values", rows())),
        returned_(allocate<Array<T>>("twill::kernel::sparse_values", length(ghosts_.leaving()))) {
    const PointSet<T> points(columns(), system.axes());
    copy_points(stretch.points.own(), points, 0);
    ghosts_.carry_points(stretch.points.own(), points, rows());
    weights_ = local_weights(system, points.all(), lists_, progress);
  }

  void operator()(const LocalMatrix<const T>& r, const LocalMatrix<T>& z) const {
    T* const values = values_.data();
    for (Index column = 0; column < column_count(r); ++column) {
      local_copy<T>(column_range(r, column, 1), op_none, LocalMatrix<T>(values, rows(), 1));
      ghosts_.carry<T>(values, values + rows());
      for_each_index("twill::kernel::sparse_rows", rows(),
                     MultiplyRows<T>{lists_.points.data(), weights_.data(), lists_.width, values, products_.data()});
      for_each_index("twill::kernel::sparse_columns", columns(),
                     SumColumns<T>{columns_.starts.data(), columns_.members.data(), weights_.data(), 1.0 / lists_.width,
                                   products_.data(), values});
      ghosts_.collect<T>(values + rows(), returned_.data());
      for_each_index("twill::kernel::sparse_sums", rows(),
                     AddGhostSums<T>{departures_.starts.data(), departures_.members.data(), values, returned_.data(),
                                     column_range(z, column, 1).data()});
    }
  }

 private:
  Index rows() const { return length(lists_.sizes); }
  Index columns() const { return rows() + ghosts_.arriving(); }

  NeighbourLists lists_;
  Exchange ghosts_;
  Groups departures_;
  Groups columns_;
  Array<T> values_;
  Array<T> products_;
  Array<T> returned_;
  Array<const T> weights_;
};

}  // namespace

template <class T>
RowMap<T> sparse_inverse(const KernelSystem<T>& system, const Stretch<T>& stretch, int neighbours,
                         const std::function<void(double)>& progress) {
  const auto wanted = static_cast<int>(std::clamp<Index>(system.size() - 1, 1, neighbours));
  return shared_map<T, SparseInverse<T>>(system, stretch, wanted, progress);
}

#define TWILL_INSTANTIATE(T) \
  template RowMap<T> sparse_inverse(const KernelSystem<T>&, const Stretch<T>&, int, const std::function<void(double)>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
