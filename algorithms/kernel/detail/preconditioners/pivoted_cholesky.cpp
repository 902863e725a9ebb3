#include <algorithm>
#include <twill/algorithms/kernel/detail/preconditioners/pivoted_cholesky.hpp>
#include <twill/algorithms/kernel/detail/preconditioners/small_pivots.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/local_algebra.hpp>
#include <twill/core/random.hpp>

namespace twill::detail::kernel {
namespace {

template <class T>
struct SumDiagonal {
  const T* diagonal;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, double& sum) const { sum += diagonal[i]; }
};

template <class T>
struct DrawCandidate {
  const T* diagonal;
  double chance_per_unit;
  Index first_row;
  Index round;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const {
    const double uniform = (1 + RandomEntries<double>(1)(first_row + i, round)) / 2;
    return uniform < chance_per_unit * diagonal[i] ? 1 : 0;
  }
};

/// Takes the squares of new columns off the diagonal, a few rows at a time. What is left of rounding becomes 0.
template <class T>
struct ReduceDiagonal {
  static constexpr Index height = smaller(128, Machine::run_length);

  T* diagonal;
  const T* columns;
  Index rows;
  Index count;
  Index leading;
  T noise;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index end = smaller(rows, (item + 1) * height);
    for (Index j = 0; j < count; ++j) {
      for (Index i = item * height; i < end; ++i) diagonal[i] -= columns[i + j * leading] * columns[i + j * leading];
    }
    for (Index i = item * height; i < end; ++i) diagonal[i] = diagonal[i] > noise ? diagonal[i] : 0;
  }
};

template <class T>
struct RetireRows {
  T* diagonal;
  const Index* rows;
  Index first_row;
  Index count;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (rows[i] >= first_row && rows[i] < first_row + count) diagonal[rows[i] - first_row] = 0;
  }
};

/// Some points of the whole set, on every rank, with their rows of the factor.
template <class T>
struct ChosenRows {
  std::vector<Index> indices;
  Array<const Index> on_device;
  PointSet<T> points;
  LocalMatrix<T> factor;
};

template <class T>
class CholeskyBuilder {
 public:
  CholeskyBuilder(const KernelSystem<T>& system, const CholeskyLimits& limits)
      : system_(system),
        rows_(system.rows()),
        points_(system.sources.even()),
        most_columns_(std::min(limits.most_columns, system.size())),
        diagonal_(allocate<Array<T>>("twill::kernel::diagonal", rows_.count())) {
    reserve(std::min(limits.expected_columns, most_columns_));
    system.entries.fill_diagonal(points_, diagonal_.data());
    const double largest = std::max(0.0, interval_of(diagonal_.data(), rows_.count()).most);
    noise_ = pivot_noise<T> * all_reduce_value(system.communicator, largest, Reduction::max);
    reduce_diagonal(0, rows_.count(), 0);
  }

  Index rank() const { return rank_; }
  bool is_full() const { return rank_ == most_columns_; }
  LocalMatrix<T> factor() const { return column_range(room_, 0, rank_); }

  double remaining() const {
    double sum = 0;
    Kokkos::parallel_reduce("twill::kernel::trace", indices_below(rows_.count()), SumDiagonal<T>{diagonal_.data()},
                            sum);
    return all_reduce_value(system_.communicator, sum, Reduction::sum);
  }

  void add_columns(double remaining_trace) {
    const ChosenRows<T> drawn = draw(remaining_trace);
    const Index count = drawn.points.count();
    const auto crossing = allocate<LocalMatrix<T>>("twill::kernel::candidates", count, count);
    system_.entries.fill(drawn.points.all(), drawn.points.all(), crossing);
    local_gemm(-1, drawn.factor, {}, drawn.factor, {true}, 1, crossing);
    const SmallPivots<T> pivots = small_pivots(system_.communicator, crossing, noise_, most_columns_ - rank_);
    // Then the diagonal's record of them was rounding.
    if (pivots.rows.empty()) return retire(drawn);

    const ChosenRows<T> kept = subset(drawn, pivots.rows);
    eliminate(kept, pivots.inverse);
    retire(kept);
  }

 private:
  void reserve(Index columns) {
    const auto larger_room = allocate<LocalMatrix<T>>("twill::kernel::factor", rows_.count(), columns);
    copy_block(whole(column_range(larger_room, 0, rank_)), whole<const T>(part(room_, 0, 0, rows_.count(), rank_)));
    room_ = larger_room;
  }

  ChosenRows<T> chosen(std::vector<Index> indices, const PointSet<T>& points) const {
    const auto count = static_cast<Index>(indices.size());
    const Array<const Index> on_device = uploaded("twill::kernel::pivots", indices);
    return {std::move(indices), on_device, points, LocalMatrix<T>("twill::kernel::pivot_rows", count, rank_)};
  }

  ChosenRows<T> draw(double remaining_trace) {
    const Communicator& ranks = system_.communicator;
    const auto wanted = static_cast<double>(std::clamp<Index>(most_columns_ - rank_, 16, rank_ < 512 ? 64 : 128));
    const Array<const Index> own =
        indices_where("twill::kernel::draw", rows_.count(),
                      DrawCandidate<T>{diagonal_.data(), wanted / remaining_trace, rows_.first(), round_++});
    std::vector<Index> own_indices = downloaded(own);
    for (Index& index : own_indices) index += rows_.first();
    const std::vector<Index> indices = all_gather_values(ranks, own_indices);

    ChosenRows<T> drawn = chosen(indices, system_.sources.picked(indices));
    const Index before = std::lower_bound(indices.begin(), indices.end(), rows_.first()) - indices.begin();
    copy_block(Submatrix<T>{drawn.factor, range(before, length(own)), range(0, rank_)},
               Submatrix<const T>{room_, {length(own), 0, own.data()}, range(0, rank_)});
    sum_over_ranks(ranks, drawn.factor.data(), static_cast<Index>(drawn.factor.size()));
    return drawn;
  }

  ChosenRows<T> subset(const ChosenRows<T>& drawn, const std::vector<Index>& places) const {
    std::vector<Index> indices;
    indices.reserve(places.size());
    for (const Index place : places) indices.push_back(drawn.indices[place]);
    const Array<const Index> list = uploaded("twill::kernel::pivots", places);
    ChosenRows<T> kept = chosen(std::move(indices), picked(drawn.points.all(), list.data(), length(list)));
    copy_block(whole(kept.factor), Submatrix<const T>{drawn.factor, {length(list), 0, list.data()}, range(0, rank_)});
    return kept;
  }

  void eliminate(const ChosenRows<T>& pivots, const LocalMatrix<T>& inverse) {
    const Index count = pivots.points.count();
    if (rank_ + count > column_count(room_)) reserve(std::min(most_columns_, 2 * (rank_ + count)));
    const Index height = machine().launch_bytes / 128;
    for (Index first = 0; first < rows_.count(); first += height) {
      const Index rows = std::min(height, rows_.count() - first);
      const LocalMatrix<T> panel = matrix_in(panel_, rows, count);
      system_.entries.fill(points_.some(first, rows), pivots.points.all(), panel);
      local_gemm(-1, part(room_, first, 0, rows, rank_), {}, pivots.factor, {true}, 1, panel);
      local_gemm(1, panel, {}, inverse, {true}, 0, part(room_, first, rank_, rows, count));
      reduce_diagonal(first, rows, count);
    }
    rank_ += count;
  }

  void reduce_diagonal(Index first, Index rows, Index new_columns) const {
    for_each_index("twill::kernel::reduce_diagonal", divide_up(rows, ReduceDiagonal<T>::height),
                   ReduceDiagonal<T>{diagonal_.data() + first, part(room_, first, rank_, rows, new_columns).data(),
                                     rows, new_columns, leading_dimension(room_), static_cast<T>(noise_)});
  }

  void retire(const ChosenRows<T>& rows) const {
    for_each_index("twill::kernel::retire", rows.points.count(),
                   RetireRows<T>{diagonal_.data(), rows.on_device.data(), rows_.first(), rows_.count()});
  }

  const KernelSystem<T>& system_;
  EvenRows rows_;
  Points<T> points_;
  Index most_columns_;
  /// Of K − F·Fᵀ.
  Array<T> diagonal_;
  double noise_ = 0;
  /// Its first rank_ columns are F.
  LocalMatrix<T> room_;
  Index rank_ = 0;
  Index round_ = 0;
  GrowingBuffer<T> panel_;
};

}  // namespace

template <class T>
PartialCholesky<T> pivoted_cholesky(const KernelSystem<T>& system, const CholeskyLimits& limits) {
  const Region region("twill::kernel::pivoted_cholesky");
  CholeskyBuilder<T> builder(system, limits);
  PartialCholesky<T> result;
  while (true) {
    const double remaining = builder.remaining();
    result.traces.push_back({builder.rank(), remaining});
    result.is_complete = remaining <= limits.enough;
    if (result.is_complete || builder.is_full() || !std::isfinite(remaining)) break;
    builder.add_columns(remaining);
  }
  result.factor = builder.factor();
  return result;
}

template PartialCholesky<float> pivoted_cholesky(const KernelSystem<float>&, const CholeskyLimits&);
template PartialCholesky<double> pivoted_cholesky(const KernelSystem<double>&, const CholeskyLimits&);

}  // namespace twill::detail::kernel
