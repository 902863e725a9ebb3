#pragma once

#include <algorithm>
#include <cmath>
#include <twill/perf/case.hpp>

namespace twill::perf {

/// Collective. The contender of the fastest setting. Each round times those that are left and drops the slower ones, by
/// their total so far, so that a machine whose speed drifts cannot decide by one lucky run. Only one exists at a time.
template <class Setting, class MakeContender>
Contender fastest_of(const std::vector<Setting>& settings, const MakeContender& make) {
  constexpr double long_seconds = 2;
  std::vector<std::pair<double, Setting>> timed;
  timed.reserve(settings.size());
  for (const Setting& setting : settings) timed.emplace_back(0, setting);
  while (timed.size() > 1) {
    double quickest = HUGE_VAL;
    for (auto& [total, setting] : timed) {
      const Contender contender = make(setting);
      double seconds = contender.run();
      if (seconds < long_seconds) seconds = std::min(seconds, contender.run());
      total += seconds;
      quickest = std::min(quickest, seconds);
    }
    std::stable_sort(timed.begin(), timed.end(), [](const auto& x, const auto& y) { return x.first < y.first; });
    const std::size_t one_in = quickest < long_seconds ? 2 : 4;
    timed.resize((timed.size() + one_in - 1) / one_in);
  }
  return make(timed.front().second);
}

}  // namespace twill::perf
