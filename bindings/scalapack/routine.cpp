#include <dlfcn.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <twill/bindings/scalapack/routine.hpp>
#include <twill/bindings/scalapack/settings.hpp>
#include <twill/comm/detail/guest.hpp>
#include <vector>

namespace twill::detail::scalapack {
namespace {

struct RoutineLog {
  int rank = world_rank();
  std::vector<const Routine*> routines;
  std::string obstacle;
  bool is_printed = false;
};

void print_log();

RoutineLog& routine_log() {
  // Never destroyed, since a host's static destructor may call MPI_Finalize.
  static RoutineLog& log = *[] {
    if (settings().log != Settings::Log::none && world_rank() >= 0) {
      at_mpi_finalize(print_log);
      std::atexit(print_log);
    }
    return new RoutineLog;
  }();
  return log;
}

void print_log() {
  RoutineLog& log = routine_log();
  const bool on_every_rank = settings().log == Settings::Log::every_rank;
  if (log.is_printed || (log.rank != 0 && !on_every_rank)) return;
  log.is_printed = true;
  const std::string start = on_every_rank ? "twill: rank " + std::to_string(log.rank) + ":" : "twill:";
  for (const Routine* routine : log.routines) {
    if (routine->taken + routine->passed_on == 0) continue;
    std::fprintf(stderr, "%s %s %" PRId64 " taken, %" PRId64 " passed on, %.2f s\n", start.c_str(), routine->name,
                 routine->taken, routine->passed_on, routine->seconds);
  }
  if (!log.obstacle.empty()) std::fprintf(stderr, "%s calls were passed on: %s\n", start.c_str(), log.obstacle.c_str());
}

}  // namespace

Routine::Routine(const char* routine_name) : name(routine_name), original(next_definition(std::string(name) + '_')) {
  routine_log().routines.push_back(this);
}

void* next_definition(const std::string& symbol) {
  void* const found = dlsym(RTLD_NEXT, symbol.c_str());
  if (found == nullptr) abort_job(("no library after libtwill_scalapack defines " + symbol).c_str());
  return found;
}

void note_why_twill_cannot_run(const char* reason) {
  if (routine_log().obstacle.empty()) routine_log().obstacle = reason;
}

}  // namespace twill::detail::scalapack
