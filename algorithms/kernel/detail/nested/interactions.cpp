#include <twill/algorithms/kernel/detail/nested/interactions.hpp>
#include <twill/core/detail/region.hpp>
#include <twill/core/detail/views.hpp>

namespace twill::detail::kernel {
namespace {

constexpr const char* interactions_label = "twill::nested::interactions";

/// Gives each pair its group of sources, and either a group of targets or a list of a coupling; the other is -1.
struct ChooseBlockForms {
  const CellPair* pairs;
  const Cell* targets;
  const Cell* sources;
  CouplingRule rule;
  int* source_groups;
  int* target_groups;
  int* lists;
  int* is_used;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const CellPair pair = pairs[i];
    source_groups[i] = target_groups[i] = lists[i] = -1;
    if (pair.is_zero) return;
    const Cell& target = targets[pair.target];
    const Cell& source = sources[pair.source];
    lists[i] = rule.list_of(pair, target, source);
    source_groups[i] = group_number(pair.source, lists[i] >= 0 || (pair.expands_source && rule.prefers_nodes(source)));
    if (lists[i] < 0) target_groups[i] = group_number(pair.target, pair.expands_target && rule.prefers_nodes(target));
    if (is_used != nullptr) is_used[source_groups[i]] = 1;
  }
};

/// The groups of other ranks' cells, with all those of points first.
template <class T>
struct GhostGroups {
  const Cell* cells;
  Index first;
  Index count;
  const LevelLayout* layouts;
  const int* is_used;

  KOKKOS_FORCEINLINE_FUNCTION Index cell(Index i) const { return first + i % count; }
  KOKKOS_FORCEINLINE_FUNCTION int number(Index i) const { return group_number(cell(i), i >= count); }
  KOKKOS_FORCEINLINE_FUNCTION Group<T> at_owner(Index i) const {
    return group_of<T>(cells[cell(i)], i >= count, layouts);
  }

  /// The values that this rank needs of one.
  KOKKOS_INLINE_FUNCTION Index operator()(Index i) const { return is_used[number(i)] != 0 ? at_owner(i).count : 0; }
};

template <class T>
struct RequestGhosts {
  GhostGroups<T> ghosts;
  const Index* starts;
  Index own_values;
  Index own_places;
  Keyed* wanted;
  Group<T>* groups;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Group<T> group = ghosts.at_owner(i);
    for (Index place = starts[i]; place < starts[i + 1]; ++place)
      wanted[place] = {address_of(ghosts.cells[ghosts.cell(i)].rank, group.values + place - starts[i]), place};
    group.values = own_values + starts[i];
    if (!group.are_nodes) group.first = static_cast<int>(own_places + starts[i]);
    groups[ghosts.number(i) - group_number(ghosts.first, false)] = group;
  }
};

template <class T>
struct ListCoupledSlots {
  const Index* members;
  const CellPair* pairs;
  const Cell* targets;
  const Group<T>* sources;
  CoupledSlots* slots;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const CellPair pair = pairs[members[i]];
    slots[i] = {targets[pair.target].slot, sources[group_number(pair.source, true)].values};
  }
};

enum class Tallied { zero_blocks, dense_blocks, entries };

template <class T>
struct TallyBlocks {
  const int* source_groups;
  const int* target_groups;
  const Group<T>* sources;
  const Group<T>* targets;
  Tallied what;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& sum) const {
    if (source_groups[i] < 0) {
      sum += what == Tallied::zero_blocks ? 1 : 0;
      return;
    }
    const Group<T>& source = sources[source_groups[i]];
    // The two sides of a coupling are alike.
    const Group<T>& target = target_groups[i] < 0 ? source : targets[target_groups[i]];
    if (what == Tallied::dense_blocks && !source.are_nodes && !target.are_nodes) ++sum;
    if (what == Tallied::entries) sum += Index{source.count} * target.count;
  }
};

}  // namespace

template <class T>
Interactions<T>::Interactions(const Communicator& communicator, const Accuracy<T>& accuracy,
                              const BasisTree<T>& targets, const BasisTree<T>& sources)
    : entries_(accuracy.entries),
      couplings_(accuracy.entries, accuracy.grid, targets),
      targets_(targets.groups()),
      target_places_(targets.places()),
      sources_(sources.groups()),
      source_places_(sources.places()),
      own_values_(sources.values()) {
  const char* label = interactions_label;
  const Region region(label);
  const Traversal found = traverse(communicator, targets.cells(), sources.cells(), accuracy.grid, accuracy.reach());
  const Index count = length(found.pairs);
  const auto source_groups = allocate<Array<int>>(label, count);
  const auto target_groups = allocate<Array<int>>(label, count);
  const auto lists = allocate<Array<int>>(label, count);
  const bool has_ghosts = communicator.size() > 1;
  const Array<int> is_used("twill::nested::is_used", has_ghosts ? 2 * length(found.sources) : 0);
  for_each_index(label, count,
                 ChooseBlockForms{found.pairs.data(), targets.cells().data(), found.sources.data(),
                                  couplings_.rule(targets), source_groups.data(), target_groups.data(), lists.data(),
                                  has_ghosts ? is_used.data() : nullptr});
  if (has_ghosts) find_ghosts(communicator, sources, found.sources, is_used);

  Groups listed = grouped(target_groups, length(targets_));
  starts_ = listed.starts;
  partners_ = taken(label, source_groups.data(), listed.members);
  listed = grouped(lists, couplings_.lists());
  const auto slots = allocate<Array<CoupledSlots>>(label, length(listed.members));
  for_each_index(label, length(slots),
                 ListCoupledSlots<T>{listed.members.data(), found.pairs.data(), targets.cells().data(), sources_.data(),
                                     slots.data()});
  couplings_.set_pairs(listed.starts, slots);

  const auto tally = [&](Tallied what) {
    Index sum = 0;
    Kokkos::parallel_reduce(
        label, indices_below(count),
        TallyBlocks<T>{source_groups.data(), target_groups.data(), sources_.data(), targets_.data(), what}, sum);
    return sum;
  };
  counts_.zero_blocks = tally(Tallied::zero_blocks);
  counts_.dense_blocks = tally(Tallied::dense_blocks);
  counts_.low_rank_blocks = count - counts_.zero_blocks - counts_.dense_blocks;
  counts_.entries = tally(Tallied::entries);
  counts_.stored_entries = couplings_.stored_entries();
}

template <class T>
void Interactions<T>::find_ghosts(const Communicator& communicator, const BasisTree<T>& sources,
                                  const Array<const Cell>& cells, const Array<const int>& is_used) {
  const char* label = interactions_label;
  const Index own_cells = length(sources.cells());
  const Points<T> own_places = sources.places().all();
  const GhostGroups<T> ghosts{cells.data(), own_cells, length(cells) - own_cells, sources.layouts_on_device(),
                              is_used.data()};
  const Starts starts = starts_of(label, 2 * ghosts.count, ghosts);
  const auto wanted = allocate<Array<Keyed>>(label, starts.total);
  const auto groups = allocate<Array<Group<T>>>(label, 2 * ghosts.count);
  for_each_index(
      label, length(groups),
      RequestGhosts<T>{ghosts, starts.of.data(), own_values_, own_places.count, wanted.data(), groups.data()});
  sources_ = joined<const Group<T>>(label, {sources.groups(), groups});

  // A point has the same index among its owner's values and places.
  const Index ghost_points = downloaded(starts.of.data() + ghosts.count, 1)[0];
  const Array<Keyed> wanted_points = joined<Keyed>(label, {Array<Keyed>(wanted.data(), ghost_points)});
  source_places_ = PointSet<T>(own_places.count + ghost_points, own_places.axes);
  copy_points(own_places, source_places_, 0);
  Exchange::from_addresses(communicator, wanted_points).carry_points(own_places, source_places_, own_places.count);
  ghosts_ = Exchange::from_addresses(communicator, wanted);
}

template <class T>
void Interactions<T>::add(const LocalMatrix<T>& x, const LocalMatrix<T>& y) const {
  const Index columns = column_count(x);
  for (Index j = 0; j < columns && ghosts_; ++j) {
    T* const weights = x.data() + j * row_count(x);
    ghosts_->carry<T>(weights, weights + own_values_);
  }
  couplings_.add(x, y);
  entries_.multiply_groups({target_places_.all(), source_places_.all(), targets_.data(), sources_.data(),
                            length(targets_), starts_.data(), partners_.data(), x.data(), row_count(x), y.data(),
                            row_count(y), static_cast<int>(columns)});
}

template class Interactions<float>;
template class Interactions<double>;

}  // namespace twill::detail::kernel
