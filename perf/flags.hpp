#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <climits>
#include <optional>
#include <twill/perf/study_options.hpp>

// The flags that `twill study` and a user's own study share.
namespace twill::perf {

/// Always decimal: CLI11 would read 064 as octal.
inline std::optional<int> positive_integer(std::string_view text) {
  int value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  return parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() && value > 0 ? std::optional(value)
                                                                                          : std::nullopt;
}

template <class Integer>
CLI::Option* add_count(CLI::App& command, const std::string& name, Integer& count, const std::string& help) {
  const auto take = [name, &count](const std::string& text) {
    const std::optional<int> value = positive_integer(text);
    if (!value)
      throw CLI::ValidationError(name, "'" + text + "' is not a whole number from 1 to " + std::to_string(INT_MAX));
    count = *value;
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("N");
}

inline void add_study_flags(CLI::App& command, StudyOptions& study) {
  command.add_flag("--quick", study.quick, "Small sizes and few repeats");
  command.add_flag("--list", study.lists, "Only name the cases");
  command.add_flag("--profile", study.profiles,
                   "Also count launches, host waits and copies, and how full launches are");
  command.add_option("--only", study.only, "Run the cases whose names start with this")->type_name("NAME");
  add_count(command, "--size", study.size, "Replace each case's sizes");
  command
      .add_option_function<std::string>(
          "--precision", [&](const std::string& name) { study.single_precision = name == "single"; }, "Default: double")
      ->check(CLI::IsMember({"single", "double"}));
  add_count(command, "--repeat", study.repeat, "Timed runs of each contender");
  command.add_option("--platform", study.platform, "What to call this machine in the CSV")->type_name("NAME");
  command.add_option("--label", study.label, "Mark the run, so that the report can compare it with another")
      ->type_name("TEXT");
  command.add_option("--data", study.data, "Also run the cases that need the data sets in this folder")
      ->type_name("FOLDER");
  command.add_option("--csv", study.csv, "Append the results to this file")->type_name("FILE");
}

/// Last first, and without those of Kokkos.
inline std::vector<std::string> arguments_for_cli11(int argc, const char* const* argv) {
  std::vector<std::string> reversed;
  for (int i = argc - 1; i > 0; --i) {
    if (std::string_view(argv[i]).substr(0, 9) != "--kokkos-") reversed.emplace_back(argv[i]);
  }
  return reversed;
}

}  // namespace twill::perf
