#pragma once

#include <iomanip>
#include <locale>
#include <sstream>
#include <string>

namespace twill::detail {

/// The parts, printed one after another, whatever locale the application has chosen.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

/// Such as "2x1x3".
template <class List>
std::string shape_text(const List& sizes) {
  std::string result;
  for (const auto size : sizes) result += text(result.empty() ? "" : "x", size);
  return result;
}

/// Such as "1.5 GiB".
inline std::string byte_count_text(double bytes) {
  for (const char* unit : {"bytes", "KiB", "MiB", "GiB", "TiB"}) {
    if (bytes < 1000) return text(std::setprecision(3), bytes, ' ', unit);
    bytes /= 1024;
  }
  return text(std::setprecision(3), bytes, " PiB");
}

}  // namespace twill::detail
