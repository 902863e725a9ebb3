#include <twill/algorithms/kernel/detail/block_product.hpp>
#include <twill/algorithms/kernel/detail/products.hpp>
#include <twill/comm/detail/request_queue.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/comm/shift.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::kernel {
namespace {

/// Each rank takes its own diagonal block, and the blocks that it forms with the next half of the ranks. It works on
/// the first while their x arrives, and while their sums go back.
template <class T>
class SymmetricProduct {
 public:
  explicit SymmetricProduct(const KernelSystem<T>& system)
      : system_(system),
        points_(system.sources.everywhere()),
        rows_(system.rows()),
        product_(system.entries),
        partners_(system.communicator.size() / 2) {}

  void operator()(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) {
    const Region region("twill::kernel::fused_product");
    const Communicator& ranks = system_.communicator;
    const auto poll = [&] { requests_.test(); };
    const Side<T> own{rows_.of(points_), x, y};
    const Index columns = column_count(x);
    scale(y, 0);
    if (partners_.empty()) return product_.add(own, own, Pairing::within, poll);

    for (int step = 1; step <= steps(); ++step) {
      requests_.add(
          twill::begin_shift(ranks, x, matrix_in(partners_[step - 1].x, rows_.count(ahead(step)), columns), -step));
    }
    const Side<T> early = own.some(0, rows_.count() / 2);
    const Side<T> late = own.some(early.points.count, rows_.count() - early.points.count);
    product_.add(early, early, Pairing::within, poll);
    product_.add(late, late, Pairing::within, poll);

    for (int step = 1; step <= steps(); ++step) {
      Partner& partner = partners_[step - 1];
      const Points<T> points = rows_.of(points_, ahead(step));
      const Side<T> theirs{points, matrix_in(partner.x, points.count, columns),
                           matrix_in(partner.y, points.count, columns)};
      scale(theirs.y, 0);
      requests_.finish_oldest();
      add_pair(own, theirs, step, poll);
      requests_.add(twill::begin_shift(ranks, theirs.y, matrix_in(partner.returned, rows_.count(), columns), step));
    }
    product_.add(early, late, Pairing::both_ways, poll);
    requests_.finish();
    for (Partner& partner : partners_) {
      copy_block(whole(y), whole<const T>(matrix_in(partner.returned, rows_.count(), columns)), {}, T(1));
    }
  }

 private:
  struct Partner {
    GrowingBuffer<T> x;
    GrowingBuffer<T> y;
    GrowingBuffer<T> returned;
  };

  int steps() const { return static_cast<int>(partners_.size()); }
  int ahead(int step) const { return (system_.communicator.rank() + step) % system_.communicator.size(); }

  /// Two ranks on opposite sides of the ring meet twice, so each takes half of the lower one's points.
  void add_pair(const Side<T>& own, const Side<T>& theirs, int step, const std::function<void()>& poll) {
    if (2 * step != system_.communicator.size()) return product_.add(own, theirs, Pairing::both_ways, poll);
    if (system_.communicator.rank() < step) {
      return product_.add(own.some(0, own.points.count / 2), theirs, Pairing::both_ways, poll);
    }
    const Index half = theirs.points.count / 2;
    product_.add(own, theirs.some(half, theirs.points.count - half), Pairing::both_ways, poll);
  }

  KernelSystem<T> system_;
  PointSet<T> points_;
  EvenRows rows_;
  BlockProduct<T> product_;
  std::vector<Partner> partners_;
  RequestQueue requests_;
};

/// Each rank multiplies by the columns of its own sources, for one rank's targets at a time. Those sums travel to their
/// owner while it makes the next.
template <class T>
class ColumnProduct {
 public:
  ColumnProduct(const KernelSystem<T>& system, bool stores)
      : system_(system),
        targets_(system.targets.everywhere()),
        sources_(system.sources.even()),
        product_(system.entries),
        stores_(stores) {}

  void operator()(const LocalMatrix<const T>& x, const LocalMatrix<T>& y) {
    const Region region(stores_ ? "twill::kernel::stored_product" : "twill::kernel::fused_product");
    const Communicator& ranks = system_.communicator;
    if (stores_ && column_count(transposed_) == 0) {
      transposed_ = allocate<LocalMatrix<T>>("twill::kernel::stored", sources_.count, system_.targets.count());
      system_.entries.fill(sources_, targets_.all(), transposed_);
    }
    const EvenRows rows = system_.rows();
    const Index columns = column_count(x);
    T* others = ranks.size() == 1 ? nullptr : matrix_in(sums_, system_.targets.count(), columns).data();
    for (int rank = 0; rank < ranks.size() && rows.count(rank) > 0; ++rank) {
      const LocalMatrix<T> sums =
          rank == ranks.rank() ? y : LocalMatrix<T>(others + rows.first(rank) * columns, rows.count(rank), columns);
      if (stores_) {
        local_gemv(1, column_range(transposed_, rows.first(rank), rows.count(rank)), {true}, x, 0, sums);
      } else {
        scale(sums, 0);
        product_.add({rows.of(targets_, rank), {}, sums}, {sources_, x, {}}, Pairing::one_way,
                     [&] { requests_.test(); });
      }
      requests_.add(twill::begin_reduce(ranks, sums, rank));
      requests_.test();
    }
    requests_.finish();
  }

 private:
  KernelSystem<T> system_;
  PointSet<T> targets_;
  Points<T> sources_;
  BlockProduct<T> product_;
  bool stores_;
  /// A column for each target, so that a product only reads.
  LocalMatrix<T> transposed_;
  GrowingBuffer<T> sums_;
  RequestQueue requests_;
};

}  // namespace

template <class T>
EvenMap<T> fused_product(const KernelSystem<T>& system) {
  return system.is_symmetric ? shared_map<T, SymmetricProduct<T>>(system)
                             : shared_map<T, ColumnProduct<T>>(system, false);
}

template <class T>
EvenMap<T> stored_product(const KernelSystem<T>& system) {
  return shared_map<T, ColumnProduct<T>>(system, true);
}

#define TWILL_INSTANTIATE(T)                                 \
  template EvenMap<T> fused_product(const KernelSystem<T>&); \
  template EvenMap<T> stored_product(const KernelSystem<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::kernel
