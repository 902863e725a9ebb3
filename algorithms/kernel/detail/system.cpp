#include <twill/algorithms/data/detail/move_rows.hpp>
#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/algorithms/kernel/detail/system.hpp>
#include <twill/comm/checks.hpp>
#include <twill/core/detail/copy_block.hpp>

namespace twill::detail::kernel {
namespace {

Distribution evened(const Distribution& given) {
  return DistributionAccess::make(given.communicator(), {ceiling_cuts(given.size(), given.communicator().size())});
}

template <class T>
class MappedRows {
 public:
  MappedRows(RowMap<T> map, double shift, const Distribution& domain, const Distribution& range, bool is_even)
      : map_(std::move(map)),
        shift_(static_cast<T>(shift)),
        domain_(domain),
        range_(range),
        map_domain_(is_even ? evened(domain) : domain),
        map_range_(is_even ? evened(range) : range) {}

  const Distribution& domain() const { return domain_; }
  const Distribution& range() const { return range_; }

  void apply(T alpha, const Vector<const T>& x, T beta, const Vector<T>& y) const {
    if (y.rows() == 0 || y.columns() == 0) return;
    if (alpha == 0 || x.rows() == 0) return scale(y.local(), beta);
    abort_on_error(range_.communicator(), [&] {
      const LocalMatrix<const T> input = moved(domain_, x.local(), map_domain_, moved_x_);
      const LocalMatrix<T> output = matrix_in(output_, map_range_.local_size(), y.columns());
      map_(input, output);
      if (shift_ != 0) local_axpby(shift_, input, 1, output);
      local_axpby(alpha, moved(map_range_, output, range_, moved_y_), beta, y.local());
    });
  }

 private:
  static LocalMatrix<const T> moved(const Distribution& from, const LocalMatrix<const T>& rows, const Distribution& to,
                                    GrowingBuffer<T>& buffer) {
    if (from == to) return rows;
    const LocalMatrix<T> result = matrix_in(buffer, to.local_size(), column_count(rows));
    move_rows(from, rows, to, result);
    return result;
  }

  RowMap<T> map_;
  T shift_;
  Distribution domain_;
  Distribution range_;
  Distribution map_domain_;
  Distribution map_range_;
  mutable GrowingBuffer<T> moved_x_;
  mutable GrowingBuffer<T> output_;
  mutable GrowingBuffer<T> moved_y_;
};

template <class T>
class InGivenOrder {
 public:
  InGivenOrder(RowMap<T> map, Stretch<T> sources, Stretch<T> targets)
      : map_(std::move(map)), sources_(std::move(sources)), targets_(std::move(targets)) {}

  void operator()(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) {
    const LocalMatrix<T> input = matrix_in(input_, sources_.points.own().count, column_count(x));
    const LocalMatrix<T> output = matrix_in(output_, targets_.points.own().count, column_count(x));
    sources_.sort(x, input);
    map_(input, output);
    targets_.unsort(output, y);
  }

 private:
  RowMap<T> map_;
  Stretch<T> sources_;
  Stretch<T> targets_;
  GrowingBuffer<T> input_;
  GrowingBuffer<T> output_;
};

}  // namespace

template <class T>
Operator<T> operator_of(EvenMap<T> map, double shift, const Distribution& domain, const Distribution& range) {
  return MappedRows<T>(std::move(map), shift, domain, range, true);
}

template <class T>
Operator<T> operator_in_place(RowMap<T> map, double shift, const Distribution& domain, const Distribution& range) {
  return MappedRows<T>(std::move(map), shift, domain, range, false);
}

template <class T>
RowMap<T> in_given_order(RowMap<T> map, const Stretch<T>& sources, const Stretch<T>& targets) {
  return shared_map<T, InGivenOrder<T>>(std::move(map), sources, targets);
}

#define TWILL_INSTANTIATE(T)                                                                           \
  template Operator<T> operator_of(EvenMap<T>, double, const Distribution&, const Distribution&);      \
  template Operator<T> operator_in_place(RowMap<T>, double, const Distribution&, const Distribution&); \
  template RowMap<T> in_given_order(RowMap<T>, const Stretch<T>&, const Stretch<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
