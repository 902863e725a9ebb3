#include <algorithm>
#include <climits>
#include <numeric>
#include <twill/algorithms/data/detail/move_rows.hpp>
#include <twill/algorithms/data/detail/spread_points.hpp>
#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail {
namespace {

std::vector<Index> cuts_after(const Communicator& communicator, Index own_count) {
  std::vector<Index> cuts = all_gather_value(communicator, own_count);
  cuts.insert(cuts.begin(), 0);
  std::partial_sum(cuts.begin(), cuts.end(), cuts.begin());
  return cuts;
}

template <class T>
PointSet<T> finite_copy(const char* call, const char* what, const Communicator& communicator,
                        const LocalMatrix<const T>& rows) {
  require_finite(call, what, communicator, rows);
  const Index count = all_reduce_value(communicator, row_count(rows), Reduction::sum);
  if (count > INT_MAX) throw Error(text(call, ": ", what, " may number up to ", INT_MAX, ", and number ", count));
  const double bytes = static_cast<double>(rows.size()) * sizeof(T);
  if (all_reduce_value(communicator, bytes, Reduction::max) > unchecked_bytes)
    require_memory(communicator, text(call, ": a copy of ", what), bytes);
  PointSet<T> copy(row_count(rows), column_count(rows));
  copy_block(whole(copy.matrix()), whole(rows));
  return copy;
}

}  // namespace

template <class T>
SpreadPoints<T>::SpreadPoints(const Communicator& communicator, std::vector<Index> cuts, Held held)
    : cuts_(std::move(cuts)),
      rows_(DistributionAccess::make(communicator, {cuts_})),
      held_(std::make_shared<Held>(std::move(held))) {
  if (communicator.size() == 1) held_->all = held_->memory;
}

template <class T>
SpreadPoints<T>::SpreadPoints(const char* call, const char* what, const Communicator& communicator,
                              const LocalMatrix<const T>& rows)
    : SpreadPoints(communicator, finite_copy(call, what, communicator, rows)) {}

template <class T>
SpreadPoints<T>::SpreadPoints(const Communicator& communicator, const PointSet<T>& own)
    : SpreadPoints(communicator, cuts_after(communicator, own.count()), Held{own, own.all()}) {}

template <class T>
SpreadPoints<T> SpreadPoints<T>::from_all(const Communicator& communicator, const PointSet<T>& all) {
  return SpreadPoints(communicator, ceiling_cuts(all.count(), communicator.size()),
                      Held{all, EvenRows(communicator, all.count()).of(all), std::nullopt, all});
}

template <class T>
Points<T> SpreadPoints<T>::even() const {
  const Communicator& ranks = rows_.communicator();
  const EvenRows even_rows(ranks, count());
  if (held_->all) return even_rows.of(*held_->all);
  const std::vector<Index> even_cuts = ceiling_cuts(count(), ranks.size());
  if (even_cuts == cuts_) return own();
  if (!held_->even) {
    held_->even.emplace(even_rows.count(), axes());
    move_rows<T>(rows_, held_->memory.matrix(), DistributionAccess::make(ranks, {even_cuts}), held_->even->matrix());
  }
  return held_->even->all();
}

template <class T>
const PointSet<T>& SpreadPoints<T>::everywhere() const {
  if (held_->all) return *held_->all;
  const Communicator& ranks = rows_.communicator();
  const double bytes = static_cast<double>(count() * axes()) * sizeof(T);
  if (bytes > unchecked_bytes) require_memory(ranks, "KernelMatrix: a copy of the points on every rank", bytes);
  std::vector<Index> counts(ranks.size());
  std::transform(cuts_.begin() + 1, cuts_.end(), cuts_.begin(), counts.begin(), std::minus<>());
  const PointSet<T> all(count(), axes());
  for (Index axis = 0; axis < axes(); ++axis) {
    begin_gather(ranks, buffer_of(column_range(held_->memory.matrix(), axis, 1)),
                 buffer_of(column_range(all.matrix(), axis, 1)), counts, every_rank)
        .finish();
  }
  return held_->all.emplace(all);
}

template <class T>
PointSet<T> SpreadPoints<T>::picked(const std::vector<Index>& indices) const {
  const char* label = "twill::data::picked";
  const auto wanted = static_cast<Index>(indices.size());
  if (held_->all) return detail::picked(held_->all->all(), uploaded(label, indices).data(), wanted);
  const auto begin = std::lower_bound(indices.begin(), indices.end(), first());
  std::vector<Index> local(begin, std::lower_bound(begin, indices.end(), first() + own().count));
  for (Index& index : local) index -= first();
  const Array<const Index> list = uploaded(label, local);
  // Every other rank adds zeros.
  PointSet<T> chosen(wanted, axes());
  copy_block(Submatrix<T>{chosen.matrix(), range(begin - indices.begin(), length(list)), range(0, axes())},
             Submatrix<const T>{held_->memory.matrix(), {length(list), 0, list.data()}, range(0, axes())});
  sum_over_ranks(rows_.communicator(), chosen.axis(0), chosen.all().stride * axes());
  return chosen;
}

template class SpreadPoints<float>;
template class SpreadPoints<double>;

}  // namespace twill::detail
