#pragma once

#include <twill/core/detail/machine_description.hpp>
#include <twill/perf/study.hpp>

namespace twill::perf {

struct TuningResult {
  detail::MachineDescription description;
  /// "key = value" for each value that gave a wrong result.
  std::vector<std::string> wrong;
};

/// Collective. Starts from the description in force, searches one key at a time, and writes the result to `path`.
TuningResult tune_machine(const Communicator& ranks, const StudyOptions& options, const std::string& path,
                          const StudyListener& listener);

}  // namespace twill::perf
