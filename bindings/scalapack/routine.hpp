#pragma once

#include <cstdint>
#include <string>

namespace twill::detail::scalapack {

/// A routine that this library stands in for, and its line of the log. It is static, and so lasts until the process
/// ends.
struct Routine {
  /// Without the trailing underscore.
  explicit Routine(const char* routine_name);

  const char* name;
  /// ScaLAPACK's own.
  void* original;
  std::int64_t taken = 0;
  std::int64_t passed_on = 0;
  double seconds = 0;
};

/// The definition that this library hides. Without one, it ends the job.
void* next_definition(const std::string& symbol);

/// Adds a line to the log, the first time that it is called.
void note_why_twill_cannot_run(const char* reason);

}  // namespace twill::detail::scalapack
