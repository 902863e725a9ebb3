// The search goes from cheap likelihoods to accurate ones, and each starts where the last has ended: Vecchia's with 10
// neighbours, Vecchia's with all that were asked for and, for few points, the exact one. Neighbours are the nearest in
// the metric, so they are searched again while its shape changes. The exact information would cost N³ for each
// parameter. Vecchia's takes its place, which changes the steps but not where they end.
#include <algorithm>
#include <numeric>
#include <twill/algorithms/regression/detail/estimation.hpp>
#include <twill/algorithms/regression/detail/exact_likelihood.hpp>
#include <twill/algorithms/regression/detail/held_out.hpp>
#include <twill/algorithms/regression/detail/vecchia.hpp>

namespace twill::detail::regression {
namespace {

constexpr int first_neighbours = 10;

/// How far a metric is from a multiple of another: the largest ratio of their lengths over the least. Directions in
/// which the points hardly spread do not count, since they decide no neighbour.
double distortion(const Sample& sample, const SmallMatrix& before, const SmallMatrix& now) {
  const auto shape = [&](const SmallMatrix& transform) {
    const SmallMatrix scaled = diagonal_matrix(sample.deviations) * transform;
    SmallMatrix metric = scaled * scaled.transposed();
    const double trace = std::inner_product(scaled.entries.begin(), scaled.entries.end(), scaled.entries.begin(), 0.0);
    for (double& entry : metric.entries) entry /= trace;
    for (Index i = 0; i < metric.rows; ++i) metric(i, i) += 1e-4;
    return metric;
  };
  const SmallMatrix whitening = eigenpairs_of(shape(before)).with([](double value) { return 1 / std::sqrt(value); });
  const std::vector<double> ratios = eigenpairs_of(whitening * shape(now) * whitening).values;
  const auto [least, most] = std::minmax_element(ratios.begin(), ratios.end());
  return std::sqrt(*most / *least);
}

class KernelSearch {
 public:
  KernelSearch(const Sample& sample, const GaussianProcessOptions& options, KernelFamily family, double least_ridge)
      : sample_(sample),
        options_(options),
        free_(free_parameters(options, sample.axes)),
        least_ridge_(least_ridge),
        at_{first_guess(family)} {}

  Estimate run() {
    const EstimationOptions& wanted = options_.estimation;
    const bool ends_exactly = sample_.count() <= wanted.most_exact_points;
    if (free_.count() == 0) {
      at_.likelihood = ends_exactly ? ExactLikelihood(sample_)(at_.covariance, {})
                                    : VecchiaLikelihood(sample_, at_.covariance, wanted.neighbours)(at_.covariance, {});
      at_.reason = EstimationStop::all_given;
      return {at_, ends_exactly};
    }
    const int few = std::min(first_neighbours, wanted.neighbours);
    search_neighbours(few);
    if (free_.metric_count > 0) scan_length_scales();
    climb_vecchia(few, {std::max(wanted.tolerance, 0.5), 5, 5});
    search_neighbours(wanted.neighbours);
    climb_vecchia(wanted.neighbours,
                  {ends_exactly ? std::max(wanted.tolerance, 0.1) : wanted.tolerance, 3, wanted.max_iterations});
    const bool is_exact = ends_exactly && climb_exactly();
    return {at_, is_exact};
  }

 private:
  struct Stage {
    double tolerance;
    int most_searches;
    Index steps_for_each_search;
  };

  /// Lengths as long as the points' spread, and some noise, make a matrix that is well conditioned.
  Covariance first_guess(KernelFamily family) const {
    std::vector<double> lengths = options_.length_scales;
    if (lengths.empty()) {
      lengths = sample_.deviations;
      // Nothing can be learned about a constant axis, so it is taken not to matter.
      for (int axis = 0; axis < sample_.axes; ++axis) lengths[axis] *= sample_.varies[axis] ? 1 : 1e12;
      const auto share_one = [&](const std::vector<Index>& axes) {
        double sum = 0;
        for (const Index axis : axes) sum = std::hypot(sum, sample_.varies[axis] ? lengths[axis] : 0);
        for (const Index axis : axes) lengths[axis] = sum > 0 ? sum / std::sqrt(axes.size()) : 1;
      };
      std::vector<Index> all(sample_.axes);
      std::iota(all.begin(), all.end(), 0);
      if (options_.anisotropy == Anisotropy::none) {
        share_one(all);
      } else if (options_.sphere) {
        share_one({options_.sphere->longitude, options_.sphere->latitude, all.back()});
      }
      for (double& length : lengths)
        length *= family == KernelFamily::laplacian ? sample_.axes : std::sqrt(sample_.axes);
    }
    for (double& length : lengths) length = 1 / length;
    return {family, diagonal_matrix(lengths), options_.ridge.value_or(0.1)};
  }

  void search_neighbours(int neighbours) {
    vecchia_.reset();
    vecchia_.emplace(sample_, at_.covariance, neighbours);
    searched_ = at_.covariance.transform;
  }

  /// From too long a scale, fine structure looks like noise and the gradient leads nowhere. So it tries shorter ones,
  /// down to the spacing of the points.
  void scan_length_scales() {
    constexpr double factor = 4;
    const double spacings = std::pow(static_cast<double>(sample_.count()), 1.0 / std::min(2, sample_.axes));
    Covariance trial = at_.covariance;
    double best = -std::numeric_limits<double>::infinity();
    for (int step = 0; std::pow(factor, step) < spacings; ++step) {
      const double value = (*vecchia_)(trial, {}).value;
      if (value > best) at_.covariance = trial;
      best = std::max(best, value);
      for (double& entry : trial.transform.entries) entry *= factor;
    }
  }

  template <class LikelihoodAt>
  Ascent climbed(const LikelihoodAt& likelihood_at, int neighbours, double tolerance, Index steps) const {
    const EstimationOptions& wanted = options_.estimation;
    const Index limit = at_.iterations + std::min(steps, wanted.max_iterations - at_.iterations);
    return fisher_scoring(
        likelihood_at, at_, free_, {tolerance, limit, least_ridge_, sample_.deviations}, [&](const Ascent& now) {
          if (!wanted.progress) return;
          wanted.progress(
              {now.covariance.family, neighbours, now.iterations, now.likelihood.value + sample_.change_of_units});
        });
  }

  void climb_vecchia(int neighbours, const Stage& stage) {
    const auto likelihood_at = [&](const Covariance& covariance) { return (*vecchia_)(covariance, free_); };
    for (int searches = 1;; ++searches) {
      at_ = climbed(likelihood_at, neighbours, stage.tolerance, stage.steps_for_each_search);
      if (searches == stage.most_searches || at_.iterations >= options_.estimation.max_iterations) return;
      if (free_.metric_count > 1 && distortion(sample_, searched_, at_.covariance.transform) > 1.2) {
        search_neighbours(neighbours);
      } else if (at_.reason != EstimationStop::max_iterations) {
        return;
      }
    }
  }

  /// Returns false if the whole matrix has no factor where the climb starts.
  bool climb_exactly() {
    const ExactLikelihood exact(sample_);
    const auto likelihood_at = [&](const Covariance& covariance) {
      Likelihood likelihood = exact(covariance, free_);
      likelihood.information = (*vecchia_)(covariance, free_).information;
      return likelihood;
    };
    const Ascent end = climbed(likelihood_at, 0, options_.estimation.tolerance, options_.estimation.max_iterations);
    if (!std::isfinite(end.likelihood.value)) return false;
    at_ = end;
    return true;
  }

  const Sample& sample_;
  const GaussianProcessOptions& options_;
  FreeParameters free_;
  double least_ridge_;
  Ascent at_;
  std::optional<VecchiaLikelihood> vecchia_;
  /// The transform in which its neighbours are the nearest.
  SmallMatrix searched_;
};

}  // namespace

FreeParameters free_parameters(const GaussianProcessOptions& options, int axes) {
  FreeParameters free{{}, 0, !options.ridge};
  if (!options.length_scales.empty()) return free;
  const std::optional<Sphere>& sphere = options.sphere;
  std::optional<int> shared;
  for (int axis = 0; axis < axes; ++axis) {
    if (options.anisotropy == Anisotropy::full) {
      for (int other = 0; other <= axis; ++other) free.metric.push_back({axis, other, free.metric_count++});
      continue;
    }
    const bool is_on_sphere = sphere && (axis == sphere->longitude || axis == sphere->latitude || axis == axes - 1);
    const bool shares = options.anisotropy == Anisotropy::none || is_on_sphere;
    if (shares && !shared) shared = free.metric_count++;
    free.metric.push_back({axis, axis, shares && shared ? *shared : free.metric_count++});
  }
  return free;
}

Estimate estimate(const Sample& sample, const GaussianProcessOptions& options, double least_ridge) {
  if (options.kernel) return KernelSearch(sample, options, *options.kernel, least_ridge).run();
  std::vector<Estimate> estimates;
  std::vector<KernelTrial> trials;
  std::size_t best = 0;
  // Of equal ones the roughest wins, since its solve is the easiest.
  for (const KernelFamily family :
       {KernelFamily::matern12, KernelFamily::matern32, KernelFamily::matern52, KernelFamily::gaussian}) {
    const Ascent& end = estimates.emplace_back(KernelSearch(sample, options, family, least_ridge).run()).ascent;
    trials.push_back({family, end.likelihood.value + sample.change_of_units, held_out_error(sample, end.covariance)});
    if (trials.back().held_out_error < (1 - 1e-6) * trials[best].held_out_error) best = trials.size() - 1;
  }
  estimates[best].kernels = trials;
  return estimates[best];
}

}  // namespace twill::detail::regression
