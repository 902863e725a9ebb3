#include <numeric>
#include <twill/algorithms/data/detail/move_rows.hpp>
#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/comm/all_to_all.hpp>
#include <twill/comm/detail/state.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail {
namespace {

/// A round moves every `count`-th stripe of rows, which bounds its memory and keeps all ranks busy.
struct Stripes {
  Index length;
  Index index;
  Index count;
};

/// This rank's rows in one round, sorted by the rank that holds them in another distribution. Both sides of a message
/// list its rows in rising order.
class RowRoutes {
 public:
  RowRoutes(const Distribution& mine, const Distribution& other, const Communicator& communicator,
            const Stripes& stripes, Workspace& pool)
      : rows_(communicator.size()) {
    const TensorBlocks& blocks = DistributionAccess::blocks(mine);
    const std::vector<TensorBlocks::Range> block = blocks.block_of(mine.communicator().rank());
    const std::vector<int> ranks = translate_ranks(other.communicator(), communicator);
    const IndexMap map = mine.index_map();
    for (Index first = stripes.index * stripes.length; first < mine.size(); first += stripes.count * stripes.length) {
      const Index end = count_below(block, std::min(mine.size(), first + stripes.length));
      for (Index local = count_below(block, first); local < end;) {
        const Index row = map.to_global(local);
        const TensorBlocks::Run theirs = DistributionAccess::blocks(other).run_at(row);
        const Index count = std::min({end - local, theirs.end - row, block.back().count - local % block.back().count});
        rows_.append(ranks[theirs.owner], local, count);
        local += count;
      }
    }
    rows_.upload(pool);
    for (int rank = 0; rank < communicator.size(); ++rank) counts.push_back(rows_[rank].count);
  }

  Index total() const { return std::accumulate(counts.begin(), counts.end(), Index{0}); }

  /// Calls move(a rank's rows of one column of `local`, their part of `message`).
  template <class T, class U, class Move>
  void for_each_rank(const LocalMatrix<T>& local, Index column, const LocalMatrix<U>& message, const Move& move) const {
    Index first = 0;
    for (std::size_t rank = 0; rank < counts.size(); first += counts[rank++]) {
      move(Submatrix<T>{local, rows_[rank], range(column, 1)}, row_range(message, first, counts[rank]));
    }
  }

  std::vector<Index> counts;

 private:
  SelectionTable rows_;
};

}  // namespace

template <class T>
void move_rows(const Distribution& source, const LocalMatrix<const T>& from, const Distribution& target,
               const LocalMatrix<T>& to) {
  if (source == target) return copy_block(whole(to), whole(from));
  const Communicator& communicator = target.communicator();
  const Index rows_per_round = lowered_for_tests(Index{1} << 18U, 64);
  const Index most = std::max(DistributionAccess::blocks(source).largest_local_size(),
                              DistributionAccess::blocks(target).largest_local_size());
  Workspace pool("twill::data::redistribute");
  for (Stripes round{rows_per_round / 4, 0, divide_up(most, rows_per_round)}; round.index < round.count;
       ++round.index) {
    const RowRoutes sends(source, target, communicator, round, pool);
    const RowRoutes receives(target, source, communicator, round, pool);
    const BorrowedMatrix<T> outgoing = pool.take<T>(sends.total(), 1);
    const BorrowedMatrix<T> incoming = pool.take<T>(receives.total(), 1);
    for (Index column = 0; column < column_count(to); ++column) {
      sends.for_each_rank(from, column, outgoing.view, [](const Submatrix<const T>& rows, const LocalMatrix<T>& part) {
        copy_block(whole(part), rows);
      });
      twill::begin_all_to_all(communicator, outgoing.view, incoming.view, {sends.counts, receives.counts}).finish();
      receives.for_each_rank(to, column, incoming.view, [](const Submatrix<T>& rows, const LocalMatrix<T>& part) {
        copy_block(rows, whole<const T>(part));
      });
    }
  }
}

#define TWILL_INSTANTIATE(T) \
  template void move_rows(const Distribution&, const LocalMatrix<const T>&, const Distribution&, const LocalMatrix<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
