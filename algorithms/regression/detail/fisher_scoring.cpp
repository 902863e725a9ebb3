// Fisher scoring is Newton's method with the information F for the curvature: a step s maximizes gᵀs − sᵀF·s/2. Here it
// does so within a box, which bounds the ridge and shrinks after a step that fails. F is the curvature only if the
// model is true, and otherwise the steps converge linearly. So BFGS updates bend F to the gradients of the last few
// steps.
#include <algorithm>
#include <deque>
#include <numeric>
#include <twill/algorithms/regression/detail/fisher_scoring.hpp>

namespace twill::detail::regression {
namespace {

using Parameters = std::vector<double>;

/// In the logarithm of a squared length scale.
constexpr double widest_box = 2;
constexpr double most_ridge = 1e6;
/// It keeps a length scale from running on once it no longer matters.
constexpr double least_curvature = 0.01;
constexpr std::size_t remembered_steps = 4;

double inner(const Parameters& a, const Parameters& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Parameters applied(const SmallMatrix& a, const Parameters& x) {
  return (a * SmallMatrix{a.columns, 1, x}).entries;
}

struct Secant {
  Parameters step;
  /// By how much the gradient fell.
  Parameters fall;
};

/// The size of a large step in each parameter. It is 1, except that a shear by an axis along which the scaled points
/// hardly spread must be larger to have an effect.
Parameters units_at(const Covariance& covariance, const FreeParameters& free, const Parameters& deviations) {
  Parameters spreads(deviations.size());
  for (Index j = 0; j < covariance.transform.columns; ++j) {
    for (Index i = 0; i < covariance.transform.rows; ++i)
      spreads[j] = std::hypot(spreads[j], deviations[i] * covariance.transform(i, j));
  }
  Parameters units(free.count(), 1);
  for (const MetricEntry& entry : free.metric)
    units[entry.parameter] = std::max(1.0, spreads[entry.other_axis] / spreads[entry.axis] / widest_box);
  return units;
}

SmallMatrix curvature_of(SmallMatrix information, const FreeParameters& free, const Parameters& units,
                         const std::deque<Secant>& secants) {
  for (int p = 0; p < free.count(); ++p)
    information(p, p) =
        std::max(0.0, information(p, p)) + (p < free.metric_count ? least_curvature / (units[p] * units[p]) : 1e-20);
  for (const auto& [step, fall] : secants) {
    const Parameters expected = applied(information, step);
    const double expected_bend = inner(step, expected);
    const double bend = inner(step, fall);
    if (!(bend > 0.02 * expected_bend && expected_bend > 0)) continue;
    for (int q = 0; q < free.count(); ++q) {
      for (int p = 0; p < free.count(); ++p)
        information(p, q) += fall[p] * fall[q] / bend - expected[p] * expected[q] / expected_bend;
    }
  }
  return information;
}

struct Proposal {
  Parameters step;
  double gain;
};

/// By coordinate ascent, which needs no more than a semidefinite curvature.
Proposal best_step(const SmallMatrix& curvature, const Ascent& at, const FreeParameters& free, const Parameters& units,
                   double box, double least_ridge) {
  constexpr int most_sweeps = 5000;
  const Parameters& gradient = at.likelihood.gradient;
  Parameters lower(free.count());
  Parameters upper(free.count());
  for (int p = 0; p < free.count(); ++p) {
    upper[p] = box * units[p];
    lower[p] = -upper[p];
  }
  if (free.has_ridge) {
    const double ridge = at.covariance.ridge;
    // A tiny ridge has no effect, and could not grow back by factors.
    const double stride = std::expm1(box) * (box == widest_box ? std::max(1.0, 1e-3 / ridge) : 1);
    lower.back() = std::clamp(least_ridge / ridge - 1, std::expm1(-1.5 * box), 0.0);
    upper.back() = std::clamp(most_ridge / ridge - 1, 0.0, stride);
  }
  Parameters step(free.count());
  Parameters rest = gradient;
  double gain = 0;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const double before = gain;
    for (int p = 0; p < free.count(); ++p) {
      if (!(curvature(p, p) > 0)) continue;
      const double change = std::clamp(step[p] + rest[p] / curvature(p, p), lower[p], upper[p]) - step[p];
      gain += change * (rest[p] - curvature(p, p) * change / 2);
      step[p] += change;
      for (int q = 0; q < free.count(); ++q) rest[q] -= curvature(q, p) * change;
    }
    if (!(gain - before > 1e-10 * gain)) break;
  }
  return {step, gain};
}

/// With the ridge's part as a change of its logarithm, by which the gradient is taken at either end.
Parameters in_logarithms(Parameters step, const FreeParameters& free) {
  if (free.has_ridge) step.back() = std::log1p(step.back());
  return step;
}

double largest_of(const Parameters& step, const Parameters& units) {
  double largest = 0;
  for (std::size_t p = 0; p < step.size(); ++p) largest = std::max(largest, std::abs(step[p]) / units[p]);
  return largest;
}

}  // namespace

Covariance stepped(const Covariance& from, const FreeParameters& free, const std::vector<double>& step) {
  Covariance to = from;
  if (free.has_ridge) to.ridge *= 1 + step.back();
  SmallMatrix change = diagonal_matrix(Parameters(from.transform.rows, 1));
  for (const auto& [axis, other_axis, parameter] : free.metric)
    change(axis, other_axis) = axis == other_axis ? std::exp(step[parameter] / 2) : step[parameter];
  to.transform = from.transform * change;
  return to;
}

Ascent fisher_scoring(const std::function<Likelihood(const Covariance&)>& likelihood_at, Ascent start,
                      const FreeParameters& free, const ScoringLimits& limits,
                      const std::function<void(const Ascent&)>& tell) {
  Ascent at = std::move(start);
  const auto stop = [&](EstimationStop reason) {
    at.reason = reason;
    return at;
  };
  at.likelihood = likelihood_at(at.covariance);
  if (!std::isfinite(at.likelihood.value)) return stop(EstimationStop::no_ascent);
  std::deque<Secant> secants;
  for (double box = widest_box;;) {
    const Parameters units = units_at(at.covariance, free, limits.deviations);
    const SmallMatrix curvature = curvature_of(at.likelihood.information, free, units, secants);
    const Proposal widest = best_step(curvature, at, free, units, widest_box, limits.least_ridge);
    if (widest.gain <= limits.tolerance) return stop(EstimationStop::converged);
    if (at.iterations >= limits.max_iterations) return stop(EstimationStop::max_iterations);
    const Proposal proposal =
        box == widest_box ? widest : best_step(curvature, at, free, units, box, limits.least_ridge);
    if (!(proposal.gain > limits.tolerance / 4) || box < 1e-8) return stop(EstimationStop::no_ascent);

    const Covariance there = stepped(at.covariance, free, proposal.step);
    const Likelihood found = likelihood_at(there);
    ++at.iterations;
    Secant secant{in_logarithms(proposal.step, free), at.likelihood.gradient};
    const double length = largest_of(secant.step, units);
    if (length > 0.7 || !std::isfinite(found.value)) {
      // Gradients so far apart say little about the curvature at either place.
      secants.clear();
    } else {
      for (int p = 0; p < free.count(); ++p) secant.fall[p] -= found.gradient[p];
      secants.push_back(secant);
      if (secants.size() > remembered_steps) secants.pop_front();
    }
    const double gain = found.value - at.likelihood.value;
    if (gain > 0) {
      at.covariance = there;
      at.likelihood = found;
    }
    box = gain > 0.1 * proposal.gain ? std::min(widest_box, 2 * box) : std::min(box, length) / 3;
    tell(at);
  }
}

}  // namespace twill::detail::regression
