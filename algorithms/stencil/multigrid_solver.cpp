#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/detail/largest_parts.hpp>
#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/algorithms/stencil/detail/multigrid/correction.hpp>
#include <twill/algorithms/stencil/detail/multigrid/residuals.hpp>
#include <twill/algorithms/stencil/detail/point_checks.hpp>
#include <twill/algorithms/stencil/multigrid_solver.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill {
namespace detail::stencil {

template <class T>
struct MultigridState {
  Elliptic<T> problem;
  MultigridOptions options;
  std::shared_ptr<Correction<T>> correction;
  Residuals<T> residuals{problem};
  /// Each solve writes it first.
  Vector<T> r = Vector<T>::wrap(problem.domain(),
                                allocate<LocalMatrix<T>>("twill::stencil::residual", problem.domain().local_size(), 1));
  std::optional<Vector<T>> gain = std::nullopt;
};

namespace {

constexpr const char* multigrid_call = "MultigridSolver";

/// Returns the options with nothing left open.
template <class T>
MultigridOptions agree_on_multigrid(const Elliptic<T>& problem, MultigridOptions options) {
  const char* call = multigrid_call;
  const double alpha = problem.alpha();
  if (options.acceleration == Acceleration::automatic)
    options.acceleration = alpha < 0 ? Acceleration::gmres : Acceleration::cg;
  options.tolerance = options.tolerance.value_or(std::sqrt(std::numeric_limits<T>::epsilon()));
  agree_to_compute(
      problem.domain().communicator(), call,
      {{"the tolerance", *options.tolerance},
       {"max_iterations", options.max_iterations},
       {"the acceleration", options.acceleration},
       {"restart", options.restart}},
      [&] {
        check_stopping(call, options.tolerance, options.max_iterations);
        if (options.restart < 1) throw Error(text(call, ": restart must be 1 or more, and is ", options.restart));
        if (alpha >= 0 || options.acceleration == Acceleration::gmres) return;
        throw Error(text(call, ": alpha = ", alpha, " is negative, which needs the acceleration gmres, not ",
                         name(options.acceleration)));
      });
  return options;
}

template <class T>
Operator<T> cycle_as_operator(const Distribution& points, const std::shared_ptr<Correction<T>>& correction) {
  return {points, points, [correction](T alpha, const Vector<const T>& x, T beta, const Vector<T>& y) {
            const LargestParts largest(std::vector<Vector<const T>>{x});
            for (Index j = 0; j < x.columns(); ++j) {
              correction->precondition(alpha, x.column_window(j).local().data(), largest.on_device() + j, beta,
                                       y.column_window(j).local().data());
            }
          }};
}

/// One solve. Its norms are those of the residual times a scale, whose squares cannot overflow or underflow.
template <class T>
class MultigridRun {
 public:
  /// `sizes` are the largest entries of f and u.
  MultigridRun(MultigridState<T>& state, const T* f, const Vector<T>& u, const std::vector<double>& sizes)
      : state_(state), u_(u), is_zero_(sizes[1] == 0), residual_{f, 0, 1, state.r.local().data()} {
    const double largest_product = std::min(sizes[1] * EllipticState<T>::of(state.problem).largest_diagonal(), 1e300);
    residual_.scale = scale_towards_one<T>(std::max(sizes[0], largest_product));
  }

  MultigridReport run() {
    const bool is_singular = state_.problem.is_singular();
    if (is_singular) report_.removed_mean = residual_.shift = state_.residuals.mean(residual_.f);
    reference_ = norm_for_zero_guess();
    if (is_singular) {
      const double removed = std::abs(residual_.shift) * residual_.scale * std::sqrt(static_cast<double>(u_.rows()));
      // What is left of a constant f is rounding, most of which is a constant again.
      if (reference_ <= 64 * std::numeric_limits<double>::epsilon() * removed) reference_ = 0;
      report_.was_projected = removed > std::max(tolerance(), 64 * epsilon) * reference_;
    }
    if (reference_ == 0) {
      state_.residuals.change_unknowns({u(), 0, 0, u()});
    } else {
      iterate(is_zero_ ? reference_ : true_norm());
    }
    report_.columns = {{report_.reason, report_.iterations, report_.residual}};
    return report_;
  }

 private:
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  T* u() const { return u_.local().data(); }
  double tolerance() const { return *state_.options.tolerance; }

  double norm_for_zero_guess() const {
    if (is_zero_ || MeshState::of(state_.problem.mesh()).floats()) return state_.residuals.norm(residual_, nullptr);
    state_.residuals.change_unknowns({u(), 0, 0, residual_.r});
    return state_.residuals.norm({residual_.f, residual_.shift, residual_.scale, nullptr}, residual_.r);
  }

  /// Leaves that residual in r.
  double true_norm() const {
    if (state_.problem.is_singular()) state_.residuals.change_unknowns({u(), 1, -state_.residuals.mean(u()), u()});
    return state_.residuals.norm(residual_, u());
  }

  /// Only a true residual can declare convergence. If the iteration's own has run ahead of it, that starts again.
  void iterate(double norm) {
    for (double earlier = HUGE_VAL;; earlier = std::exchange(norm, true_norm())) {
      report_.residual = norm / reference_;
      if (!std::isfinite(report_.residual)) return stop(StopReason::not_finite);
      if (report_.residual <= tolerance()) return stop(StopReason::converged);
      if (report_.iterations >= state_.options.max_iterations) return stop(StopReason::max_iterations);
      if (norm > earlier / 2) return stop(report_.converged() ? StopReason::stagnation : report_.reason);
      const double goal = std::clamp(tolerance() * reference_, epsilon * norm, norm / (earlier == HUGE_VAL ? 1 : 4));
      report_.reason =
          state_.options.acceleration == Acceleration::gmres ? run_gmres(norm, goal) : run_cycles(norm, goal);
    }
  }

  void stop(StopReason reason) { report_.reason = reason; }

  void announce(Index iteration, double norm) const {
    if (state_.options.progress) state_.options.progress({iteration, norm / reference_});
  }

  StopReason run_cycles(double norm, double goal) {
    state_.correction->start(u(), residual_.r, residual_.scale, norm);
    for (double least = norm; norm > goal && report_.iterations < state_.options.max_iterations;) {
      const std::optional<double> next = state_.correction->step();
      if (!next) return StopReason::breakdown;
      announce(++report_.iterations, norm = *next);
      least = std::min(least, norm);
      if (norm > least / std::sqrt(epsilon)) return StopReason::divergence;
    }
    return StopReason::converged;
  }

  StopReason run_gmres(double norm, double goal) {
    const Vector<T>& gain = *state_.gain;
    detail::scale(gain.local(), 0);
    SolveOptions limits{goal / norm, state_.options.max_iterations - report_.iterations, {}, state_.options.restart};
    limits.progress = [&](const SolveProgress& now) {
      announce(report_.iterations + now.iteration, now.residual * norm);
    };
    const SolveReport inner =
        fgmres(state_.problem, cycle_as_operator(state_.problem.domain(), state_.correction), state_.r, gain, limits);
    report_.iterations += inner.iterations;
    axpby(static_cast<T>(1 / residual_.scale), gain, 1, u_);
    return inner.reason;
  }

  MultigridState<T>& state_;
  Vector<T> u_;
  bool is_zero_;
  ScaledResidual<T> residual_;
  double reference_ = 0;
  MultigridReport report_;
};

}  // namespace
}  // namespace detail::stencil

const char* name(Acceleration acceleration) {
  return std::array{"automatic", "none", "cg", "gmres"}.at(static_cast<std::size_t>(acceleration));
}

template <class T>
MultigridSolver<T>::MultigridSolver(const Elliptic<T>& problem, const MultigridOptions& options) {
  const detail::Region region("twill::stencil::set_up");
  const MultigridOptions chosen = detail::stencil::agree_on_multigrid(problem, options);
  const bool uses_gmres = chosen.acceleration == Acceleration::gmres;
  const Index steps = std::min({chosen.restart, chosen.max_iterations, problem.domain().size()});
  using State = detail::stencil::MultigridState<T>;
  state_ = std::make_shared<State>(
      State{problem, chosen,
            detail::stencil::multigrid_correction(problem, chosen.acceleration != Acceleration::none,
                                                  uses_gmres ? 2 * steps + 3 : 1)});
  if (uses_gmres) state_->gain.emplace(problem.domain());
}

template <class T>
MultigridReport MultigridSolver<T>::solve(const Vector<const T>& f, const Vector<T>& u) const {
  const detail::Region region("twill::stencil::solve");
  const char* call = detail::stencil::multigrid_call;
  const Elliptic<T>& problem = state_->problem;
  detail::stencil::agree_on_sides(call, problem.domain(), f, u);
  const std::vector<double> sizes = detail::largest_parts<T>({f, u});
  for (const int i : {0, 1}) {
    if (std::isfinite(sizes[i])) continue;
    detail::stencil::refuse_bad_points<T>(detail::text(call, ": ", i == 0 ? "f" : "u", " is NaN or infinite"),
                                          i == 0 ? f : Vector<const T>(u), problem.mesh().decomposition().shape(),
                                          detail::stencil::IsNotFinite());
  }
  MultigridReport report;
  abort_on_error(problem.domain().communicator(),
                 [&] { report = detail::stencil::MultigridRun<T>(*state_, f.local().data(), u, sizes).run(); });
  return report;
}

template <class T>
Operator<T> MultigridSolver<T>::preconditioner() const {
  return detail::stencil::cycle_as_operator(state_->problem.domain(), state_->correction);
}

#define TWILL_INSTANTIATE(T) template class MultigridSolver<T>;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
