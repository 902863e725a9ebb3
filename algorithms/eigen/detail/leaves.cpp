#include <limits>
#include <twill/algorithms/eigen/detail/leaves.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/tile.hpp>

namespace twill::detail::eigen {
namespace {

/// A leaf in scratch memory, for the implicit QR iteration with Wilkinson's shift.
struct LeafInScratch {
  static constexpr Index pitch = in_whole_packs<double>(MergeTree::largest_leaf);
  static constexpr Index entries = pitch * (MergeTree::largest_leaf + 4);

  double* diagonal;
  double* off_diagonal = diagonal + pitch;
  /// Of the last sweep's rotations.
  double* cosines = off_diagonal + pitch;
  double* sines = cosines + pitch;
  double* vectors = sines + pitch;

  /// Chases a bulge from `top` to `last`, which only one lane can do.
  KOKKOS_INLINE_FUNCTION void sweep(int top, int last) const {
    const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2;
    const double square = off_diagonal[last] * off_diagonal[last];
    double lead = diagonal[top] - diagonal[last] +
                  square / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + square), half_gap));
    double bulge = off_diagonal[top + 1];
    for (int k = top; k < last; ++k) {
      const double length = std::sqrt(lead * lead + bulge * bulge);
      const double cosine = cosines[k] = lead / length;
      const double sine = sines[k] = bulge / length;
      if (k > top) off_diagonal[k] = length;
      const double turn = sine * (diagonal[k + 1] - diagonal[k]) + 2 * cosine * off_diagonal[k + 1];
      diagonal[k] += sine * turn;
      diagonal[k + 1] -= sine * turn;
      lead = off_diagonal[k + 1] = cosine * turn - off_diagonal[k + 1];
      if (k + 1 < last) {
        bulge = sine * off_diagonal[k + 2];
        off_diagonal[k + 2] *= cosine;
      }
    }
  }

  /// Applies that sweep's rotations to a pack of the vectors' rows.
  KOKKOS_INLINE_FUNCTION void rotate(Index pack, int top, int last) const {
    double* const rows = vectors + pack * Pack<double>::width;
    Pack<double> left = Pack<double>::load(rows + top * pitch);
    for (int k = top; k < last; ++k) {
      const Pack<double> right = Pack<double>::load(rows + (k + 1) * pitch);
      (left * cosines[k] + right * sines[k]).store(rows + k * pitch);
      left = right * cosines[k] - left * sines[k];
    }
    left.store(rows + last * pitch);
  }
};

/// A tile is a leaf.
template <class T>
struct LeafIteration {
  MergeTree tree;
  const double* given_diagonal;
  const double* given_off_diagonal;
  double* values;
  VectorRows<T> vectors;
  /// Relative to the whole matrix, which keeps every rotation far from underflow.
  double negligible;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    constexpr int pitch = LeafInScratch::pitch;
    const Index first = tree.start(tree.depth, team.index());
    const Index end = tree.start(tree.depth, team.index() + 1);
    const auto order = static_cast<int>(end - first);
    const Index first_row = vectors.before(first);
    const auto own_rows = static_cast<int>(vectors.before(end) - first_row);
    const LeafInScratch leaf{team.scratch<double>(LeafInScratch::entries)};
    team.for_each(order, pitch, [&](int j, int i) { leaf.vectors[i + j * pitch] = i == j ? 1 : 0; });
    team.for_each(order, [&](int i) {
      leaf.diagonal[i] = given_diagonal[first + i] - (i == 0 ? std::fabs(given_off_diagonal[first]) : 0) -
                         (i == order - 1 ? std::fabs(given_off_diagonal[end]) : 0);
      leaf.off_diagonal[i] = given_off_diagonal[first + i];
    });
    team.barrier();

    const int packs = own_rows > 0 ? static_cast<int>(divide_up(order, Pack<double>::width)) : 0;
    for (int last = order - 1; last > 0;) {
      int top = last;
      while (top > 0 && std::fabs(leaf.off_diagonal[top]) > negligible) --top;
      if (top == last) {
        --last;
        continue;
      }
      team.barrier();
      team.once([&] { leaf.sweep(top, last); });
      team.barrier();
      team.for_each(packs, [&](int pack) { leaf.rotate(pack, top, last); });
    }
    team.barrier();

    team.for_each(order, [&](int i) { values[first + i] = leaf.diagonal[i]; });
    const Index skipped = vectors.first + first_row - first;
    team.for_each(order, own_rows, [&](int j, int i) {
      vectors.local(first_row + i, first + j) = static_cast<T>(leaf.vectors[skipped + i + Index{j} * pitch]);
    });
  }
};

}  // namespace

template <class T>
void solve_leaves(const TridiagonalProblem& problem, const MergeTree& tree, double* values,
                  const VectorRows<T>& vectors) {
  const Tridiagonal& matrix = problem.matrix;
  describe_launch([&] {
    // About three sweeps for each value, of six flops for each entry.
    const auto n = static_cast<double>(matrix.n);
    return LaunchWork{n, 0, 18 * n * std::pow(static_cast<double>(tree.largest_node(tree.depth)), 2)};
  });
  for_each_tile("twill::eigen::leaves", MergeTree::nodes(tree.depth), Tile::room_for<double>(LeafInScratch::entries),
                LeafIteration<T>{tree, matrix.diagonal.device(), matrix.off_diagonal.device(), values, vectors,
                                 std::numeric_limits<double>::epsilon() / 4 * matrix.norm()});
}

#define TWILL_INSTANTIATE(T) \
  template void solve_leaves<T>(const TridiagonalProblem&, const MergeTree&, double*, const VectorRows<T>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
