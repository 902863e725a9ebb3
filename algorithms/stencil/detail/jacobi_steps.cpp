#include <twill/algorithms/stencil/detail/jacobi_pass.hpp>
#include <twill/algorithms/stencil/detail/methods.hpp>
#include <twill/algorithms/stencil/detail/sizes.hpp>
#include <twill/algorithms/stencil/detail/state.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::stencil {
namespace {

/// Without rounding, Jacobi's residual falls with every sweep.
class StagnationWatch {
 public:
  bool has_stalled(Index sweeps, double residual) {
    if (residual < least_) {
      least_ = residual;
      sweeps_at_least_ = sweeps;
    }
    return sweeps - sweeps_at_least_ > larger(1000, sweeps / 8);
  }

 private:
  double least_ = HUGE_VAL;
  Index sweeps_at_least_ = 0;
};

template <class T>
class Jacobi {
 public:
  Jacobi(const Helmholtz<T>& problem, const HelmholtzOptions& options)
      : problem_(problem),
        state_(HelmholtzState<T>::of(problem)),
        options_(options),
        depth_(options.sweeps_per_pass > 0 ? options.sweeps_per_pass : default_sweeps()),
        watches_every_pass_(
            !Machine::is_asynchronous || options.tolerance ||
            all_reduce_value(problem.domain().communicator(), options.progress ? 1 : 0, Reduction::max) > 0),
        spare_(problem.domain()),
        u_halo_(state_.blocks, state_.grid, depth_, true, thread_level_for(options.threading)),
        f_halo_(state_.blocks, state_.grid, depth_, true) {}

  ColumnReport solve(const HelmholtzData<T>& data) {
    if (watches_every_pass_) data.require_finite();
    ColumnReport report;
    abort_on_error(problem_.domain().communicator(), [&] { report = sweep_until_done(data); });
    if (!watches_every_pass_) data.require_finite();
    return report;
  }

 private:
  ColumnReport sweep_until_done(const HelmholtzData<T>& data) {
    const Vector<T>& u = data.u;
    const FivePoints& stencil = state_.stencil;
    const Patch own = own_patch(state_.blocks);
    JacobiPass<T> pass{{},
                       f_halo_.begin(data.f.local().data()),
                       nullptr,
                       {-own.first_row, stencil.rectangle.nx, -own.first_column, stencil.rectangle.ny},
                       0,
                       static_cast<T>(stencil.x_weight / stencil.centre),
                       static_cast<T>(stencil.y_weight / stencil.centre),
                       static_cast<T>(-1 / stencil.centre),
                       static_cast<T>(options_.omega),
                       data.largest.on_device(),
                       false};
    f_halo_.finish();

    const Index limit = options_.max_iterations.value_or(options_.tolerance ? largest_size : 1000);
    LocalMatrix<T> current = u.local();
    LocalMatrix<T> next = spare_.local();
    ColumnReport report{StopReason::max_iterations};
    StagnationWatch watch;
    while (report.reason == StopReason::max_iterations && report.iterations < limit) {
      pass.from = u_halo_.begin(current.data());
      pass.to = next.data();
      pass.sweeps = static_cast<int>(smaller(depth_, limit - report.iterations));
      report.iterations += pass.sweeps;
      pass.is_watched = watches_every_pass_ || report.iterations == limit;
      double squares = sweep_during_exchange(pass);
      std::swap(current, next);
      if (!pass.is_watched) continue;

      const std::vector<double> largest = data.largest.values();
      // No pass has written anything then.
      if (!std::isfinite(largest[0]) || !std::isfinite(largest[1])) return report;
      sum_over_ranks(problem_.domain().communicator(), &squares, 1, Place::host);
      report.residual = std::sqrt(squares) / pass.residual_scale(largest[0], largest[1]) /
                        static_cast<double>(problem_.domain().size());
      if (options_.progress) options_.progress({report.iterations, report.residual});
      if (!std::isfinite(report.residual)) report.reason = StopReason::not_finite;
      if (options_.tolerance && watch.has_stalled(report.iterations, report.residual)) {
        report.reason = StopReason::stagnation;
      }
      if (report.residual <= options_.tolerance.value_or(-1)) report.reason = StopReason::converged;
    }
    if (current.data() != u.local().data()) copy_block(whole(u.local()), whole<const T>(current));
    return report;
  }

  /// The part of the block that is out of every neighbour's reach.
  static Patch core_of(const JacobiPass<T>& pass) {
    const PlaneLayout& block = pass.from.layout;
    const Patch& all = pass.rectangle;
    const Index top = all.first_row < 0 ? smaller(pass.sweeps, block.rows) : 0;
    const Index bottom = all.first_row + all.rows > block.rows ? pass.sweeps : 0;
    const Index left = all.first_column < 0 ? smaller(pass.sweeps, block.columns) : 0;
    const Index right = all.first_column + all.columns > block.columns ? pass.sweeps : 0;
    return {top, larger(block.rows - top - bottom, 0), left, larger(block.columns - left - right, 0)};
  }

  /// Finishes the exchange that has begun.
  double sweep_during_exchange(const JacobiPass<T>& pass) {
    const Index rows = pass.from.layout.rows;
    const Index columns = pass.from.layout.columns;
    if (options_.threading == Threading::masteronly) {
      u_halo_.finish();
      return sweep_patch(pass, {0, rows, 0, columns});
    }
    const Patch core = core_of(pass);
    const Index end_row = core.first_row + core.rows;
    const Index end_column = core.first_column + core.columns;
    // A long message moves only when MPI is called, unless another thread does that. Each piece costs a margin.
    const Index least_rows = 8 * pass.sweeps * machine().workers;
    const Index pieces =
        options_.threading == Threading::funneled ? std::clamp<Index>(core.rows / least_rows, 1, 4) : 1;
    double squares = 0;
    for (Index first = core.first_row, height = divide_up(core.rows, pieces); first < end_row; first += height) {
      u_halo_.poll();
      squares += sweep_patch(pass, {first, smaller(height, end_row - first), core.first_column, core.columns});
    }
    u_halo_.finish();
    for (const Patch& rim : {Patch{0, core.first_row, 0, columns}, Patch{end_row, rows - end_row, 0, columns},
                             Patch{core.first_row, core.rows, 0, core.first_column},
                             Patch{core.first_row, core.rows, end_column, columns - end_column}}) {
      squares += sweep_patch(pass, rim);
    }
    return squares;
  }

  Helmholtz<T> problem_;
  const HelmholtzState<T>& state_;
  HelmholtzOptions options_;
  Index depth_;
  /// Otherwise the host queues all the passes, and only then looks at the residual and at the check of the input.
  bool watches_every_pass_;
  Vector<T> spare_;
  BlockHalo<T> u_halo_;
  BlockHalo<T> f_halo_;
};

}  // namespace

template <class T>
HelmholtzSteps<T> jacobi_steps(const Helmholtz<T>& problem, const HelmholtzOptions& options) {
  return [jacobi = std::make_shared<Jacobi<T>>(problem, options)](const HelmholtzData<T>& data) {
    return jacobi->solve(data);
  };
}

#define TWILL_INSTANTIATE(T) template HelmholtzSteps<T> jacobi_steps<T>(const Helmholtz<T>&, const HelmholtzOptions&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::stencil
