#include <algorithm>
#include <numeric>
#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/regression/detail/frame.hpp>
#include <twill/algorithms/regression/gaussian_process.hpp>
#include <twill/algorithms/regression/scores.hpp>
#include <twill/perf/cases/kernel_contenders.hpp>
#include <twill/perf/cases/public_tables.hpp>

namespace twill::perf {
namespace {

struct Posterior {
  GaussianProcessFit<double> fitted;
  Vector<double> means;
  Vector<double> deviations;
};

struct OneEverywhere {
  KOKKOS_INLINE_FUNCTION double operator()(Index /*row*/, Index /*column*/) const { return 1; }
};

/// The rows of the 20 largest deviations, which lie in the largest gap, and 80 more from the whole table.
std::vector<Index> rows_to_check(const HostMatrix<double>& deviations) {
  std::vector<Index> rows(deviations.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto count = static_cast<Index>(rows.size());
  std::sort(rows.begin(), rows.end(), [&](Index a, Index b) { return deviations(a, 0) > deviations(b, 0); });
  for (Index i = 0; i < 80 && count > 0; ++i) rows[20 + i] = rows[(i + 1) * (count - 1) / 80];
  rows.resize(std::min<Index>(count, 100));
  return rows;
}

/// The largest relative error of some deviations, against exact solves.
double worst_deviation(const Posterior& posterior, const Vector<const double>& points) {
  const KernelModel<double>& model = posterior.fitted.model;
  const Communicator& ranks = points.distribution().communicator();
  const HostMatrix<double> found = gather(posterior.deviations);
  const Vector<double> targets = detail::regression::rotated(
      model.frame, detail::regression::placed(model.features, model.frame, points, points.distribution()));
  const HostMatrix<double> places = gather(targets);
  const KernelMatrix<double> matrix(ranks, model.points.local(), model.kernel, model.ridge);
  const KernelSolver<double> solver(matrix, {1e-4});
  const Vector<double> point(Distribution(ranks, 1), targets.columns());
  const Vector<double> k(matrix.range());
  const Vector<double> solved(matrix.domain());
  double worst = 0;
  for (const Index row : detail::all_gather_values(ranks, rows_to_check(found))) {
    const HostMatrix<double> place("twill::perf::place", 1, targets.columns());
    for (Index axis = 0; axis < detail::column_count(places); ++axis) place(0, axis) = places(row, axis);
    scatter(place, point);
    const KernelMatrix<double> column(ranks, model.points.local(), point.local(), model.kernel, {KernelMethod::fused});
    const Vector<double> one(column.domain());
    one.fill(OneEverywhere{});
    column.apply(1, one, 0, k);
    if (!solver.solve(k, solved).converged()) return 1;
    const double exact = model.amplitudes[0] * std::sqrt(1 + model.ridge - dot(k, solved));
    if (ranks.rank() == 0) worst = std::max(worst, std::abs(found(row, 0) / exact - 1));
  }
  return detail::broadcast_value(ranks, worst, 0);
}

Problem process_on_modis(const Communicator& ranks, const std::string& folder) {
  const Split rows = read_split(ranks, folder, modis_table);
  const GaussianProcessOptions options{KernelFamily::matern12, {}, {}, Anisotropy::full, Trend::linear};
  const auto posterior = std::make_shared<std::optional<Posterior>>();
  const auto run = [=] {
    posterior->reset();
    return time_together(ranks, [&] {
      const auto fitted = fit_gaussian_process(rows.training.points, rows.training.values, options);
      *posterior = {fitted, predict(fitted.model, rows.test.points),
                    predict_deviations(fitted.model, rows.test.points)};
    });
  };
  const auto details = std::make_shared<std::vector<Detail>>();
  const auto error = [=] {
    const Posterior& found = posterior->value();
    const Scores scores = scores_of(found.means, rows.test.values, found.deviations);
    *details = {{"rmse", scores.rmse},
                {"crps", scores.crps.value_or(0)},
                {"coverage", scores.coverage.value_or(0)},
                {"estimation_seconds", found.fitted.report.estimation_seconds}};
    return found.fitted.report.solve.converged() && scores.rmse <= 1.4 ? worst_deviation(found, rows.test.points) : 1;
  };
  Problem problem = kernel_system(KernelInput<double>(rows.training.points, Matern12{}), 0);
  problem.tolerance = 0.05;
  problem.contenders.push_back(checked_after_run("twill", "matern12, full metric, linear trend", run, error));
  problem.contenders.back().details = [=] { return *details; };
  return problem;
}

}  // namespace

/// From the table to the means and deviations, with every parameter estimated. A row's error is that of the deviations.
std::vector<Case> process_cases(const StudyOptions& options) {
  if (options.data.empty() || options.single_precision) return {};
  return {{"process-modis",
           [folder = options.data](const Communicator& ranks) { return process_on_modis(ranks, folder); }}};
}

}  // namespace twill::perf
