#pragma once

#include <algorithm>
#include <cmath>
#include <twill/perf/case.hpp>

namespace twill::perf {

/// Collective. The contender of the fastest setting: one run of each, then several of the fastest few, since single
/// runs are noisy. Only one exists at a time.
template <class Setting, class MakeContender>
Contender fastest_of(const std::vector<Setting>& settings, const MakeContender& make) {
  constexpr std::size_t finalists = 4;
  constexpr double long_seconds = 2;
  std::vector<std::pair<double, Setting>> timed;
  timed.reserve(settings.size());
  for (const Setting& setting : settings) timed.emplace_back(HUGE_VAL, setting);
  for (const int runs : {1, 3}) {
    for (auto& [seconds, setting] : timed) {
      const Contender contender = make(setting);
      for (int run = 0; run < runs && (run == 0 || seconds < long_seconds); ++run) {
        seconds = std::min(seconds, contender.run());
      }
    }
    std::stable_sort(timed.begin(), timed.end(), [](const auto& x, const auto& y) { return x.first < y.first; });
    timed.resize(std::min(timed.size(), finalists));
  }
  return make(timed.front().second);
}

}  // namespace twill::perf
