#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/regression/regression.hpp>
#include <twill/perf/cases/kernel_contenders.hpp>
#include <twill/perf/cases/public_tables.hpp>

namespace twill::perf {
namespace {

/// A fit with given parameters, and its exact test error.
struct Regression {
  const char* name;
  PublicTable table;
  bool standardize;
  BuiltInKernel kernel;
  double ridge;
  double test_error;
  double allowed_gap;
};

Problem regression_on(const Communicator& ranks, const std::string& folder, const Regression& set) {
  const Split rows = read_split(ranks, folder, set.table);
  const Vector<double>& points = rows.training.points;

  FitOptions options{set.standardize};
  options.solve.tolerance = 1e-6;
  const auto fitted = std::make_shared<std::optional<KernelFit<double>>>();
  const auto report = std::make_shared<KernelReport>();
  const auto run = [=] {
    fitted->reset();
    const double seconds =
        time_together(ranks, [&] { *fitted = fit(points, rows.training.values, set.kernel, set.ridge, options); });
    *report = (*fitted)->report;
    return seconds;
  };
  const auto test_error = [=] {
    const Vector<double> errors = predict((*fitted)->model, rows.test.points);
    axpby(-1, rows.test.values, 1, errors);
    return norm(errors) / std::sqrt(static_cast<double>(errors.rows()));
  };

  Problem problem = kernel_system(KernelInput<double>(points, set.kernel), 0);
  problem.tolerance = set.allowed_gap;
  problem.contenders.push_back(reporting_solve(
      "twill", ranks, report, run, [=] { return report->converged() ? std::abs(test_error() - set.test_error) : 1; }));
  return problem;
}

}  // namespace

/// Whole fits to public data, in double. A row's error is its gap to the reference's test error.
std::vector<Case> kernel_table_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  if (options.data.empty() || options.single_precision) return cases;
  for (const Regression& set :
       {Regression{"kernel-protein", protein_table, true, Matern32{1}, 0.1, 3.475994, 2e-6},
        Regression{"hierarchical-modis", modis_table, false, Matern12{0.3}, 0.001, 1.522983, 1e-3}}) {
    cases.push_back({set.name, [set, folder = options.data](const Communicator& ranks) {
                       return regression_on(ranks, folder, set);
                     }});
  }
  return cases;
}

}  // namespace twill::perf
