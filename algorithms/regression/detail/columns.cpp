#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/regression/detail/columns.hpp>
#include <twill/comm/detail/host_values.hpp>

namespace twill::detail::regression {
namespace {

template <class T>
struct SumOfPowers {
  const T* values;
  double origin;
  double unit;
  bool squares;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, double& sum) const {
    const double term = (values[i] - origin) / unit;
    sum += squares ? term * term : term;
  }
};

struct OffsetAndScale {
  double offset;
  double scale;
};

template <class T>
struct ChangeUnits {
  LocalMatrix<const T> from;
  LocalMatrix<T> to;
  const OffsetAndScale* units;
  bool goes_back;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    const OffsetAndScale unit = units[j];
    to(i, j) =
        static_cast<T>(goes_back ? from(i, j) * unit.scale + unit.offset : (from(i, j) - unit.offset) / unit.scale);
  }
};

}  // namespace

/// The sums run over shares of the column's range, so that no offset or size of the values costs digits.
template <class T>
Moments moments_of(const Vector<const T>& column) {
  const Communicator& ranks = column.distribution().communicator();
  const T* values = column.local().data();
  const Index rows = row_count(column.local());
  const Interval own = interval_of(values, rows);
  const double least = all_reduce_value(ranks, own.least, Reduction::min);
  const double width = all_reduce_value(ranks, own.most, Reduction::max) - least;
  if (width == 0) return {least, 0};

  const auto mean_of = [&](const SumOfPowers<T>& terms) {
    double sum = 0;
    Kokkos::parallel_reduce("twill::regression::moments", indices_below(rows), terms, sum);
    return all_reduce_value(ranks, sum, Reduction::sum) / static_cast<double>(column.rows());
  };
  const double mean = least + width * mean_of({values, least, width, false});
  const double deviation = width * std::sqrt(mean_of({values, mean, width, true}));
  const bool is_rounding = deviation <= 2 * std::numeric_limits<T>::epsilon() * std::abs(mean);
  return {mean, is_rounding ? 0 : deviation};
}

template <class T>
std::vector<ModelColumn> describe_columns(const Vector<const T>& table, Index first_position, bool centers,
                                          bool scales) {
  std::vector<ModelColumn> columns(table.columns());
  for (Index j = 0; j < table.columns(); ++j) {
    const Moments moments = centers ? moments_of(table.column_window(j)) : Moments{0, 0};
    columns[j] = {"", first_position + j, moments.mean, scales && moments.deviation > 0 ? moments.deviation : 1};
  }
  return columns;
}

template <class T>
Vector<T> in_units(Units wanted, const std::vector<ModelColumn>& columns, const LocalMatrix<const T>& from,
                   const Distribution& rows) {
  std::vector<OffsetAndScale> units;
  units.reserve(columns.size());
  for (const ModelColumn& column : columns) units.push_back({column.offset, column.scale});
  const auto on_device = uploaded("twill::regression::units", units);
  Vector<T> to(rows, column_count(from));
  for_each_entry("twill::regression::change_units", row_count(from), column_count(from),
                 ChangeUnits<T>{from, to.local(), on_device.data(), wanted == Units::of_table});
  return to;
}

#define TWILL_INSTANTIATE(T)                                                                     \
  template Moments moments_of(const Vector<const T>&);                                           \
  template std::vector<ModelColumn> describe_columns(const Vector<const T>&, Index, bool, bool); \
  template Vector<T> in_units(Units, const std::vector<ModelColumn>&, const LocalMatrix<const T>&, const Distribution&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::regression
