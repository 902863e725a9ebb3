#pragma once

#include <twill/core/detail/machine_description.hpp>
#include <twill/perf/tuning/trials.hpp>

namespace twill::perf {

struct SearchOutcome {
  /// Empty if no value was clearly faster.
  std::optional<Index> best;
  /// Its speed over the description's, as a geometric mean over the trials.
  double speed = 1;
  /// The values that gave a wrong result, with "default" for the description as it is.
  std::vector<std::string> wrong;
};

/// Collective. Races the values of one key against `description` on each trial, and checks every result. The fastest
/// must then win a longer race, by more than the noise on one trial and with no loss on any.
SearchOutcome search_key(const Communicator& ranks, const detail::MachineDescription& description,
                         detail::MachineKey key, const std::vector<Index>& values, const std::vector<Trial>& trials,
                         int rounds);

}  // namespace twill::perf
