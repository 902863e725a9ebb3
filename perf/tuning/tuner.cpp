#include <algorithm>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/shared_file.hpp>
#include <twill/core/detail/platform.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <twill/perf/tuning/device_costs.hpp>
#include <twill/perf/tuning/search.hpp>
#include <twill/perf/tuning/tuner.hpp>

namespace twill::perf {
namespace {

constexpr bool has_wide_teams = Machine::team_width > 1;

struct TrialSizes {
  Trial (*make)(const Communicator&, Index);
  Index quick;
  /// A small and a large one, so that neither pays for the other's gain.
  std::vector<Index> on_cpu;
  std::vector<Index> on_gpu;
};

struct KeyToTune {
  detail::MachineKey key;
  /// Empty where the key changes nothing.
  std::vector<Index> values;
  std::vector<TrialSizes> trials;
};

std::vector<KeyToTune> keys_to_tune(int ranks) {
  using Key = detail::MachineKey;
  using Values = std::vector<Index>;
  const TrialSizes multiply{multiply_trial, 512, {1024, 2048}, {2048, 8192}};
  const TrialSizes eigen{eigen_trial, 200, {1000, 2000}, {1000, 4000}};
  const TrialSizes kronecker{kronecker_trial, 500, {2000}, {2000, 12000}};
  const TrialSizes jacobi{jacobi_trial, 200, {250, 3000}, {1000, 8000}};
  const TrialSizes fused{fused_trial, 1000, {4000, 16000}, {16000, 100000}};
  const TrialSizes build{hierarchical_build_trial, 1000, {8000}, {16000, 100000}};
  const TrialSizes product{hierarchical_product_trial, 1000, {8000}, {16000, 100000}};
  const auto wide = [](const Values& values) { return has_wide_teams ? values : Values(); };
  std::vector<KeyToTune> keys;
  keys.push_back({Key::warps_per_team, wide({2, 4}), {eigen, kronecker, jacobi, fused, product}});
  keys.push_back({Key::gemm_panel_width, ranks > 1 ? Values{128, 384, 768, 1024} : Values(), {multiply}});
  keys.push_back(
      {Key::eigen_unblocked_order, has_wide_teams ? Values{0, 1000, 2000, 8000} : Values{400, 800, 1600}, {eigen}});
  keys.push_back({Key::eigen_panel_width, {16, 48, 64}, {eigen}});
  keys.push_back({Key::eigen_reflector_block, wide({64, 128, 512}), {eigen}});
  keys.push_back({Key::eigen_product_rows, wide({64, 128, 256, 1024}), {eigen}});
  keys.push_back({Key::kronecker_block_bytes, wide({16, 64, 128}), {kronecker}});
  keys.push_back({Key::jacobi_sweeps, has_wide_teams ? Values{2, 3, 6, 8} : Values{8, 10, 16}, {jacobi}});
  keys.push_back({Key::jacobi_tile_rows, has_wide_teams ? Values{16, 32, 128, 256} : Values{128, 512, 1024}, {jacobi}});
  keys.push_back({Key::jacobi_tile_columns, has_wide_teams ? Values{128, 192} : Values{192, 384, 576}, {jacobi}});
  keys.push_back({Key::kernel_tile_edge, {128, 384, 512}, {fused}});
  keys.push_back({Key::hierarchical_warp_side, wide({32, 64, 256, 1024}), {build}});
  keys.push_back({Key::hierarchical_product_warps, wide({1, 2, 8, 16}), {product}});
  return keys;
}

/// Throws an Error if there is none.
std::vector<KeyToTune> keys_starting_with(const std::string& prefix, int ranks) {
  std::vector<KeyToTune> chosen;
  std::string names;
  for (const KeyToTune& one : keys_to_tune(ranks)) {
    if (one.values.empty()) continue;
    const std::string name = detail::rule_of(one.key).name;
    if (name.rfind(prefix, 0) == 0) chosen.push_back(one);
    names += (names.empty() ? "" : ", ") + name;
  }
  if (chosen.empty()) throw Error(detail::text("no key starts with '", prefix, "'; those tuned here are ", names));
  return chosen;
}

std::vector<Trial> trials_for(const Communicator& ranks, const KeyToTune& one, const StudyOptions& options) {
  std::vector<Trial> trials;
  for (const TrialSizes& sizes : one.trials) {
    for (const Index n : case_sizes(options, sizes.quick, detail::this_device().is_gpu ? sizes.on_gpu : sizes.on_cpu)) {
      trials.push_back(sizes.make(ranks, n));
    }
  }
  return trials;
}

/// One line of a machine file can hold it.
std::string name_of_machine(const Communicator& ranks, const StudyOptions& options) {
  std::string name = !options.platform.empty() ? options.platform : detail::machine_description().name;
  if (name.empty()) name = detail::on_gpu ? detail::this_device().name : detail::processor_name();
  std::replace_if(
      name.begin(), name.end(), [](char letter) { return letter == '#' || letter == '\n' || letter == '\r'; }, ' ');
  return detail::broadcast_text(ranks, name, 0);
}

}  // namespace

TuningResult tune_machine(const Communicator& ranks, const StudyOptions& options, const std::string& path,
                          const StudyListener& listener) {
  using detail::text;
  const std::vector<KeyToTune> keys = keys_starting_with(options.only, ranks.size());
  // First, so that a path that cannot be written costs no search.
  detail::OutputFile file(ranks, path);
  TuningResult result{detail::machine_description(), {}};
  detail::MachineDescription& description = result.description;
  description.name = name_of_machine(ranks, options);
  // A CPU's costs depend on the threads of each run.
  if (has_wide_teams) {
    listener.progress("measuring the device's costs");
    measure_device_costs(ranks, options.quick, description);
  }
  for (const KeyToTune& one : keys) {
    const std::string name = detail::rule_of(one.key).name;
    listener.progress("tuning " + name);
    const SearchOutcome outcome = search_key(ranks, description, one.key, one.values, trials_for(ranks, one, options),
                                             options.repeat > 0 ? options.repeat : 3);
    for (const std::string& value : outcome.wrong) result.wrong.push_back(text(name, " = ", value));
    if (outcome.best) description[one.key] = static_cast<double>(*outcome.best);
    listener.print(
        text(std::left, std::setw(28), name,
             outcome.best ? text(*outcome.best, ", ", std::fixed, std::setprecision(2), outcome.speed, " times as fast")
                          : "stays",
             '\n'));
  }
  const int threads = detail::host_thread_count();
  const std::string content =
      text("# Tuned by Twill " TWILL_VERSION " for ", detail::backend_name(), ", on ", ranks.size(), " x ", threads,
           " ranks and threads.\n", detail::machine_file_text(description));
  file.append(ranks.rank() == 0 ? content : "");
  file.commit();
  return result;
}

}  // namespace twill::perf
