#include <twill/algorithms/data/detail/transfer.hpp>
#include <twill/algorithms/eigen/detail/back_transformation.hpp>
#include <twill/algorithms/eigen/detail/block_reflector.hpp>
#include <twill/comm/broadcast.hpp>
#include <twill/comm/detail/request_queue.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/launch.hpp>
#include <twill/core/local_algebra.hpp>

namespace twill::detail::eigen {
namespace {

/// Clears the entries below each reflector that a block of them spans.
template <class T>
struct ClearBelowReflectors {
  LocalMatrix<T> local;
  BlockCyclic rows;
  BlockCyclic columns;
  int row_index;
  int column_index;
  Index bandwidth;

  KOKKOS_INLINE_FUNCTION void operator()(Index below, Index j) const {
    const Index i = rows.count_below(larger(0, columns.to_global(j, column_index) - bandwidth + 1), row_index) + below;
    if (i < static_cast<Index>(local.extent(0))) local(i, j) = 0;
  }
};

/// Gives every rank of a row of the vectors' grid that row's part of some reflectors.
template <class T>
void gather_reflectors(const DistributedView<const T>& reflectors, const Placement& vectors, const Communicator& all,
                       const Communicator& row, Workspace& pool, const LocalMatrix<T>& panel) {
  const BlockCyclic shares = evenly(reflectors.columns(), row.size());
  const auto share_of = [&](int rank) {
    return column_range(panel, ceiling_cut(shares.size, row.size(), rank), shares.local_size(rank));
  };
  const DistributedView<T> mine{vectors.with_axes(vectors.rows.window(0, reflectors.rows()), shares),
                                {share_of(row.rank()), {}, nullptr}};
  transfer<T>(all, pool, {{reflectors, mine}});
  RequestQueue requests;
  for (int root = 0; root < row.size(); ++root) {
    requests.add(begin_broadcast(row, message_of(share_of(root), nullptr), root, {}));
  }
  requests.finish();
}

}  // namespace

template <class T>
std::size_t back_transform(const CyclicTriangle<T>& reflectors, const T* taus, Index bandwidth, Index block,
                           const DistributedView<T>& vectors, const Grid& grid, Workspace& pool) {
  const Index n = reflectors.order();
  const Placement& stored = reflectors.matrix.placement;
  const LocalMatrix<T>& z = vectors.local.stored;
  const Index columns = column_count(z);
  block = std::min(block, n);
  for_each_entry("twill::eigen::clear_below_reflectors", divide_up(block, stored.rows.processes),
                 stored.local_columns(),
                 ClearBelowReflectors<T>{reflectors.matrix.local.stored, stored.rows, stored.columns, stored.my_row,
                                         stored.my_column, bandwidth});
  const BorrowedMatrix<T> panel_room = pool.take<T>(row_count(z), block);
  const BorrowedMatrix<T> products_room = pool.take<T>(block, block + columns);
  const BorrowedMatrix<T> scaled_room = pool.take<T>(block, columns);
  const BorrowedMatrix<T> factor_room = pool.take<T>(block, block);

  // The shortest reflectors act first, and their block is the narrow one.
  for (Index first = bandwidth, width = (n - bandwidth - 1) % block + 1; first < n; first += width, width = block) {
    const Index height = first + width - bandwidth;
    const LocalMatrix<T> top = vectors.window(0, 0, height, vectors.columns()).local.stored;
    const LocalMatrix<T> v(panel_room.view.data(), row_count(top), width);
    gather_reflectors(reflectors.matrix.read_only().window(0, first, height, width), vectors.placement,
                      reflectors.grid.communicator(), grid.row(), pool, v);

    // ZᴴV is tall, and a BLAS shares that among threads better than the wide VᴴZ.
    const LocalMatrix<T> gram(products_room.view.data(), width, width);
    const LocalMatrix<T> projections(gram.data() + gram.size(), columns, width);
    local_gemm<T>(1, v, op_adjoint, v, {}, 0, gram);
    local_gemm<T>(1, top, op_adjoint, v, {}, 0, projections);
    sum_over_ranks(grid.column(), gram.data(), width * (width + columns));

    // Z ← Z − V·T·(ZᴴV)ᴴ, where T joins the shorter of its neighbours.
    const LocalMatrix<T> factor(factor_room.view.data(), width, width);
    find_block_factor(factor, gram, taus + first);
    const bool joins_v = row_count(v) < columns;
    const LocalMatrix<T> scaled(scaled_room.view.data(), joins_v ? row_count(v) : columns, width);
    local_gemm<T>(1, joins_v ? v : projections, {}, factor, joins_v ? op_none : op_adjoint, 0, scaled);
    local_gemm<T>(-1, joins_v ? scaled : v, {}, joins_v ? projections : scaled, op_adjoint, 1, top);
  }
  return panel_room.view.size() * sizeof(T);
}

#define TWILL_INSTANTIATE(T)                                                                                          \
  template std::size_t back_transform<T>(const CyclicTriangle<T>&, const T*, Index, Index, const DistributedView<T>&, \
                                         const Grid&, Workspace&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::eigen
