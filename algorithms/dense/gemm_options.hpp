#pragma once

#include <twill/comm/broadcast.hpp>
#include <twill/core/types.hpp>

namespace twill {

enum class GemmAlgorithm {
  /// Whichever is predicted to send least.
  automatic,
  /// Broadcasts panels along rows and columns of the grid.
  summa,
  /// Shifts panels to neighbours. C's grid must be square.
  cannon,
  /// 2.5D: cuts C's grid into layers, each of which runs SUMMA on a slice of the inner dimension.
  summa_25d
};

/// The matrix that stays where it is while the others move.
enum class Stationary { automatic, a, b, c };

struct GemmOptions {
  GemmAlgorithm algorithm = GemmAlgorithm::automatic;
  /// Only SUMMA can keep A or B still.
  Stationary stationary = Stationary::automatic;
  /// The most columns in a panel, whatever the matrices' blocks; 0 chooses it.
  Index panel_width = 0;
  /// Layers of the 2.5D algorithm, a divisor of the rank count; 0 chooses it.
  int layers = 0;
  BroadcastOptions broadcast = {};
};

/// What a multiply chose. No field is `automatic` or 0.
struct GemmReport {
  GemmAlgorithm algorithm = GemmAlgorithm::summa;
  Stationary stationary = Stationary::c;
  Index panel_width = 1;
  int layers = 1;
};

/// "auto", "summa", "cannon" or "2.5d".
const char* name(GemmAlgorithm algorithm);

/// "auto", "A", "B" or "C".
const char* name(Stationary stationary);

}  // namespace twill
