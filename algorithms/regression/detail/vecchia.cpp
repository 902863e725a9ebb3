// Vecchia's likelihood is the product of each point's density given a few earlier neighbours. Let L be the factor of
// the neighbours with the point last, Z = L⁻¹[H, y], z the last row of Z, and b = L⁻ᵀ·(0, …, 0, 1). The point adds
// 2·log L(last, last) to log det A, and zᵀz to [H, y]ᵀA⁻¹[H, y]. For a parameter by which the small matrix has the
// derivative D, let v = L⁻¹·D·b, with the last entry ν. The two terms then have the derivatives ν and −zᵀh − hᵀz, where
// h = vᵀZ − ν·z/2, and two parameters have the information vᵀv′ − ν·ν′/2. So one pass gives all that Fisher scoring
// needs (Guinness, arXiv:1905.08374).
#include <twill/algorithms/data/detail/ghost_points.hpp>
#include <twill/algorithms/regression/detail/local_factor.hpp>
#include <twill/algorithms/regression/detail/vecchia.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/lanes.hpp>
#include <twill/core/random.hpp>

namespace twill::detail::regression {
namespace {

constexpr const char* vecchia_label = "twill::regression::vecchia";

/// Where the sums lie. A block has log det A, and then for each column of [H, y] its products with the terms and with
/// itself. The first block has the values, and each parameter has one with their derivatives. The information follows.
struct VecchiaSums {
  int terms;
  int columns;
  int parameters;

  KOKKOS_FORCEINLINE_FUNCTION int block(int which) const { return which * (1 + columns * (terms + 1)); }
  KOKKOS_FORCEINLINE_FUNCTION int product(int column, int term) const { return 1 + column * (terms + 1) + term; }
  KOKKOS_FORCEINLINE_FUNCTION int information(int p, int q) const {
    return block(1 + parameters) + LocalFactors::row(p) + q;
  }
  KOKKOS_FORCEINLINE_FUNCTION int size() const { return information(parameters, 0); }

  /// As far as a block holds it.
  SmallMatrix products(const std::vector<double>& sums, int which) const {
    SmallMatrix result{columns, columns};
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < terms; ++i) result(i, j) = result(j, i) = sums[block(which) + product(j, i)];
      result(j, j) = sums[block(which) + product(j, terms)];
    }
    return result;
  }
};

/// Each lane adds up the terms of its own points.
struct SumVecchiaTerms {
  using P = Pack<double>;

  LocalFactors factors;
  LaneArrays arrays;
  VecchiaSums layout;
  const MetricEntry* metric;
  int metric_entries;
  bool has_ridge;

  /// A lane's array has the sums, the factor's parts, and then the slopes, b, h and each parameter's v.
  KOKKOS_FORCEINLINE_FUNCTION int size() const {
    return layout.size() + factors.size() + factors.triangle() + layout.columns +
           (1 + layout.parameters) * factors.order;
  }

  TWILL_HOT_FUNCTION void operator()(Index lane) const {
    // A copy, which the stores cannot alias.
    const SumVecchiaTerms self = *this;
    const LaneArray sums = arrays.of(lane);
    for (int i = 0; i < layout.size(); ++i) sums.set(i, P{});
    for (Index first = lane * P::width; first < factors.count; first += arrays.lanes * P::width) self.add(first, sums);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(Index first, const LaneArray& sums) const {
    const int n = factors.order;
    const LaneArray own = sums.from(layout.size());
    const LaneArray slopes = own.from(factors.size());
    const LaneArray b = slopes.from(factors.triangle());
    const LaneArray h = b.from(n);
    const LaneArray v = h.from(layout.columns);
    // Elements beyond the last point repeat it, and count for nothing.
    const P counts = select(Mask<double>::first(factors.count - first), P(1), P{});
    const auto z = [&](int column) { return factors.column(own, column)[n - 1]; };

    factors.make(first, own, layout.parameters > 0 ? slopes : LaneArray{nullptr});
    sums.add(0, log(own[LocalFactors::row(n) - 1]) * counts * 2);
    add_products(sums, [&](int i, int j) { return z(i) * z(j) * counts; });
    if (layout.parameters == 0) return;

    find_last_row_of_inverse(own, counts, b);
    multiply_by_derivatives(own, slopes, b, v);
    factors.substitute(own, v, layout.parameters);
    for (int p = 0; p < layout.parameters; ++p) {
      const LaneArray mine = v.from(p * n);
      for (int j = 0; j < layout.columns; ++j) h.set(j, halved_last_dot(mine, factors.column(own, j)));
      const LaneArray block = sums.from(layout.block(1 + p));
      block.add(0, mine[n - 1]);
      add_products(block, [&](int i, int j) { return -(z(i) * h[j] + h[i] * z(j)); });
      for (int q = 0; q <= p; ++q) sums.add(layout.information(p, q), halved_last_dot(mine, v.from(q * n)));
    }
  }

  template <class Product>
  KOKKOS_FORCEINLINE_FUNCTION void add_products(const LaneArray& block, const Product& product) const {
    for (int j = 0; j < layout.columns; ++j) {
      for (int i = 0; i <= layout.terms; ++i) block.add(layout.product(j, i), product(i < layout.terms ? i : j, j));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION P halved_last_dot(const LaneArray& x, const LaneArray& y) const {
    const int last = factors.order - 1;
    P sum = x[last] * y[last] * 0.5;
    for (int i = 0; i < last; ++i) sum += x[i] * y[i];
    return sum;
  }

  /// b, times `counts`.
  KOKKOS_FORCEINLINE_FUNCTION void find_last_row_of_inverse(const LaneArray& own, const P& counts,
                                                            const LaneArray& b) const {
    for (int i = 0; i < factors.order; ++i) b.set(i, i + 1 == factors.order ? counts : P{});
    for (int i = factors.order - 1; i >= 0; --i) {
      const P entry = b[i] * factors.inverse_pivots(own)[i];
      b.set(i, entry);
      const LaneArray row = own.from(LocalFactors::row(i));
      for (int j = 0; j < i; ++j) b.set(j, b[j] - row[j] * entry);
    }
  }

  /// D·b for each parameter.
  KOKKOS_FORCEINLINE_FUNCTION void multiply_by_derivatives(const LaneArray& own, const LaneArray& slopes,
                                                           const LaneArray& b, const LaneArray& v) const {
    const int n = factors.order;
    for (int i = 0; i < layout.parameters * n; ++i) v.set(i, P{});
    for (int i = 0; i < n && has_ridge; ++i) v.set((layout.parameters - 1) * n + i, b[i] * factors.ridge);
    for (int e = 0; e < metric_entries; ++e) {
      const MetricEntry entry = metric[e];
      const LaneArray x = factors.axis(own, entry.axis);
      const LaneArray y = factors.axis(own, entry.other_axis);
      const LaneArray product = v.from(entry.parameter * n);
      const double mirrored = entry.axis == entry.other_axis ? 1 : 2;
      for (int i = 1; i < n; ++i) {
        const LaneArray row = slopes.from(LocalFactors::row(i));
        const P x_i = x[i];
        const P y_i = y[i];
        const P b_i = b[i] * mirrored;
        P sum{};
        for (int j = 0; j < i; ++j) {
          const P derivative = row[j] * factors.kernel.change(x_i - x[j], y_i - y[j]);
          sum += derivative * b[j];
          product.add(j, derivative * b_i);
        }
        product.add(i, sum * mirrored);
      }
    }
  }
};

struct AddUpLanes {
  LaneArrays arrays;
  double* totals;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<double>& lanes, Index sum) const {
    const auto total = lanes.sum<double>(
        arrays.lanes, [&](Index lane, double& own) { own += arrays.of(lane)[static_cast<int>(sum)].sum(); });
    lanes.once([&] { totals[sum] = total; });
  }
};

/// On a grid many neighbours are equally near. Shifts that depend only on the place make all rank counts choose alike.
struct BreakTies {
  LocalMatrix<double> points;
  Index first;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index axis) const {
    points(i, axis) += 1e-9 * RandomEntries<double>(5)(first + i, axis);
  }
};

NeighbourLists neighbours_in_metric(const Sample& sample, const Covariance& covariance, int neighbours) {
  const PointSet<double> points = in_length_scales(sample.points_of(sample.table.own()), covariance);
  for_each_entry(vecchia_label, points.count(), sample.axes, BreakTies{points.matrix(), sample.table.first()});
  return earlier_neighbours<double>({sample.communicator(), points}, nullptr, std::vector<double>(sample.axes, 1),
                                    static_cast<int>(std::clamp<Index>(sample.count() - 1, 1, neighbours)));
}

/// xᵀ·a·x for one column x.
double quadratic_form(const SmallMatrix& a, const SmallMatrix& columns, Index which) {
  const SmallMatrix x = columns.block(0, which, columns.rows, 1);
  return (x.transposed() * (a * x))(0, 0);
}

Likelihood likelihood_from(const VecchiaSums& layout, const std::vector<double>& sums, Index points) {
  const Profile profile = profile_of(layout.products(sums, 0), layout.terms, sums[0], points);
  Likelihood result = profile.likelihood;
  const int targets = layout.columns - layout.terms;
  const auto trace = [&](int p) { return sums[layout.block(1 + p)]; };
  result.information = {layout.parameters, layout.parameters};
  for (int p = 0; p < layout.parameters; ++p) {
    const SmallMatrix derivatives = layout.products(sums, 1 + p);
    double sum = targets * trace(p);
    for (int j = 0; j < targets; ++j) sum += quadratic_form(derivatives, profile.residuals, j) / result.variances[j];
    result.gradient.push_back(-sum / 2);
    // The variance, which follows the other parameters, takes its share of their information.
    for (int q = 0; q <= p; ++q) {
      result.information(p, q) = result.information(q, p) =
          targets * (sums[layout.information(p, q)] - trace(p) * trace(q) / static_cast<double>(2 * points));
    }
  }
  return result;
}

}  // namespace

VecchiaLikelihood::VecchiaLikelihood(Sample sample, const Covariance& covariance, int neighbours)
    : sample_(std::move(sample)), lists_(neighbours_in_metric(sample_, covariance, neighbours)) {
  const Points<double> own = sample_.table.own();
  const Exchange ghosts = localize(lists_, sample_.communicator(), sample_.table.cuts());
  rows_ = PointSet<double>(own.count + ghosts.arriving(), own.axes);
  copy_points(own, rows_, 0);
  ghosts.carry_points(own, rows_, own.count);
}

Likelihood VecchiaLikelihood::operator()(const Covariance& covariance, const FreeParameters& free) const {
  const Region region(vecchia_label);
  const PointSet<double> points = in_length_scales(sample_.points_of(rows_.all()), covariance);
  const auto metric = uploaded(vecchia_label, free.metric);
  const VecchiaSums layout{sample_.terms, sample_.columns(), free.count()};
  SumVecchiaTerms terms{{{covariance.family},
                         std::max(covariance.ridge, least_ridge_of_factor),
                         points.all(),
                         sample_.columns_of(rows_.all()),
                         lists_.points.data(),
                         lists_.sizes.data(),
                         lists_.width,
                         length(lists_.sizes)},
                        {},
                        layout,
                        metric.data(),
                        static_cast<int>(free.metric.size()),
                        free.has_ridge};
  terms.arrays = LaneArrays::in(buffer_, terms.size(), terms.factors.count);
  for_each_index(vecchia_label, terms.arrays.lanes, terms);
  const auto totals = allocate<Array<double>>(vecchia_label, layout.size());
  for_each_on_lanes<double>("twill::regression::vecchia_sums", layout.size(), AddUpLanes{terms.arrays, totals.data()});
  std::vector<double> sums = downloaded(totals);
  sum_over_ranks(sample_.communicator(), sums.data(), layout.size(), Place::host);
  return likelihood_from(layout, sums, sample_.count());
}

}  // namespace twill::detail::regression
