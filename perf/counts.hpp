#pragma once

#include <optional>
#include <twill/core/detail/profile.hpp>
#include <twill/perf/case.hpp>

// What `--profile` adds to a study.
namespace twill::perf {

struct Counts {
  /// The most of any rank.
  double launches = 0;
  double host_waits = 0;
  double device_host_bytes = 0;
  /// Over all ranks.
  double filled = 0;
  /// This rank's.
  detail::ProfileCounts own;
};

/// Collective. Counts the timed work of one more run, which only time_together can mark.
std::optional<Counts> count_one_run(const Communicator& communicator, const Contender& contender);

/// The counts, and the costs for a model if the machine's description has them all.
std::vector<Detail> details_of_counts(const Counts& counts, bool single_precision);

/// For people, with the ten heaviest kernels.
std::string counts_text(const Counts& counts);

}  // namespace twill::perf
