#include <algorithm>
#include <cmath>
#include <twill/algorithms/kernel/detail/block_product.hpp>
#include <twill/algorithms/kernel/detail/sampled_rows.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/error.hpp>
#include <twill/core/random.hpp>

namespace twill::detail::kernel {
namespace {

template <class T>
struct FillRandomRows {
  LocalMatrix<T> rows;
  Index first;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    rows(i, j) = RandomEntries<T>(0x7377U)(first + i, j);
  }
};

}  // namespace

double root_mean_square(const std::vector<double>& values) {
  double norm = 0;
  for (const double value : values) norm = std::hypot(norm, value);
  return norm / std::sqrt(static_cast<double>(std::max<std::size_t>(1, values.size())));
}

double root_mean_square_gap(std::vector<double> values, const std::vector<double>& others) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= others[i];
  return root_mean_square(values);
}

template <class T>
SampledRows<T>::SampledRows(const KernelSystem<T>& system, Index count, RowsOf layout)
    : system_(system), rows_(spread_sample(system.targets.count(), count)), is_even_(layout == RowsOf::even_shares) {}

template <class T>
std::vector<double> SampledRows<T>::product(const LocalMatrix<const T>& x) const {
  const PointSet<T> points = system_.targets.picked(rows_);
  const Points<T> sources = is_even_ ? system_.sources.even() : system_.sources.own();
  const LocalMatrix<T> sums("twill::kernel::sample", count(), column_count(x));
  BlockProduct<T>(system_.entries).add({points.all(), {}, sums}, {sources, x, {}}, Pairing::one_way, [] {});
  return summed(sums);
}

template <class T>
std::vector<double> SampledRows<T>::of(const LocalMatrix<const T>& y) const {
  const Index first_own = is_even_ ? system_.rows().first() : system_.targets.first();
  const auto first = std::lower_bound(rows_.begin(), rows_.end(), first_own);
  std::vector<Index> local(first, std::lower_bound(first, rows_.end(), first_own + row_count(y)));
  for (Index& row : local) row -= first_own;
  const Array<const Index> list = uploaded("twill::kernel::sample", local);
  const LocalMatrix<T> values("twill::kernel::sample", count(), column_count(y));
  const Selection columns = range(0, column_count(y));
  copy_block(Submatrix<T>{values, range(first - rows_.begin(), length(list)), columns},
             Submatrix<const T>{y, {length(list), 0, list.data()}, columns});
  return summed(values);
}

template <class T>
std::vector<double> SampledRows<T>::summed(const LocalMatrix<T>& own) const {
  const auto size = static_cast<Index>(own.size());
  sum_over_ranks(system_.communicator, own.data(), size);
  const std::vector<T> sums = downloaded(own.data(), size);
  return {sums.begin(), sums.end()};
}

template <class T>
LocalMatrix<T> random_rows(const EvenRows& rows, Index columns) {
  auto values = allocate<LocalMatrix<T>>("twill::kernel::random", rows.count(), columns);
  for_each_entry("twill::kernel::random", rows.count(), columns, FillRandomRows<T>{values, rows.first()});
  return values;
}

template <class T>
double typical_row_norm(const KernelSystem<T>& system) {
  // With one column, a matrix of low rank would give little more than one random number.
  const double norm =
      std::sqrt(3) * root_mean_square(SampledRows<T>(system, 128).product(random_rows<T>(system.columns(), 8)));
  if (!std::isfinite(norm)) throw Error("a hierarchical matrix needs finite entries, and the kernel gives others");
  return norm;
}

#define TWILL_INSTANTIATE(T)                                   \
  template class SampledRows<T>;                               \
  template LocalMatrix<T> random_rows(const EvenRows&, Index); \
  template double typical_row_norm(const KernelSystem<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
