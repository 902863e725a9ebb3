#pragma once

#include <cstdint>
#include <string>

namespace twill::perf {

struct StudyOptions {
  /// Small sizes and few repeats.
  bool quick = false;
  /// Runs the cases whose names start with this.
  std::string only;
  /// Replaces each case's sizes; 0 keeps them.
  std::int64_t size = 0;
  bool single_precision = false;
  /// Timed runs of each contender; 0 takes as many as fit in a few seconds.
  int repeat = 0;
  /// What to call this machine; empty takes the name of the GPU or processor.
  std::string platform;
  /// A file to append the rows to.
  std::string csv;
  /// A folder with the public data sets, whose cases run only if it is given.
  std::string data = {};
  /// Marks the rows, as with the name of a branch.
  std::string label = {};
  /// Only names the cases.
  bool lists = false;
  /// Counts the launches, waits and copies of each contender that is no peer, in one more run.
  bool profiles = false;
};

}  // namespace twill::perf
