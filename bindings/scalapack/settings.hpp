#pragma once

#include <cstddef>

namespace twill::detail::scalapack {

/// From the environment, as docs/scalapack.md describes it.
struct Settings {
  enum class Mode { automatic, always, never };
  enum class Log { none, first_rank, every_rank };

  Mode mode = Mode::automatic;
  Log log = Log::none;
  /// The most that a rank keeps between calls, for all grids together.
  std::size_t kept_bytes = std::size_t{256} << 20U;
};

/// Read at the first call. A value that means nothing gets a warning, and counts as unset.
const Settings& settings();

}  // namespace twill::detail::scalapack
