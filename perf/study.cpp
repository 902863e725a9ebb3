#include <ctime>
#include <twill/comm/checks.hpp>
#include <twill/core/detail/free_memory.hpp>
#include <twill/core/detail/platform.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <twill/core/launch.hpp>
#include <twill/perf/csv.hpp>
#include <twill/perf/report.hpp>
#include <twill/perf/study.hpp>

namespace twill::perf {
namespace {

Conditions conditions_of(const Communicator& communicator, const StudyOptions& options) {
  if (const std::size_t first = options.platform.find_first_not_of(" \t\r\n");
      first != std::string::npos && options.platform.find_first_of("=+-@") == first) {
    throw Error("--platform must not start with =, +, - or @, which a spreadsheet would take for a formula");
  }
  const std::time_t now = std::time(nullptr);
  const detail::Device& device = detail::this_device();
  std::string hardware = detail::on_gpu ? device.name : detail::processor_name();
  // A report must not take its figures for a GPU's, or for those of the processor's own threads.
  if (detail::on_gpu && !device.is_gpu) hardware += " (" + detail::device_kind() + ')';
  return {options.platform.empty() ? hardware : options.platform,
          detail::text(std::put_time(std::gmtime(&now), "%Y-%m-%dT%H:%M:%SZ")),
          options.single_precision ? "single" : "double",
          communicator.size(),
          detail::host_thread_count(),
          describe_setup(),
          {},
          options.label};
}

/// Collective. A case may be a user's, and the ranks must race the same contenders.
void check_problem(const Communicator& communicator, const std::string& name, const Problem& problem) {
  agree(communicator, name.c_str(),
        {{"the number of contenders", problem.contenders.size()},
         {"the tolerance", problem.tolerance},
         {"flops", problem.flops},
         {"memory_bytes", problem.memory_bytes}},
        [&] {
          if (!(problem.flops >= 0 && problem.memory_bytes >= 0 && problem.flops + problem.memory_bytes > 0 &&
                problem.passes > 0)) {
            throw Error(name + ": a problem needs flops or memory_bytes above 0, and at least one pass");
          }
          if (problem.contenders.empty()) throw Error(name + ": a problem needs a contender");
          for (const Contender& contender : problem.contenders) {
            if (!contender.run || !contender.check)
              throw Error(name + ": " + contender.application + " needs both run and check");
          }
        });
}

}  // namespace

std::vector<Case> select_cases(const std::vector<Case>& cases, const std::string& prefix) {
  std::vector<Case> chosen;
  std::string names;
  for (const Case& candidate : cases) {
    if (candidate.name.rfind(prefix, 0) == 0) chosen.push_back(candidate);
    names += (names.empty() ? "" : ", ") + candidate.name;
  }
  if (chosen.empty()) throw Error(detail::text("no case's name starts with '", prefix, "'; the cases are ", names));
  return chosen;
}

StudyResult run_study(const Communicator& communicator, const std::vector<Case>& cases, const StudyOptions& options,
                      const StudyListener& listener) {
  const auto tell = [](const std::function<void(const std::string&)>& to, const std::string& words) {
    if (to) to(words);
  };
  detail::agree_on_machine(communicator);
  const std::vector<Case> chosen = select_cases(cases, options.only);
  Conditions conditions = conditions_of(communicator, options);
  if (!options.csv.empty()) check_csv(communicator, options.csv, make_row(conditions, "", {}, {}, {}));

  tell(listener.progress, "measuring the ceilings");
  conditions.ceilings = measure_ceilings(communicator, options);
  tell(listener.print, conditions_text(conditions));

  StudyResult result;
  for (const Case& one : chosen) {
    // What one rank's peer has freed would be lost to the other ranks.
    detail::release_freed_memory();
    tell(listener.progress, one.name + ": making the input and tuning the peers");
    const Problem problem = one.prepare(communicator);
    check_problem(communicator, one.name, problem);
    tell(listener.progress, one.name + ": timing");
    conditions.ceilings.case_bandwidth = measure_case_bandwidth(communicator, options, conditions.ceilings, problem);
    const std::vector<Measurement> measurements = race(communicator, problem, options);
    tell(listener.print, results_text(conditions, one.name, problem, measurements));

    std::vector<Row> rows;
    for (std::size_t i = 0; i < measurements.size(); ++i) {
      if (measurements[i].right) {
        rows.push_back(make_row(conditions, one.name, problem, problem.contenders[i], measurements[i]));
      } else {
        result.wrong.push_back(one.name + ": " + problem.contenders[i].application);
      }
    }
    // Case by case, so that a job that runs out of time keeps what it measured.
    if (!options.csv.empty()) append_csv(communicator, options.csv, rows);
    result.rows.insert(result.rows.end(), rows.begin(), rows.end());
  }
  return result;
}

}  // namespace twill::perf
