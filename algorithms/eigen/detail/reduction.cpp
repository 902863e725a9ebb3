#include <array>
#include <numeric>
#include <twill/algorithms/eigen/detail/next_reflector.hpp>
#include <twill/algorithms/eigen/detail/reduction.hpp>
#include <twill/algorithms/eigen/detail/row_terms.hpp>
#include <twill/algorithms/eigen/detail/symmetric_product.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/local_algebra.hpp>
#include <utility>

namespace twill::detail::eigen {
namespace {

/// Copies the vectors' entries that lie on this rank's diagonal from its rows to its columns, and clears the rest. The
/// sum over a column of the grid is then their transpose, on a grid of any shape.
template <class T>
struct RowsToColumns {
  /// The diagonal entries that an item takes.
  static constexpr Index turns = larger(256, Machine::run_length);

  LocalMatrix<T> to;
  LocalMatrix<T> from;
  OwnDiagonal diagonal;
  Index rows;
  bool swaps_pairs;

  Index items() const { return divide_up(length(), turns * diagonal.column_step) * column_count(to); }

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    const Index vector = item % static_cast<Index>(to.extent(1));
    const Index source = swaps_pairs ? vector ^ 1 : vector;
    const Index first = item / static_cast<Index>(to.extent(1)) * turns;
    lanes.for_each(smaller(turns, divide_up(length(), diagonal.column_step) - first), [&](Index turn) {
      const Index start = (first + turn) * diagonal.column_step;
      const Index i = diagonal.first_row + (first + turn) * diagonal.row_step;
      const T own = diagonal.exists && i < rows ? from(i, source) : T(0);
      for (Index j = start; j < smaller(start + diagonal.column_step, length()); ++j) {
        to(j, vector) = j == start + diagonal.first_column ? own : T(0);
      }
    });
  }

  KOKKOS_INLINE_FUNCTION Index length() const { return static_cast<Index>(to.extent(0)); }
};

OwnDiagonal own_diagonal(const Grid& grid) {
  const Index cycle = std::lcm(grid.rows(), grid.columns());
  for (Index global = grid.row_index(); global < cycle; global += grid.rows()) {
    if (global % grid.columns() != grid.column_index()) continue;
    return {global / grid.rows(), cycle / grid.rows(), global / grid.columns(), cycle / grid.columns(), true};
  }
  return {};
}

template <class T>
class Reducer {
 public:
  Reducer(const CyclicTriangle<T>& triangle, Index panel_width, const WorkspacePair& workspace)
      : triangle_(triangle),
        grid_(triangle.grid),
        pool_(workspace.device),
        heights_(workspace, column_count(triangle.padded)) {
    const Index n = triangle.order();
    // The ranks' buffers and steps must match even if their machines do not.
    std::array agreed{here_.workers, cached_order()};
    begin_reduce(grid_.communicator(), buffer_at(agreed.data(), agreed.size()), number_of<Index>(), Reduction::max,
                 every_rank)
        .finish();
    workers_ = agreed[0];
    unblocked_order_ = panel_width == 1 ? n : panel_width > 1 ? 0 : agreed[1];
    const Index wanted_width = panel_width > 0 ? panel_width : tuned(MachineKey::eigen_panel_width, 32);
    width_ = n <= unblocked_order_ ? 1 : std::min(n, wanted_width);

    for (Index j = 0; j < column_count(triangle.padded); ++j) {
      const Index global = j * grid_.columns() + grid_.column_index();
      heights_.host()[j] = static_cast<Real<T>>(triangle.rows_before(global) + triangle.rows_before(global + 1)) / 2;
    }
    heights_.upload();
    const Index height = row_count(triangle.padded);
    const Index length = column_count(triangle.padded);
    step_.triangle = triangle.padded;
    step_.heights = heights_.device();
    step_.diagonal = own_diagonal(grid_);
    // On one row of ranks, the padding columns look x up among the rows.
    const Index overhang = grid_.rows() == 1 ? in_whole_packs<T>(bundle * grid_.columns()) : 0;
    step_.vectors = zeros(height + overhang, 1 + 2 * width_);
    step_.partial_products = zeros(height, shares_sums ? 1 : workers_);
    step_.places.pairs = ColumnSums::quadratics + workers_;
    step_.places.product = in_whole_packs<T>(step_.places.pairs + 4 * divide_up(width_ - 1, grid_.columns()));
    step_.column_sums = zeros(step_.places.product + length, 1).data();
    step_.next_column_sums = zeros(step_.places.product + length, 1).data();
    step_.row_sums = zeros(ReductionStep<T>::product_start + 2 * height, 1).data();
    step_.first_pair = grid_.column_index();
    step_.pair_step = grid_.columns();
    transposed_ = zeros(length, std::max<Index>(3, 2 * width_)).data();
  }

  /// The first step has a pivot of zeros, and only fetches the last column.
  void run(double* diagonal, double* off_diagonal, T* taus) {
    for (Index k = triangle_.order(), pending = 0; k > 0; --k) {
      const bool unblocked = k <= unblocked_order_;
      if (pending == width_ || (pending > 0 && unblocked)) update_triangle(k, std::exchange(pending, 0));
      move_to(k, pending);
      spread_across(unblocked ? 3 : 1);
      unblocked ? multiply<true>(k) : multiply<false>(k);
      sum_over_ranks(grid_.column(), step_.column_sums, step_.places.product + step_.columns);
      reflect(1 + 2 * pending, diagonal + k - 1, off_diagonal + k, taus + k);
      std::swap(step_.column_sums, step_.next_column_sums);
      if (!unblocked) ++pending;
    }
  }

 private:
  static constexpr Index bundle = CyclicTriangle<T>::bundle;

  template <class Kernel>
  static void launch(const char* label, const Kernel& kernel) {
    for_each_on_lanes<T>(label, kernel.items(), kernel);
  }

  /// The largest order whose triangle the ranks' caches hold.
  Index cached_order() const {
    const double entries = static_cast<double>(here_.cache_bytes * grid_.communicator().size()) / sizeof(T);
    return tuned(MachineKey::eigen_unblocked_order, static_cast<Index>(std::sqrt(2 * entries)));
  }

  template <bool Updates>
  void multiply(Index k) const {
    const Index entries = step_.rows * step_.columns / 2;
    using Kernel = SymmetricProduct<T, Updates>;
    // An item that shares its sums ends by adding up its lanes, so it is as tall as still fills the machine.
    const Index rounds = std::clamp<Index>(entries / Kernel::together / here_.filling_lanes(), 1,
                                           divide_up(most_product_rows_, here_.lanes));
    const Kernel kernel{step_, k % 2 == 0, workers_, rounds * here_.lanes};
    describe_launch([&] {
      const Index threads = shares_sums ? entries / Kernel::together / rounds : workers_;
      return LaunchWork{static_cast<double>(threads), static_cast<double>(entries * sizeof(T) * (Updates ? 2 : 1))};
    });
    launch(Updates ? "twill::eigen::update_and_product" : "twill::eigen::product", kernel);
  }

  void reflect(Index new_v, double* diagonal, double* off_diagonal, T* tau) const {
    const RowTerms<T> terms{step_, chunk_height<T>(step_.rows)};
    describe_launch([&] {
      return LaunchWork{static_cast<double>(terms.items() * here_.lanes),
                        static_cast<double>(step_.rows * sizeof(T) * (8 + 2 * step_.own_pairs))};
    });
    if (grid_.columns() == 1) {
      return launch("twill::eigen::reflector", NextReflector<T, true>{terms, new_v, diagonal, off_diagonal, tau});
    }
    launch("twill::eigen::row_terms", terms);
    sum_over_ranks(grid_.row(), step_.row_sums, ReductionStep<T>::product_start + 2 * step_.padded_rows());
    launch("twill::eigen::reflector", NextReflector<T, false>{terms, new_v, diagonal, off_diagonal, tau});
  }

  LocalMatrix<T> zeros(Index rows, Index columns) {
    const BorrowedMatrix<T> memory = pool_.take<T>(rows, columns);
    leases_.push_back(memory.lease);
    scale(memory.view, 0);
    return memory.view;
  }

  void move_to(Index k, Index pending) {
    constexpr Index absent = ReductionStep<T>::absent;
    step_.rows = triangle_.rows_before(k);
    step_.columns = triangle_.columns_before(k);
    step_.rows_above_last = triangle_.rows_before(k - 1);
    step_.last_row = step_.rows_above_last < step_.rows ? step_.rows_above_last : absent;
    step_.last_column = (k - 1) % grid_.columns() == grid_.column_index() ? step_.columns - 1 : absent;
    step_.pivot_column = k % grid_.columns() == grid_.column_index() && k < triangle_.order() ? step_.columns : absent;
    step_.own_pairs = divide_up(std::max<Index>(0, pending - step_.first_pair), step_.pair_step);
  }

  LocalMatrix<T> transpose(Index first_vector, Index count, Index length, bool swaps_pairs) const {
    LocalMatrix<T> result(transposed_, length, count);
    launch("twill::eigen::transpose", RowsToColumns<T>{result, column_range(step_.vectors, first_vector, count),
                                                       step_.diagonal, step_.rows, swaps_pairs});
    sum_over_ranks(grid_.column(), result.data(), length * count);
    return result;
  }

  /// Makes the first `count` vectors readable by local column.
  void spread_across(Index count) {
    if (grid_.rows() == 1) {
      step_.across = step_.vectors.data() + grid_.column_index();
      step_.across_step = grid_.columns();
      step_.across_stride = leading_dimension(step_.vectors);
      return;
    }
    step_.across_step = 1;
    step_.across_stride = divide_up(step_.columns, bundle) * bundle;
    step_.across = transpose(0, count, step_.across_stride, false).data();
  }

  /// U ← U - V·Wᴴ - W·Vᴴ, in strips of columns that end at the diagonal.
  void update_triangle(Index k, Index pairs) {
    move_to(k, 0);
    const LocalMatrix<T> across = transpose(1, 2 * pairs, step_.columns, true);
    const Index strip = update_strip(step_.columns);
    for (Index j = 0; j < step_.columns; j += strip) {
      const Index width = std::min(strip, step_.columns - j);
      const Index height = triangle_.rows_before((j + width - 1) * grid_.columns() + grid_.column_index() + 1);
      local_gemm<T>(-1, part(step_.vectors, 0, 1, height, 2 * pairs), {}, row_range(across, j, width), op_adjoint, 1,
                    part(step_.triangle, 0, j, height, width));
    }
    // The unblocked form would apply the first pair again.
    scale(column_range(step_.vectors, 1, 2), 0);
  }

  const CyclicTriangle<T>& triangle_;
  const Grid& grid_;
  Workspace& pool_;
  Machine here_ = machine();
  Index most_product_rows_ = tuned(MachineKey::eigen_product_rows, lowered_for_tests(512, 64));
  Index workers_ = 1;
  Mirrored<Real<T>> heights_;
  Index unblocked_order_ = 0;
  Index width_ = 1;
  std::vector<Lease> leases_;
  ReductionStep<T> step_{};
  T* transposed_ = nullptr;
};

}  // namespace

template <class T>
void reduce_to_tridiagonal(const CyclicTriangle<T>& triangle, Index panel_width, const WorkspacePair& workspace,
                           const Tridiagonal& result, T* taus) {
  Reducer<T>(triangle, panel_width, workspace).run(result.diagonal.device(), result.off_diagonal.device(), taus);
}

#define TWILL_INSTANTIATE(T) \
  template void reduce_to_tridiagonal<T>(const CyclicTriangle<T>&, Index, const WorkspacePair&, const Tridiagonal&, T*);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
