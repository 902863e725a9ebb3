#include <Kokkos_Timer.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <twill/cli/commands.hpp>
#include <twill/perf/cases/all_cases.hpp>
#include <twill/perf/peers/whole_node.hpp>
#include <twill/perf/setup.hpp>
#include <twill/perf/study.hpp>
#include <twill/perf/tuning/tuner.hpp>

namespace twill::cli {
namespace {

nlohmann::ordered_json json_of(const perf::Row& row) {
  nlohmann::ordered_json object;
  for (const perf::Field& field : row) {
    auto& cell = object[field.column];
    if (const auto* words = std::get_if<std::string>(&field.value)) cell = *words;
    if (const auto* number = std::get_if<double>(&field.value)) {
      cell = *number;
      if (*number == std::floor(*number) && std::abs(*number) < 1e15) cell = static_cast<std::int64_t>(*number);
    }
  }
  return object;
}

ExitStatus status_after(const Console& console, const std::vector<std::string>& wrong) {
  for (const std::string& one : wrong) console.error(one + " gave a wrong result");
  return wrong.empty() ? done : failed;
}

ExitStatus tune(const Console& console, const StudyArguments& options, const perf::StudyListener& listener) {
  const Kokkos::Timer timer;
  const perf::TuningResult result = perf::tune_machine(console.world(), options, options.output, listener);
  console.warn(perf::speed_warnings(console.world()));
  console.say("Wrote " + options.output + ". To use it, set TWILL_MACHINE to its path.\n");
  nlohmann::ordered_json keys = {{"name", result.description.name}};
  for (std::size_t i = 0; i < detail::machine_keys; ++i) {
    const auto key = static_cast<detail::MachineKey>(i);
    const std::optional<double>& value = result.description[key];
    if (value) keys.update(json_of({{detail::rule_of(key).name, *value}}));
  }
  console.answer(
      {{"seconds", timer.seconds()}, {"output", options.output}, {"machine", keys}, {"wrong", result.wrong}});
  return status_after(console, result.wrong);
}

}  // namespace

ExitStatus run(const Console& console, const StudyArguments& options) {
  if (options.lists) {
    std::vector<std::string> names;
    for (const perf::Case& one : perf::select_cases(perf::all_cases(options), options.only)) {
      names.push_back(one.name);
      console.say(one.name + '\n');
    }
    console.answer({{"cases", names}});
    return done;
  }
  const perf::StudyListener listener{[&](const std::string& activity) { console.progress(activity); },
                                     [&](const std::string& results) { console.say(results); }};
  if (options.tunes) return tune(console, options, listener);
  const Kokkos::Timer timer;
  const perf::StudyResult result = perf::run_study(console.world(), perf::all_cases(options), options, listener);
  const double seconds = timer.seconds();
  console.warn(perf::speed_warnings(console.world()));
  console.warn(perf::peer_warnings(console.world()));

  auto rows = nlohmann::ordered_json::array();
  for (const perf::Row& row : result.rows) rows.push_back(json_of(row));
  console.answer({{"seconds", seconds}, {"results", rows}, {"wrong", result.wrong}});
  return status_after(console, result.wrong);
}

}  // namespace twill::cli
