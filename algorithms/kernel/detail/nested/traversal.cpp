#include <twill/algorithms/kernel/detail/nested/traversal.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail::kernel {
namespace {

constexpr const char* traversal_label = "twill::nested::traversal";

/// A pair that is still open, and into how many parts each of its cells is split: 0 if it stays.
struct Candidate {
  CellPair pair;
  unsigned char target_parts;
  unsigned char source_parts;

  KOKKOS_FORCEINLINE_FUNCTION bool is_final() const { return target_parts == 0 && source_parts == 0; }
};

struct JudgeCandidates {
  Candidate* candidates;
  const Cell* targets;
  const Cell* sources;
  CellGrid grid;
  double reach;
  /// For each source, how many children must be fetched.
  int* missing;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Candidate& candidate = candidates[i];
    CellPair& pair = candidate.pair;
    const Cell& target = targets[pair.target];
    const Cell& source = sources[pair.source];
    measure(target, source, pair);
    if (!pair.expands_target && !pair.expands_source) {
      if (target.children == 0 && source.children > 0)
        measure_from_leaf(target, source, pair.expands_source, pair.is_zero);
      if (source.children == 0 && target.children > 0)
        measure_from_leaf(source, target, pair.expands_target, pair.is_zero);
    }
    const bool splits_target = !pair.is_zero && !pair.expands_target && target.children > 0;
    const bool splits_source = !pair.is_zero && !pair.expands_source && source.children > 0;
    // The smaller waits for the larger.
    if (splits_target && !(splits_source && source.level > target.level))
      candidate.target_parts = static_cast<unsigned char>(target.children);
    if (splits_source && !(splits_target && target.level > source.level))
      candidate.source_parts = static_cast<unsigned char>(source.children);
    if (candidate.source_parts > 0 && !source.is_open) missing[pair.source] = source.children;
  }

  KOKKOS_FORCEINLINE_FUNCTION void measure(const Cell& target, const Cell& source, CellPair& pair) const {
    pair.expands_target = target.basis >= 0 && target.level == point_level;
    pair.expands_source = source.basis >= 0 && source.level == point_level;
    if (!grid.is_bounded(target.level) || !grid.is_bounded(source.level)) return;
    double squares = 0;
    for (int axis = 0; axis < grid.axes; ++axis) {
      const double target_width = grid.width(target.level, axis);
      const double source_width = grid.width(source.level, axis);
      const double offset = source.corner[axis] - target.corner[axis];
      const double gap = offset > 0 ? offset - target_width : -offset - source_width;
      if (!(gap > 0)) continue;
      pair.expands_target = pair.expands_target || (target.basis >= 0 && gap >= target_width);
      pair.expands_source = pair.expands_source || (source.basis >= 0 && gap >= source_width);
      squares += (gap / grid.lengths[axis]) * (gap / grid.lengths[axis]);
    }
    pair.is_zero = squares > reach * reach;
  }

  /// A leaf that is not expanded meets a parent with its points alone, so only they need be apart from it.
  KOKKOS_FORCEINLINE_FUNCTION void measure_from_leaf(const Cell& leaf, const Cell& parent, bool& expands_parent,
                                                     bool& is_zero) const {
    for (int axis = 0; axis < grid.axes && grid.is_bounded(parent.level); ++axis) {
      const double width = grid.width(parent.level, axis);
      const double above = leaf.box[axis].least - parent.corner[axis] - width;
      const double gap = above > 0 ? above : parent.corner[axis] - leaf.box[axis].most;
      expands_parent = expands_parent || (parent.basis >= 0 && gap >= width);
      is_zero = is_zero || gap > reach * grid.lengths[axis];
    }
  }
};

struct MissingChildren {
  const int* missing;

  KOKKOS_INLINE_FUNCTION Index operator()(Index cell) const { return missing[cell]; }
};

struct RequestChildren {
  Cell* sources;
  const Index* starts;
  Index first_new;
  Keyed* wanted;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (starts[i + 1] == starts[i]) return;
    Cell& cell = sources[i];
    for (int child = 0; child < cell.children; ++child)
      wanted[starts[i] + child] = {address_of(cell.rank, cell.child + child), starts[i] + child};
    cell.child = static_cast<int>(first_new + starts[i]);
    cell.is_open = true;
  }
};

struct CloseCells {
  Cell* cells;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { cells[i].is_open = false; }
};

struct CandidateParts {
  const Candidate* candidates;
  bool counts_final;

  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const {
    const Candidate& candidate = candidates[i];
    if (candidate.is_final() != counts_final) return 0;
    return larger(1, candidate.target_parts) * larger(1, candidate.source_parts);
  }
};

struct KeepFinalPairs {
  const Candidate* candidates;
  const Index* starts;
  CellPair* pairs;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (candidates[i].is_final()) pairs[starts[i]] = candidates[i].pair;
  }
};

struct SplitCandidates {
  const Candidate* candidates;
  const Cell* targets;
  const Cell* sources;
  const Index* starts;
  Candidate* next;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Candidate& parent = candidates[i];
    if (parent.is_final()) return;
    const int target = parent.target_parts > 0 ? targets[parent.pair.target].child : parent.pair.target;
    const int source = parent.source_parts > 0 ? sources[parent.pair.source].child : parent.pair.source;
    Candidate* part = next + starts[i];
    for (int t = 0; t == 0 || t < parent.target_parts; ++t) {
      for (int s = 0; s == 0 || s < parent.source_parts; ++s)
        *part++ = {{target + t, source + s, false, false, false}, 0, 0};
    }
  }
};

/// Collective. `known` with the missing children of its cells behind it.
Array<Cell> with_children(const Communicator& ranks, const Array<Cell>& known, const Array<int>& missing,
                          const Array<const Cell>& own) {
  const Starts starts = starts_of(traversal_label, length(known), MissingChildren{missing.data()});
  const auto wanted = allocate<Array<Keyed>>(traversal_label, starts.total);
  for_each_index(traversal_label, length(known),
                 RequestChildren{known.data(), starts.of.data(), length(known), wanted.data()});
  const auto children = allocate<Array<Cell>>(traversal_label, starts.total);
  Exchange::from_addresses(ranks, wanted).carry(own.data(), children.data());
  for_each_index(traversal_label, starts.total, CloseCells{children.data()});
  return joined<Cell>(traversal_label, {known, children});
}

}  // namespace

Traversal traverse(const Communicator& communicator, const Array<const Cell>& targets, const Array<const Cell>& sources,
                   const CellGrid& grid, double reach) {
  const char* label = traversal_label;
  const Region region(label);
  std::vector<Cell> other_roots;
  std::vector<Candidate> first;
  for (Cell root : all_gather_values(communicator, downloaded(sources.data(), smaller(1, length(sources))))) {
    root.is_open = root.rank == communicator.rank();
    const Index place = root.is_open ? 0 : length(sources) + static_cast<Index>(other_roots.size());
    if (!root.is_open) other_roots.push_back(root);
    if (length(targets) > 0) first.push_back({{0, static_cast<int>(place), false, false, false}, 0, 0});
  }
  Array<Cell> known = joined<const Cell>(label, {sources, uploaded(label, other_roots)});
  Array<Candidate> candidates = joined<const Candidate>(label, {uploaded(label, first)});

  std::vector<Array<CellPair>> found;
  while (all_reduce_value(communicator, length(candidates), Reduction::max) > 0) {
    const Index count = length(candidates);
    const Array<int> missing("twill::nested::missing", length(known));
    for_each_index(label, count,
                   JudgeCandidates{candidates.data(), targets.data(), known.data(), grid, reach, missing.data()});
    if (communicator.size() > 1) known = with_children(communicator, known, missing, sources);

    Starts starts = starts_of(label, count, CandidateParts{candidates.data(), true});
    found.push_back(allocate<Array<CellPair>>(label, starts.total));
    for_each_index(label, count, KeepFinalPairs{candidates.data(), starts.of.data(), found.back().data()});
    if (starts.total == count) {
      candidates = {};
      continue;
    }
    starts = starts_of(label, count, CandidateParts{candidates.data(), false});
    const auto next = allocate<Array<Candidate>>(label, starts.total);
    for_each_index(label, count,
                   SplitCandidates{candidates.data(), targets.data(), known.data(), starts.of.data(), next.data()});
    candidates = next;
  }
  return {joined(label, found), known};
}

}  // namespace twill::detail::kernel
