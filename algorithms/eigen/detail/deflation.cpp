#include <numeric>
#include <twill/algorithms/eigen/detail/deflation.hpp>
#include <vector>

namespace twill::detail::eigen {
namespace {

/// For each column, a bit for each half in which it has entries. A column that is deflated has none.
using Halves = std::vector<unsigned>;

/// Walks up the poles, and keeps those that are neither of negligible weight nor too close to the next.
void choose_poles(const Deflation& to, Merge& merge, double coupling, double tolerance, double* values, double* edges,
                  Halves& halves) {
  Index* columns = to.columns.host() + merge.first;
  const Index size = merge.end - merge.first;
  std::iota(columns, columns + size, merge.first);
  std::sort(columns, columns + size,
            [&](Index a, Index b) { return values[a] < values[b] || (values[a] == values[b] && a < b); });
  for (Index place = 0; place < size; ++place) {
    const Index column = columns[place];
    halves[column] = 0;
    if (std::abs(coupling * edges[column]) <= tolerance) continue;
    halves[column] = column < merge.middle ? 1U : 2U;
    if (column >= merge.middle && coupling < 0) edges[column] = -edges[column];
    if (merge.kept > 0) {
      const Index previous = columns[merge.kept - 1];
      const double gap = values[column] - values[previous];
      const double square = edges[column] * edges[column] + edges[previous] * edges[previous];
      if (std::abs(gap * edges[column] * edges[previous]) <= tolerance * square) {
        const double length = std::sqrt(square);
        const double sine = edges[previous] / length;
        to.rotations.host()[merge.first + merge.rotations++] = {column, previous, edges[column] / length, sine};
        values[previous] += sine * sine * gap;
        values[column] -= sine * sine * gap;
        edges[column] = length;
        halves[column] |= halves[previous];
        halves[previous] = 0;
        --merge.kept;
      }
    }
    columns[merge.kept++] = column;
  }
}

void list_poles(const Deflation& to, Merge& merge, double coupling, const double* values, const double* edges,
                const Halves& halves) {
  const double scale = std::sqrt(std::abs(coupling));
  for (Index place = merge.first; place < merge.first + merge.kept; ++place) {
    const Index column = to.columns.host()[place];
    const double weight = scale * edges[column];
    to.poles.host()[place] = values[column];
    to.weights.host()[place] = weight;
    merge.reach += weight * weight;
    for (const unsigned half : {0U, 1U}) {
      if ((halves[column] >> half & 1U) != 0) to.supports[half].host()[merge.first + merge.supported[half]++] = place;
    }
  }
}

void list_moves(const Deflation& to, Merge& merge, double* values, const Halves& halves) {
  Index vacant = merge.first + merge.kept;
  for (Index column = merge.first; column < merge.first + merge.kept; ++column) {
    if (halves[column] != 0) continue;
    while (halves[vacant] == 0) ++vacant;
    values[vacant] = values[column];
    to.moves.host()[merge.first + merge.moves++] = {column, vacant++};
  }
}

}  // namespace

Deflation::Deflation(const WorkspacePair& workspace, const MergeTree& tree)
    : merges(workspace, MergeTree::nodes(tree.depth) / 2),
      poles(workspace, tree.n),
      weights(workspace, tree.n),
      columns(workspace, tree.n),
      supports{{workspace, tree.n}, {workspace, tree.n}},
      rotations(workspace, tree.n),
      moves(workspace, tree.n) {}

void Deflation::deflate(const TridiagonalProblem& problem, const MergeTree& tree, int level, double* values,
                        double* edges) {
  const double tolerance = 2 * problem.epsilon * problem.matrix.norm();
  Halves halves(tree.n);
  merge_count = MergeTree::nodes(level);
  most_kept = 0;
  for (Index node = 0; node < merge_count; ++node) {
    Merge merge{tree.start(level, node), tree.start(level + 1, 2 * node + 1), tree.start(level, node + 1)};
    const double coupling = problem.matrix.off_diagonal.host()[merge.middle];
    choose_poles(*this, merge, coupling, tolerance, values, edges, halves);
    list_poles(*this, merge, coupling, values, edges, halves);
    list_moves(*this, merge, values, halves);
    merges.host()[node] = merge;
    most_kept = std::max(most_kept, merge.kept);
  }
  // The download of the roots waits for these.
  merges.begin_upload();
  poles.begin_upload();
  weights.begin_upload();
  columns.begin_upload();
  for (const Mirrored<Index>& support : supports) support.begin_upload();
  rotations.begin_upload();
  moves.begin_upload();
}

}  // namespace twill::detail::eigen
