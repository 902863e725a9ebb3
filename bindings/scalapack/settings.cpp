#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <twill/bindings/scalapack/settings.hpp>
#include <twill/comm/detail/guest.hpp>
#include <vector>

namespace twill::detail::scalapack {
namespace {

std::string value_of(const char* variable) {
  const char* const found = std::getenv(variable);
  std::string value = found != nullptr ? found : "";
  for (char& letter : value) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return value;
}

void warn_of(const char* variable, const char* wanted) {
  if (world_rank() > 0) return;
  std::fprintf(stderr, "twill: %s=%s is ignored: it must be %s\n", variable, std::getenv(variable), wanted);
}

/// The place of its value among the words, of which the first is the default.
template <class Choice>
Choice choice_in(const char* variable, const std::vector<std::string>& words) {
  const std::string value = value_of(variable);
  const auto found = std::find(words.begin(), words.end(), value);
  if (found != words.end()) return static_cast<Choice>(found - words.begin());
  if (!value.empty()) warn_of(variable, (words[0] + ", " + words[1] + " or " + words[2]).c_str());
  return {};
}

Settings read_settings() {
  Settings read{choice_in<Settings::Mode>("TWILL_SCALAPACK", {"auto", "always", "never"}),
                choice_in<Settings::Log>("TWILL_SCALAPACK_LOG", {"0", "1", "all"})};
  const std::string memory = value_of("TWILL_SCALAPACK_MEMORY");
  if (memory.empty()) return read;
  std::uint32_t mebibytes = 0;
  const auto [end, error] = std::from_chars(memory.data(), memory.data() + memory.size(), mebibytes);
  if (error == std::errc() && *end == '\0') {
    read.kept_bytes = std::size_t{mebibytes} << 20U;
  } else {
    warn_of("TWILL_SCALAPACK_MEMORY", "a whole number of MiB");
  }
  return read;
}

}  // namespace

const Settings& settings() {
  static const Settings read = read_settings();
  return read;
}

}  // namespace twill::detail::scalapack
