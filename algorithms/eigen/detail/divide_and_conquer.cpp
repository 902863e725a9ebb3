#include <numeric>
#include <twill/algorithms/eigen/detail/deliver.hpp>
#include <twill/algorithms/eigen/detail/divide_and_conquer.hpp>
#include <twill/algorithms/eigen/detail/leaves.hpp>
#include <twill/algorithms/eigen/detail/merge_vectors.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/launch.hpp>

namespace twill::detail::eigen {
namespace {

/// Each column's entry in the row of its half that lies next to the split, or 0 if another rank has that row.
template <class T>
struct ReadEdges {
  MergeTree tree;
  int level;
  VectorRows<T> vectors;
  double* edges;

  KOKKOS_INLINE_FUNCTION void operator()(Index offset, Index node) const {
    const Index column = tree.start(level, node) + offset;
    if (column >= tree.start(level, node + 1)) return;
    const Index middle = tree.start(level + 1, 2 * node + 1);
    const Index row = column < middle ? middle - 1 : middle;
    edges[column] = vectors.holds(row) ? vectors.local(row - vectors.first, column) : 0;
  }
};

/// Each rank holds a block of rows of all vectors, so that a merge is a local product.
template <class T>
class DivideAndConquer {
 public:
  explicit DivideAndConquer(const TridiagonalProblem& problem)
      : problem_(problem),
        pool_(problem.workspace.device),
        tree_(problem.matrix.n),
        vectors_(borrow<T>(pool_, problem.in_row_blocks(tree_.n))),
        rows_{vectors_.local.stored, problem.my_start(tree_.n)},
        values_(problem.workspace, tree_.n),
        order_(problem.workspace, tree_.n) {}

  void solve(double* wanted_values, bool wants_vectors) {
    scale(rows_.local, 0);
    solve_leaves(problem_, tree_, values_.device(), rows_);
    values_.download();
    if (tree_.depth == 0) {
      sort();
    } else {
      merge_levels(wants_vectors);
    }
    std::transform(wanted(), wanted() + problem_.count, wanted_values, [&](Index j) { return values_.host()[j]; });
  }

  /// Sends the wanted columns in the order of their values, a slab at a time.
  template <class Scalar>
  void send(const DistributedView<Scalar>& to) const {
    order_.upload();
    const Index width = std::min(problem_.count, Machine::gemm_depth);
    const DistributedView<T> room = borrow<T>(pool_, problem_.in_row_blocks(width));
    for (Index first = 0; first < problem_.count; first += width) {
      const DistributedView<T> slab = room.column_window(0, std::min(width, problem_.count - first));
      const Selection columns{slab.columns(), 0, order_.device() + problem_.first + first};
      copy_block(whole(slab.local.stored), {rows_.local, range(0, row_count(rows_.local)), columns});
      deliver(problem_, slab, to.column_window(first, slab.columns()));
    }
  }

 private:
  const Index* wanted() const { return order_.host() + problem_.first; }

  void sort() const {
    const double* values = values_.host();
    std::iota(order_.host(), order_.host() + tree_.n, 0);
    std::stable_sort(order_.host(), order_.host() + tree_.n, [&](Index a, Index b) { return values[a] < values[b]; });
  }

  void merge_levels(bool wants_vectors) const {
    Deflation deflation(problem_.workspace, tree_);
    const Mirrored<double> edges(problem_.workspace, tree_.n);
    const Mirrored<double> room(problem_.workspace, 4 * tree_.n);
    const VectorMerger<T> merger(tree_, deflation, rows_, pool_);
    for (int level = tree_.depth - 1; level >= 0; --level) {
      for_each_entry("twill::eigen::edges", tree_.largest_node(level), MergeTree::nodes(level),
                     ReadEdges<T>{tree_, level, rows_, edges.device()});
      edges.download();
      sum_over_ranks(problem_.ranks, edges.host(), tree_.n, Place::host);
      deflation.deflate(problem_, tree_, level, values_.host(), edges.host());
      const SecularPairs pairs = solve_secular(problem_, deflation, room, values_.host());
      if (level == 0) return merge_root(merger, deflation, pairs, wants_vectors);
      merger.merge_level(level, pairs);
    }
  }

  /// Three quarters of the work is here, and only the wanted columns need it.
  void merge_root(const VectorMerger<T>& merger, const Deflation& deflation, const SecularPairs& pairs,
                  bool wants_vectors) const {
    sort();
    if (!wants_vectors) return;
    const Merge& merge = deflation.merges.host()[0];
    Index first_root = merge.kept;
    Index end_root = 0;
    for (const Index* column = wanted(); column != wanted() + problem_.count; ++column) {
      if (*column >= merge.kept) continue;
      first_root = std::min(first_root, *column);
      end_root = std::max(end_root, *column + 1);
    }
    merger.merge_root(pairs, first_root, end_root);
  }

  const TridiagonalProblem& problem_;
  Workspace& pool_;
  MergeTree tree_;
  DistributedView<T> vectors_;
  VectorRows<T> rows_;
  /// Of each column.
  Mirrored<double> values_;
  /// The columns, by rising value.
  Mirrored<Index> order_;
};

}  // namespace

template <class T>
void divide_and_conquer(const TridiagonalProblem& problem, double* values, const DistributedView<T>* vectors) {
  DivideAndConquer<Real<T>> solver(problem);
  solver.solve(values, vectors != nullptr);
  if (vectors != nullptr) solver.send(*vectors);
}

#define TWILL_INSTANTIATE(T) \
  template void divide_and_conquer<T>(const TridiagonalProblem&, double*, const DistributedView<T>*);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
