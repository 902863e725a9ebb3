#pragma once

#include <functional>
#include <string>
#include <twill/perf/case.hpp>
#include <twill/perf/row.hpp>
#include <twill/perf/timing.hpp>

// The study checks and times cases beside their peers, against the machine's ceilings. Link twill::study to run your
// own.
namespace twill::perf {

/// Every rank calls its own. Either may be empty.
struct StudyListener {
  /// What the study is about to do.
  std::function<void(const std::string&)> progress;
  /// Results, for people, as they come.
  std::function<void(const std::string&)> print;
};

struct StudyResult {
  std::vector<Row> rows;
  /// "problem: application" for each wrong result.
  std::vector<std::string> wrong;
};

/// Those whose names start with the prefix. Throws an Error if there is none.
std::vector<Case> select_cases(const std::vector<Case>& cases, const std::string& prefix);

/// Collective. Measures the ceilings, then runs the cases that the options select.
StudyResult run_study(const Communicator& communicator, const std::vector<Case>& cases, const StudyOptions& options,
                      const StudyListener& listener = {});

/// The whole of a program's `main`. It starts a Session, takes the flags of `twill study` but for `--json` and
/// `--tune`, and runs the cases that `list_cases` gives for those options. Returns the exit status: 0, or 1 for a wrong
/// result or a failure of the system, or 2 for bad input.
int study_main(int argc, char** argv, const std::function<std::vector<Case>(const StudyOptions&)>& list_cases);

}  // namespace twill::perf
