#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <twill/core/machine.hpp>

// A machine file has a `key = value` on each line, and comments from # on. Its first key gives its version.
namespace twill::detail {
namespace {

constexpr const char* version_key = "twill_machine";
constexpr int machine_file_version = 1;

/// In the order of MachineKey.
constexpr std::array<MachineKeyRule, machine_keys> key_rules{{{"lanes", 1, 128},
                                                              {"multiprocessors", 1, 4096},
                                                              {"concurrent_teams", 1, 65536},
                                                              {"workers", 1, 1024},
                                                              {"cache_bytes", 1024, 0x1p36},
                                                              {"launch_bytes", 65536, 0x1p30},
                                                              {"launch_seconds", 1e-9, 1, false},
                                                              {"wait_seconds", 0, 1, false},
                                                              {"flops_per_second", 1e6, 1e18, false},
                                                              {"gemm_flops_per_second", 1e6, 1e18, false},
                                                              {"memory_bytes_per_second", 1e6, 1e18, false},
                                                              {"link_bytes_per_second", 1e6, 1e18, false},
                                                              {"warps_per_team", 1, 8},
                                                              {"gemm_panel_width", 16, 4096},
                                                              {"eigen_panel_width", 2, 512},
                                                              {"eigen_unblocked_order", 0, 65536},
                                                              {"eigen_reflector_block", 32, 512},
                                                              {"eigen_product_rows", 16, 4096},
                                                              {"kronecker_block_bytes", 8, 128},
                                                              {"jacobi_sweeps", 1, 16},
                                                              {"jacobi_tile_rows", 8, 4096},
                                                              {"jacobi_tile_columns", 48, 4096},
                                                              {"kernel_tile_edge", 32, 512},
                                                              {"hierarchical_warp_side", 16, 65536},
                                                              {"hierarchical_product_warps", 1, 32}}};

std::string without_outer_spaces(const std::string& words) {
  const std::size_t first = words.find_first_not_of(" \t");
  return first == std::string::npos ? "" : words.substr(first, words.find_last_not_of(" \t") + 1 - first);
}

/// Short and printable, whatever the file holds.
std::string excerpt(const std::string& words) {
  std::string shown = words.substr(0, 40);
  std::replace_if(
      shown.begin(), shown.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return '\'' + shown + (words.size() > shown.size() ? "...'" : "'");
}

/// With '\n' at the end of each line, no byte-order mark, and plain spaces for a web page's unbreakable ones.
std::string machine_file_content(const std::string& path) {
  std::string raw(std::size_t{1} << 16U, ' ');
  std::ifstream file(path, std::ios::binary);
  file.read(raw.data(), static_cast<std::streamsize>(raw.size()));
  if (file.good()) throw Error(path + ": is too long for a machine description");
  if (!file.eof()) throw Error(text(path, ": ", std::strerror(errno)));
  raw.resize(file.gcount());
  if (raw.find('\0') != std::string::npos) throw Error(path + ": is not UTF-8 text; save it as such");
  for (std::size_t at = 0; (at = raw.find("\xC2\xA0", at)) != std::string::npos;) raw.replace(at, 2, " ");
  std::string content;
  for (std::size_t i = raw.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0; i < raw.size(); ++i) {
    if (raw.compare(i, 2, "\r\n") != 0) content += raw[i] == '\r' ? '\n' : raw[i];
  }
  return content;
}

double number_by_rule(const std::string& place, const MachineKeyRule& rule, const std::string& words) {
  std::istringstream stream(words);
  stream.imbue(std::locale::classic());
  double value = 0;
  const bool is_number = stream >> value && stream.eof();
  if (is_number && value >= rule.least && value <= rule.most && (!rule.is_whole || value == std::floor(value))) {
    return value;
  }
  throw Error(text(place, rule.name, " must be a ", rule.is_whole ? "whole " : "", "number from ",
                   std::setprecision(12), rule.least, " to ", rule.most, ", and is ", excerpt(words)));
}

/// Packs and schedules are fixed by the build, so a description cannot turn a CPU into a device or back.
void check_lanes(const std::string& place, double lanes) {
  if ((lanes > 1) == (Machine::team_width > 1)) return;
  throw Error(lanes > 1
                  ? text(place, "describes a device with ", lanes,
                         " lanes, and this build runs on the host's threads; use a build for a device, or gpu-shape")
                  : text(place, "describes a CPU, with 1 lane, and this build is shaped for a device"));
}

void set_key(MachineDescription& description, const std::string& place, const std::string& key,
             const std::string& value) {
  const auto rule = std::find_if(key_rules.begin(), key_rules.end(), [&](const auto& one) { return key == one.name; });
  if (key != "name" && rule == key_rules.end()) {
    throw Error(
        text(place, key == version_key ? "a second description starts here" : "there is no key " + excerpt(key)));
  }
  const auto which = static_cast<MachineKey>(rule - key_rules.begin());
  if (key == "name" ? !description.name.empty() : description[which].has_value()) {
    throw Error(text(place, key, " is given twice"));
  }
  if (key == "name") {
    description.name = value;
    return;
  }
  description[which] = number_by_rule(place, *rule, value);
  if (which == MachineKey::lanes) check_lanes(place, *description[which]);
}

}  // namespace

const MachineKeyRule& rule_of(MachineKey key) {
  return key_rules.at(static_cast<std::size_t>(key));
}

MachineDescription read_machine_description(const std::string& path) {
  const std::string opening =
      text("a machine description starts with '", version_key, " = ", machine_file_version, "'");
  std::istringstream lines(machine_file_content(path));
  MachineDescription description;
  bool has_version = false;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = text(path, ": line ", ++number, ": ");
    line = without_outer_spaces(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const std::size_t sign = line.find('=');
    std::string key = without_outer_spaces(line.substr(0, sign));
    for (char& letter : key) letter = std::tolower(letter, std::locale::classic());
    if (!has_version && key != version_key) throw Error(text(place, opening, ", not with ", excerpt(line)));
    if (sign == std::string::npos) throw Error(text(place, excerpt(line), " is not of the form 'key = value'"));
    const std::string value = without_outer_spaces(line.substr(sign + 1));
    if (has_version) {
      set_key(description, place, key, value);
    } else if (value != text(machine_file_version)) {
      throw Error(text(place, "has version ", excerpt(value), ", and this Twill reads only ", machine_file_version));
    }
    has_version = true;
  }
  if (!has_version) throw Error(text(path, ": is empty; ", opening));
  return description;
}

std::string machine_file_text(const MachineDescription& description) {
  std::string result = text(version_key, " = ", machine_file_version, '\n');
  if (!description.name.empty()) result += text("name = ", description.name, '\n');
  for (std::size_t key = 0; key < machine_keys; ++key) {
    if (!description.values[key]) continue;
    result += text(key_rules[key].name, " = ", std::setprecision(key_rules[key].is_whole ? 17 : 4),
                   *description.values[key], '\n');
  }
  return result;
}

}  // namespace twill::detail
