#include <twill/algorithms/data/detail/column_sweep.hpp>

namespace twill::detail {
namespace {

struct ClearArrivals {
  int* arrivals;
  Index columns;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<double>& lanes, Index /*only*/) const {
    lanes.for_each(columns, [&](Index column) { arrivals[column] = 0; });
  }
};

}  // namespace

ColumnSweeper::ColumnSweeper(const Distribution& distribution, Index columns)
    : communicator_(distribution.communicator()), columns_(columns) {
  const Index rows = distribution.local_size();
  // Chunks start on whole packs and cache lines.
  const Index share = divide_up(divide_up(rows, machine().concurrent_teams), 64) * 64;
  const Index height = std::max({share, Machine::run_length, Index{Machine::team_width}});
  const Index chunks = larger(1, divide_up(rows, height));
  const Index per_chunk = 2 * Index{most_dots} * columns;
  Workspace& workspace = shared_workspace(communicator_);
  sums_ = workspace.take<double>(per_chunk, chunks + 1).lease;
  arrivals_ = workspace.take<int>(columns).lease;
  auto* const sums = static_cast<double*>(sums_.get());
  plan_ = {rows, height, chunks, communicator_.size() == 1, sums + per_chunk, sums, static_cast<int*>(arrivals_.get())};
  if (chunks > 1) for_each_on_lanes<double>("twill::data::clear", 1, ClearArrivals{plan_.arrivals, columns});
}

LaunchWork ColumnSweeper::work(std::size_t bytes_per_row) const {
  const Index threads = smaller(plan_.rows, plan_.chunks * lanes_in(LaunchUnit::team));
  return {static_cast<double>(threads * columns_), static_cast<double>(plan_.rows * columns_ * bytes_per_row)};
}

}  // namespace twill::detail
