#pragma once

#include <cstdint>

namespace twill {

/// What a process has sent through Twill.
///
/// A point-to-point message counts at its sender, so rings, shifts, gathers and all-to-alls are exact. MPI hides the
/// route of its own broadcast, reductions and all-gather: each counts as one message of the rank's payload, except on
/// the root of a broadcast or reduction.
struct Traffic {
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
  /// Operations on communicators of more than one rank, however many messages each took.
  std::int64_t collectives = 0;
};

/// Totals since this process started. Subtract two readings to measure what lies between them.
Traffic traffic();

inline Traffic operator-(const Traffic& after, const Traffic& before) {
  return {after.messages - before.messages, after.bytes - before.bytes, after.collectives - before.collectives};
}

namespace detail {

void count_message(std::int64_t bytes);
void count_collective();

}  // namespace detail
}  // namespace twill
