#include <algorithm>
#include <cmath>
#include <twill/comm/detail/host_values.hpp>
#include <twill/perf/race.hpp>
#include <twill/perf/timing.hpp>

namespace twill::perf {
namespace {

/// `seconds_each` is the time that the rounds so far took, over the contenders.
bool needs_another_round(const Problem& problem, const StudyOptions& options, int rounds, double seconds_each) {
  if (options.repeat > 0) return rounds < options.repeat;
  constexpr int most_rounds = 101;
  const double one_run = rounds == 0 ? 0 : seconds_each / rounds;
  const int least_rounds = one_run > 20 ? 1 : one_run > 1 || options.quick || problem.is_slow ? 3 : 7;
  return rounds < least_rounds || (rounds < most_rounds && seconds_each < (options.quick ? 0.08 : 1.5));
}

void summarize(std::vector<double> seconds, Measurement& measurement) {
  std::sort(seconds.begin(), seconds.end());
  measurement.minimum = seconds.front();
  measurement.maximum = seconds.back();
  measurement.median = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
}

}  // namespace

std::vector<Measurement> race(const Communicator& communicator, const Problem& problem, const StudyOptions& options) {
  const std::size_t count = problem.contenders.size();
  std::vector<Measurement> results(count);
  const auto check = [&](std::size_t i, const std::function<double()>& error_of) {
    const double own = problem.contenders[i].tolerance;
    const double error = error_of();
    results[i].right = error <= (own > 0 ? own : problem.tolerance);
    if (!(error <= results[i].error)) results[i].error = error;
  };
  for (std::size_t i = 0; i < count; ++i) check(i, problem.contenders[i].check);

  std::vector<std::vector<double>> seconds(count);
  std::vector<Traffic> sent(count);
  const Kokkos::Timer timer;
  double total = 0;
  for (int round = 0; needs_another_round(problem, options, round, total / static_cast<double>(count)); ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      // Alternate rounds run backwards, so that no contender always follows the same one.
      const std::size_t i = round % 2 == 0 ? turn : count - 1 - turn;
      if (!results[i].right) continue;
      detail::last_timed_traffic = {};
      seconds[i].push_back(problem.contenders[i].run());
      sent[i] = detail::last_timed_traffic;
    }
    total = detail::broadcast_value(communicator, timer.seconds(), 0);
  }

  for (std::size_t i = 0; i < count; ++i) {
    const Contender& contender = problem.contenders[i];
    if (results[i].right) check(i, contender.check_last_run ? contender.check_last_run : contender.check);
    if (!results[i].right) continue;
    summarize(seconds[i], results[i]);
    const int ranks = contender.ranks > 0 ? contender.ranks : communicator.size();
    const auto mean = [&](Index value) {
      return static_cast<double>(detail::all_reduce_value(communicator, value, Reduction::sum)) / ranks;
    };
    results[i].messages = mean(sent[i].messages);
    results[i].bytes = mean(sent[i].bytes);
    if (contender.details) results[i].details = contender.details();
    results[i].algorithm = contender.choices ? contender.choices() : contender.algorithm;
    if (options.profiles && !contender.is_peer) results[i].counts = count_one_run(communicator, contender);
  }
  return results;
}

}  // namespace twill::perf
