#pragma once

#include <optional>
#include <twill/algorithms/data/triangle.hpp>
#include <twill/comm/traffic.hpp>
#include <twill/core/types.hpp>

namespace twill {

enum class TridiagonalSolver {
  /// Bisection for values alone, or for a small share of the pairs; otherwise divide and conquer.
  automatic,
  /// Divide and conquer, the most accurate.
  divide,
  /// LAPACK's dstemr on the host, a slice of the spectrum per rank.
  mrrr,
  /// Bisection, and inverse iteration for the vectors.
  bisection
};

/// Of the reduction to tridiagonal form.
enum class ReductionStages {
  /// Whichever is predicted to be faster, by the order, the vectors that are wanted, the ranks and the machine.
  automatic,
  /// Column by column. Half of its work runs at the speed of memory.
  one,
  /// To a band at the speed of gemm, and then by chasing bulges. The vectors take twice the work.
  two
};

/// The numbers above `low`, up to and including `high`. Either may be infinite.
struct Interval {
  double low;
  double high;
};

struct EighOptions {
  /// The triangle that is read, with the diagonal. The other may hold anything.
  Triangle triangle = Triangle::lower;
  /// The range of eigenvalues, counted from 0 at the lowest. With no count, all from `first_index` on.
  Index first_index = 0;
  std::optional<Index> count = std::nullopt;
  TridiagonalSolver tridiagonal = TridiagonalSolver::automatic;
  /// The most columns that the one-stage reduction takes between updates of the matrix, whatever its blocks; 1 is the
  /// unblocked form. 0 chooses a width, and changes to 1 once the rest of the matrix fits in cache.
  Index panel_width = 0;
  /// The most reflectors that the back-transformation applies together; 0 chooses it.
  Index reflector_block = 0;
  /// The eigenvalues that are wanted, instead of a range of indices.
  std::optional<Interval> between = std::nullopt;
  ReductionStages stages = ReductionStages::automatic;
  /// For a generalized problem: leaves out the directions in which S has an eigenvalue of at most this, and as many
  /// pairs.
  double overlap_threshold = 0;
};

/// What a phase took on this rank.
struct PhaseCost {
  double seconds = 0;
  Traffic traffic = {};
};

struct EighReport {
  /// The solver that gave the result; never `automatic`.
  TridiagonalSolver tridiagonal = TridiagonalSolver::divide;
  /// Whether another solver's vectors failed their check, so that divide and conquer took over.
  bool fell_back = false;
  /// Copying the triangle into the solver's own layout, checking it and scaling it.
  PhaseCost redistribution = {};
  PhaseCost reduction = {};
  PhaseCost tridiagonal_solve = {};
  PhaseCost back_transformation = {};
  /// What the reflectors take on this rank: its share of them all, and one block that its row of the grid shares.
  std::size_t reflector_bytes = 0;
  /// Never `automatic`.
  ReductionStages stages = ReductionStages::one;
  /// The range of eigenvalues that was found.
  Index first_index = 0;
  Index count = 0;
  /// For a generalized problem: the directions that overlap_threshold left out, and the products with S's factor.
  Index dropped = 0;
  PhaseCost change_of_basis = {};
};

/// "auto", "divide", "mrrr" or "bisection".
const char* name(TridiagonalSolver solver);

/// "auto", "one-stage" or "two-stage".
const char* name(ReductionStages stages);

}  // namespace twill
