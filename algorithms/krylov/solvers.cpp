#include <twill/algorithms/data/detail/largest_parts.hpp>
#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/krylov/detail/cycle.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>

namespace twill {
namespace detail::krylov {
namespace {

template <class T>
struct KrylovMethod {
  const char* call;
  void (*run_cycle)(Cycle<T>&);
  int work_vectors;
  /// Each step lowers the error in the norm of A, as in CG. Its residual can then grow only by the root of A's
  /// condition.
  bool lowers_energy;
  int bases = 0;
};

template <class T>
void agree_on_system(const char* call, const Operator<T>& a, const Operator<T>* preconditioner,
                     const Vector<const T>& b, const Vector<T>& x, const SolveOptions& options) {
  agree_to_compute(
      x.distribution().communicator(), call,
      {{"the row count", x.rows()},
       {"the column count", x.columns()},
       {"the tolerance (-1 for none)", options.tolerance.value_or(-1)},
       {"max_iterations", options.max_iterations},
       {"restart", options.restart},
       {"whether there is a preconditioner", preconditioner != nullptr}},
      [&] {
        const char* domain = "the operator's domain";
        check_distribution(call, "the operator's range", a.range(), "its domain", a.domain());
        check_distribution(call, "b", b.distribution(), "the operator's range", a.range());
        check_distribution(call, "x", x.distribution(), domain, a.domain());
        if (preconditioner != nullptr) {
          check_distribution(call, "the preconditioner's domain", preconditioner->domain(), domain, a.domain());
          check_distribution(call, "the preconditioner's range", preconditioner->range(), domain, a.domain());
        }
        check_columns(call, "x", x.columns(), "b", b.columns());
        check_apart(call, "b", b, "x", x);
        check_stopping(call, options.tolerance, options.max_iterations);
        if (options.restart < 1) throw Error(text(call, ": restart must be 1 or more, and is ", options.restart));
      });
}

template <class T>
std::vector<double> column_norms(const Vector<T>& v) {
  std::vector<double> norms;
  for (const Coefficient& square : column_dots<T>(v, v)) norms.push_back(std::sqrt(square.real()));
  return norms;
}

template <class T>
std::vector<double> true_residuals(Cycle<T>& cycle, const Vector<const T>& b) {
  cycle.a.apply(1, cycle.x, 0, cycle.r);
  for (Index j = 0; j < b.columns(); ++j) {
    const auto factor = static_cast<Real<T>>(cycle.monitor.column(j).scale);
    combine(j, -factor, cycle.r, factor, b);
  }
  return column_norms(cycle.r);
}

/// Puts the fallback in the place of each column that has ended worse.
template <class T>
void undo_harm(const KrylovMethod<T>& method, Cycle<T>& cycle, const Vector<const T>& b,
               const std::vector<double>& residuals) {
  const SolveReport report = cycle.monitor.report();
  std::vector<Index> restored;
  for (Index j = 0; j < b.columns(); ++j) {
    const StopReason reason = report.columns[j].reason;
    const bool has_gained =
        reason == StopReason::converged || (reason == StopReason::max_iterations && method.lowers_energy);
    const double safe = cycle.fallback->residual(j);
    if (has_gained || residuals[j] <= safe || !std::isfinite(safe)) continue;
    cycle.fallback->restore(j, cycle.x);
    restored.push_back(j);
  }
  if (restored.empty()) return;
  const std::vector<double> now = true_residuals(cycle, b);
  for (const Index j : restored) cycle.monitor.column(j).verified = now[j];
}

template <class T>
SolveReport solve_in_cycles(const KrylovMethod<T>& method, const Operator<T>& a, const Operator<T>* preconditioner,
                            const Vector<const T>& b, const Vector<T>& x, const SolveOptions& options) {
  const Region region("twill::krylov::solve");
  agree_on_system(method.call, a, preconditioner, b, x, options);
  const Vector<T> r(x.distribution(), x.columns());
  std::vector<Vector<T>> work;
  work.reserve(method.work_vectors);
  for (int i = 0; i < method.work_vectors; ++i) work.emplace_back(x.distribution(), x.columns());
  const Index steps = std::min({options.restart, larger(1, options.max_iterations), larger(1, x.rows())});
  std::vector<Vector<T>> bases;
  bases.reserve(method.bases);
  for (int i = 0; i < method.bases; ++i) bases.emplace_back(x.distribution(), steps * x.columns());

  SolveReport report;
  abort_on_error(x.distribution().communicator(), [&] {
    const std::vector<double> largest = largest_parts<T>({b, x});
    std::vector<double> scales;
    bool has_guess = false;
    for (Index j = 0; j < b.columns(); ++j) {
      scales.push_back(scale_towards_one<T>(largest[j]));
      combine(j, 0, r, static_cast<Real<T>>(scales[j]), b);
      if (largest[j] == 0) scale(x.column_window(j).local(), 0);
      has_guess = has_guess || largest[b.columns() + j] > 0;
    }
    const std::vector<double> b_norms = column_norms(r);
    const double epsilon = std::numeric_limits<Real<T>>::epsilon();
    const double most_growth = 1 / (method.lowers_energy ? std::sqrt(epsilon) : epsilon);
    Cycle<T> cycle{a, preconditioner, x, r, work, bases, {options, epsilon, most_growth, b_norms, scales}};
    std::vector<double> residuals = has_guess ? true_residuals(cycle, b) : b_norms;
    cycle.fallback.emplace(x, !has_guess, residuals);
    for (; cycle.monitor.begin_cycle(residuals); residuals = true_residuals(cycle, b)) method.run_cycle(cycle);
    undo_harm(method, cycle, b, residuals);
    report = cycle.monitor.report();
  });
  return report;
}

}  // namespace
}  // namespace detail::krylov

const char* name(StopReason reason) {
  switch (reason) {
    case StopReason::max_iterations:
      return "max-iterations";
    case StopReason::breakdown:
      return "breakdown";
    case StopReason::stagnation:
      return "stagnation";
    case StopReason::not_finite:
      return "not-finite";
    case StopReason::divergence:
      return "divergence";
    case StopReason::converged:
      break;
  }
  return "converged";
}

template <class T>
SolveReport cg(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Vector<const T>>& b,
               const Vector<T>& x, const SolveOptions& options) {
  return detail::krylov::solve_in_cycles<T>({"cg", detail::krylov::cg_cycle<T>, 2, true}, a, nullptr, b, x, options);
}

template <class T>
SolveReport cg(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Operator<T>>& preconditioner,
               const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x, const SolveOptions& options) {
  return detail::krylov::solve_in_cycles<T>({"cg", detail::krylov::cg_cycle<T>, 4, true}, a, &preconditioner, b, x,
                                            options);
}

template <class T>
SolveReport bicgstab(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Vector<const T>>& b,
                     const Vector<T>& x, const SolveOptions& options) {
  return detail::krylov::solve_in_cycles<T>({"bicgstab", detail::krylov::bicgstab_cycle<T>, 4, false}, a, nullptr, b, x,
                                            options);
}

template <class T>
SolveReport bicgstab(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Operator<T>>& preconditioner,
                     const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x, const SolveOptions& options) {
  return detail::krylov::solve_in_cycles<T>({"bicgstab", detail::krylov::bicgstab_cycle<T>, 6, false}, a,
                                            &preconditioner, b, x, options);
}

template <class T>
SolveReport gmres(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Vector<const T>>& b,
                  const Vector<T>& x, const SolveOptions& options) {
  return detail::krylov::solve_in_cycles<T>({"gmres", detail::krylov::gmres_cycle<T>, 0, false, 1}, a, nullptr, b, x,
                                            options);
}

template <class T>
SolveReport gmres(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Operator<T>>& preconditioner,
                  const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x, const SolveOptions& options) {
  return detail::krylov::solve_in_cycles<T>({"gmres", detail::krylov::gmres_cycle<T>, 1, false, 1}, a, &preconditioner,
                                            b, x, options);
}

template <class T>
SolveReport fgmres(const detail::NotDeduced<Operator<T>>& a, const detail::NotDeduced<Operator<T>>& preconditioner,
                   const detail::NotDeduced<Vector<const T>>& b, const Vector<T>& x, const SolveOptions& options) {
  return detail::krylov::solve_in_cycles<T>({"fgmres", detail::krylov::gmres_cycle<T>, 0, false, 2}, a, &preconditioner,
                                            b, x, options);
}

#define TWILL_INSTANTIATE_PRECONDITIONED(T, method)                                                                \
  template SolveReport method<T>(const Operator<T>&, const Operator<T>&, const Vector<const T>&, const Vector<T>&, \
                                 const SolveOptions&)
#define TWILL_INSTANTIATE_METHOD(T, method)                                                                          \
  template SolveReport method<T>(const Operator<T>&, const Vector<const T>&, const Vector<T>&, const SolveOptions&); \
  TWILL_INSTANTIATE_PRECONDITIONED(T, method)
#define TWILL_INSTANTIATE(T)             \
  TWILL_INSTANTIATE_METHOD(T, cg);       \
  TWILL_INSTANTIATE_METHOD(T, bicgstab); \
  TWILL_INSTANTIATE_METHOD(T, gmres);    \
  TWILL_INSTANTIATE_PRECONDITIONED(T, fgmres);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE
#undef TWILL_INSTANTIATE_METHOD
#undef TWILL_INSTANTIATE_PRECONDITIONED

}  // namespace twill
