#pragma once

#include <twill/perf/case.hpp>
#include <twill/perf/counts.hpp>
#include <vector>

namespace twill::perf {

struct Measurement {
  double error = 0;
  /// A wrong result is not timed.
  bool right = false;
  double median = 0;
  double minimum = 0;
  double maximum = 0;
  /// Means over the ranks, for one run of Twill.
  double messages = 0;
  double bytes = 0;
  std::vector<Detail> details = {};
  std::string algorithm = {};
  std::optional<Counts> counts = std::nullopt;
};

/// Collective. Checks each contender, which also warms it up. Then the right ones take turns, and are checked again.
std::vector<Measurement> race(const Communicator& communicator, const Problem& problem, const StudyOptions& options);

}  // namespace twill::perf
