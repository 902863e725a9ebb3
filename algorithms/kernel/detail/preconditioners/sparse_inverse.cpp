#include <algorithm>
#include <twill/algorithms/data/detail/ghost_points.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/local_systems.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/sparse_inverse.hpp>
#include <twill/core/detail/groups.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::kernel {
namespace {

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
  const int* rows;
  const T* weights;
  const T* products;
  T* z;

  KOKKOS_INLINE_FUNCTION void operator()(Index column) const {
    T sum = 0;
    for (Index i = starts[column]; i < starts[column + 1]; ++i) sum += weights[i] * products[rows[i]];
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

struct DivideIndices {
  const Index* indices;
  Index divisor;
  int* quotients;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { quotients[i] = static_cast<int>(indices[i] / divisor); }
};

Array<const int> divided(const Array<const Index>& indices, Index divisor) {
  const auto quotients = allocate<Array<int>>("twill::kernel::sparse_indices", length(indices));
  for_each_index("twill::kernel::sparse_indices", length(indices),
                 DivideIndices{indices.data(), divisor, quotients.data()});
  return quotients;
}

template <class T>
class SparseInverse {
 public:
  SparseInverse(const KernelSystem<T>& system, const Stretch<T>& stretch, int neighbours,
                const std::function<void(double)>& progress)
      : lists_(earlier_neighbours(stretch, system.entries.length_scales(), neighbours)),
        ghosts_(localize(lists_, system.communicator, stretch.points.cuts())),
        departures_(grouped(divided(ghosts_.leaving(), 1), rows())),
        values_(allocate<Array<T>>("twill::kernel::sparse_values", columns())),
        products_(allocate<Array<T>>("twill::kernel::sparse_values", rows())),
        returned_(allocate<Array<T>>("twill::kernel::sparse_values", length(ghosts_.leaving()))) {
    const PointSet<T> points(columns(), system.axes());
    copy_points(stretch.points.own(), points, 0);
    ghosts_.carry_points(stretch.points.own(), points, rows());
    weights_ = local_weights(system, points.all(), lists_, progress);
    const Groups by_column = grouped(lists_.points, columns());
    column_starts_ = by_column.starts;
    column_rows_ = divided(by_column.members, lists_.width);
    column_weights_ = taken("twill::kernel::sparse_inverse", weights_.data(), by_column.members);
  }

  void operator()(const LocalMatrix<const T>& r, const LocalMatrix<T>& z) const {
    T* const values = values_.data();
    for (Index column = 0; column < column_count(r); ++column) {
      local_copy<T>(column_range(r, column, 1), op_none, LocalMatrix<T>(values, rows(), 1));
      ghosts_.carry<T>(values, values + rows());
      for_each_index("twill::kernel::sparse_rows", rows(),
                     MultiplyRows<T>{lists_.points.data(), weights_.data(), lists_.width, values, products_.data()});
      for_each_index(
          "twill::kernel::sparse_columns", columns(),
          SumColumns<T>{column_starts_.data(), column_rows_.data(), column_weights_.data(), products_.data(), values});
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
  /// For each of this rank's points, the places at which it leaves as a ghost.
  Groups departures_;
  Array<T> values_;
  Array<T> products_;
  Array<T> returned_;
  Array<const T> weights_;
  /// G again, column by column, so that both products read it in order and neither needs an atomic.
  Array<const Index> column_starts_;
  Array<const int> column_rows_;
  Array<const T> column_weights_;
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
