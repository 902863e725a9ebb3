#pragma once

#include <twill/core/types.hpp>
#include <vector>

namespace twill {

enum class KroneckerAlgorithm {
  /// The one that is predicted to send less.
  automatic,
  /// Factor i cuts its axis into grid[i] blocks, which go round a ring. grid[i] must divide its rows and columns.
  ring,
  /// The leading factors' axes are cut into ranges, and two all-to-alls bring them together. Any rank count works.
  all_to_all
};

/// "auto", "ring" or "all-to-all".
const char* name(KroneckerAlgorithm algorithm);

enum class KroneckerGridSearch {
  /// The grid with the least traffic.
  best,
  /// Greedy, by common divisors.
  heuristic
};

struct KroneckerOptions {
  KroneckerAlgorithm algorithm = KroneckerAlgorithm::automatic;
  /// The ring's ranks for each factor. Giving it chooses the ring.
  std::vector<int> grid = {};
  /// How a grid is found when none is given.
  KroneckerGridSearch search = KroneckerGridSearch::best;
  /// How many factors the all-to-all form cuts. Giving it chooses that form, and 0 leaves it open.
  int leading_factors = 0;
  /// About how much a rank packs and sends at a time. 0 chooses.
  Index chunk_bytes = 0;
};

/// Local. A count for each size that divides it, such that the counts multiply to `ranks`. A ring on that grid sends
/// Σ(count − 1) local vectors from each rank. Throws an Error if there is no such grid.
[[nodiscard]] std::vector<int> kronecker_grid(const std::vector<Index>& sizes, int ranks,
                                              KroneckerGridSearch search = KroneckerGridSearch::best);

}  // namespace twill
