#pragma once

#include <algorithm>
#include <cmath>
#include <twill/algorithms/data/detail/placement.hpp>
#include <twill/comm/broadcast.hpp>
#include <twill/core/detail/mirrored.hpp>
#include <twill/core/detail/runs.hpp>

namespace twill::detail::eigen {

/// A symmetric tridiagonal matrix, the same bit for bit on every rank, on the host and the device. It is in double
/// whatever the input was, and comes from a matrix whose largest entry is 0 or about 1.
struct Tridiagonal {
  Index n;
  Mirrored<double> diagonal;
  /// Entry i joins rows i - 1 and i. Entries 0 and n are 0.
  Mirrored<double> off_diagonal;

  /// Collective, once a reduction has written it on the device. Ranks may differ in the last bit, so all take the
  /// first's.
  void share(const Communicator& ranks) const {
    for (const Mirrored<double>* entries : {&diagonal, &off_diagonal}) {
      entries->download();
      entries->host()[n] = 0;
      if (entries == &off_diagonal) entries->host()[0] = 0;
      begin_broadcast(ranks, buffer_at(entries->host(), n), 0, {BroadcastMethod::mpi}).finish();
      entries->upload();
    }
  }

  /// A bound on the eigenvalues' sizes, and at least 1.
  double norm() const {
    double largest = 1;
    for (Index i = 0; i < n; ++i) {
      largest = std::max(largest, std::abs(diagonal.host()[i]) + std::abs(off_diagonal.host()[i]) +
                                      std::abs(off_diagonal.host()[i + 1]));
    }
    return largest;
  }
};

/// What every tridiagonal solver is given.
struct TridiagonalProblem {
  Communicator ranks;
  WorkspacePair workspace;
  const Tridiagonal& matrix;
  /// The eigenvalues that are wanted.
  Index first;
  Index count;
  /// Of the input's type.
  double epsilon;

  /// Where this rank's block of `total` things starts.
  Index my_start(Index total) const { return ceiling_cut(total, ranks.size(), ranks.rank()); }
  Index my_share(Index total) const { return evenly(total, ranks.size()).local_size(ranks.rank()); }

  /// For `columns` vectors: each rank holds a block of their rows.
  Placement in_row_blocks(Index columns) const {
    return make_placement(evenly(matrix.n, ranks.size()), all_on(0, columns, 1), ranks.rank(),
                          [](int row, int /*column*/) { return row; });
  }

  /// Each rank holds a slice of whole vectors.
  Placement in_slices(Index columns) const {
    return make_placement(all_on(0, matrix.n, 1), evenly(columns, ranks.size()), ranks.rank(),
                          [](int /*row*/, int column) { return column; });
  }
};

}  // namespace twill::detail::eigen
