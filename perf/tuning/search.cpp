#include <algorithm>
#include <cmath>
#include <twill/perf/race.hpp>
#include <twill/perf/tuning/search.hpp>

namespace twill::perf {
namespace {

constexpr double least_gain = 1.03;

Contender planned_and_run_under(const detail::MachineDescription& description, const Trial& trial) {
  const auto under = [&](const std::function<double()>& work) {
    return [=] {
      const detail::ScopedMachine scope(description);
      return work();
    };
  };
  const detail::ScopedMachine scope(description);
  const Contender inner = trial.contender();
  Contender contender{inner.application, "", under(inner.run), under(inner.check)};
  contender.tolerance = inner.tolerance;
  return contender;
}

/// How one description did against the first.
struct Standing {
  bool is_right = true;
  double speed = 1;
  bool loses_somewhere = false;
  bool beats_noise = false;
};

std::vector<Standing> standings_of(const Communicator& ranks,
                                   const std::vector<detail::MachineDescription>& descriptions,
                                   const std::vector<Trial>& trials, int rounds) {
  StudyOptions options;
  options.repeat = rounds;
  std::vector<Standing> standings(descriptions.size());
  for (const Trial& trial : trials) {
    Problem problem = trial.problem;
    for (const auto& description : descriptions)
      problem.contenders.push_back(planned_and_run_under(description, trial));
    const std::vector<Measurement> times = race(ranks, problem, options);
    for (std::size_t i = 0; i < times.size(); ++i) {
      Standing& standing = standings[i];
      standing.is_right = standing.is_right && times[i].right;
      if (!times[i].right || !times[0].right) continue;
      standing.speed *= std::pow(times[0].median / times[i].median, 1 / static_cast<double>(trials.size()));
      standing.loses_somewhere = standing.loses_somewhere || times[i].median > 1.01 * times[0].median;
      standing.beats_noise = standing.beats_noise || least_gain * times[i].median < times[0].minimum;
    }
  }
  return standings;
}

}  // namespace

SearchOutcome search_key(const Communicator& ranks, const detail::MachineDescription& description,
                         detail::MachineKey key, const std::vector<Index>& values, const std::vector<Trial>& trials,
                         int rounds) {
  std::vector<detail::MachineDescription> descriptions{description};
  for (const Index value : values) descriptions.emplace_back(description)[key] = static_cast<double>(value);
  const std::vector<Standing> standings = standings_of(ranks, descriptions, trials, rounds);

  SearchOutcome outcome;
  std::size_t best = 0;
  for (std::size_t i = 0; i < standings.size(); ++i) {
    if (!standings[i].is_right) outcome.wrong.push_back(i == 0 ? "default" : std::to_string(values[i - 1]));
    if (standings[i].is_right && standings[i].speed > standings[best].speed) best = i;
  }
  if (!standings[0].is_right || standings[best].speed < least_gain) return outcome;

  const Standing again = standings_of(ranks, {description, descriptions[best]}, trials, 2 * rounds + 1)[1];
  if (!again.is_right) outcome.wrong.push_back(std::to_string(values[best - 1]));
  if (again.is_right && again.speed >= least_gain && again.beats_noise && !again.loses_somewhere) {
    outcome.best = values[best - 1];
    outcome.speed = again.speed;
  }
  return outcome;
}

}  // namespace twill::perf
